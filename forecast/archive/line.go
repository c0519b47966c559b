package archive

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	formatVersion = 1 // also that of a line that names none

	maxLineBytes = 4 << 20
	maxHours     = 2400 // between an issuance and any of its hours
)

// LineError tells what is wrong with one line of an archive.
type LineError struct {
	File string
	Line int // from 1
	Err  error
}

// Error returns "file:line: cause".
func (e *LineError) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err) }

// Unwrap returns the cause.
func (e *LineError) Unwrap() error { return e.Err }

type position struct {
	file string
	line int
}

func (p position) fault(err error) *LineError { return &LineError{p.file, p.line, err} }

// line is one series of an issuance, as it is written.
type line struct {
	Version  int         `json:"version,omitempty"`
	IssuedAt string      `json:"issued_at"`
	Lat      *float64    `json:"lat"`
	Lng      *float64    `json:"lng"`
	Source   string      `json:"source"`
	Model    string      `json:"model,omitempty"`
	Zone     string      `json:"timezone,omitempty"`
	Hours    []rule.Hour `json:"hours"`
}

func linesOf(is Issuance) (lines []line) {
	members := is.Members
	if len(members) == 0 {
		members = []forecast.Member{{Hours: is.Hours}}
	}
	for _, m := range members {
		lines = append(lines, line{
			Version: formatVersion, IssuedAt: is.IssuedAt.UTC().Format(time.RFC3339), Lat: &is.Site.Lat, Lng: &is.Site.Lng,
			Source: is.Source, Model: m.Model, Zone: is.Zone, Hours: m.Hours,
		})
	}
	return lines
}

// parse reads text into l, reusing the room for its hours, and packs it.
func (l *line) parse(text []byte) (*packed, error) {
	clear(l.Hours)
	*l = line{Hours: l.Hours[:0]}
	err := json.Unmarshal(text, l)
	if l.Version > formatVersion {
		return nil, fmt.Errorf("the line is of version %d, and this program reads up to version %d; upgrade it", l.Version, formatVersion)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return nil, fmt.Errorf("expected one JSON object on each line, found a JSON %s", wrong.Value)
		}
		return nil, fmt.Errorf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return nil, plainly(err)
	}
	return l.pack()
}

func (l *line) pack() (*packed, error) {
	at, ok := textutil.ParseInstant(l.IssuedAt)
	switch {
	case l.IssuedAt == "":
		return nil, errors.New(`an issuance needs "issued_at"; hours that happened belong in a file named *-truth.jsonl`)
	case !ok:
		return nil, fmt.Errorf("issued_at must be an RFC 3339 time such as 2024-01-31T06:00:00Z, not %.40q", l.IssuedAt)
	case l.Lat == nil || l.Lng == nil:
		return nil, errors.New(`an issuance needs "lat" and "lng"`)
	case len(l.Hours) == 0:
		return nil, errors.New(`an issuance needs at least one hour in "hours"`)
	}
	for i := range l.Hours {
		if l.Hours[i].Start.Sub(at).Abs() > maxHours*time.Hour {
			return nil, fmt.Errorf("hour %d must start within %d days of issued_at", i+1, maxHours/24)
		}
	}
	p := &packed{issuedAt: at, site: forecast.Site{Lat: *l.Lat, Lng: *l.Lng}, zone: l.Zone}
	p.series = series{plainName(l.Source), plainName(l.Model)}
	p.setHours(l.Hours)
	return p, p.site.Validate()
}

// plainName keeps a series from being counted twice for how its name was typed.
func plainName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func parseTruth(text []byte) (o forecast.Observation, err error) {
	if err := json.Unmarshal(text, &o); err != nil {
		return o, plainly(err)
	}
	if o.Hour.Start.IsZero() {
		return o, errors.New(`an hour needs a "start"`)
	}
	return o, nil
}

func plainly(err error) error {
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("expected one JSON object on each line: %w", err)
	}
	return err
}
