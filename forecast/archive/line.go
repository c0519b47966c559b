package archive

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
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

// line is an issuance as it is written.
type line struct {
	Version  int         `json:"version,omitempty"`
	IssuedAt string      `json:"issued_at"`
	Lat      *float64    `json:"lat"`
	Lng      *float64    `json:"lng"`
	Source   string      `json:"source"`
	Zone     string      `json:"timezone,omitempty"`
	Hours    []rule.Hour `json:"hours"`
}

func lineOf(is Issuance) line {
	return line{formatVersion, is.IssuedAt.UTC().Format(time.RFC3339), &is.Site.Lat, &is.Site.Lng, is.Source, is.Zone, is.Hours}
}

// parseIssuance reads a line, reusing the room in hours.
func parseIssuance(text []byte, hours []rule.Hour) (Issuance, error) {
	clear(hours)
	l := line{Hours: hours[:0]}
	err := json.Unmarshal(text, &l)
	if l.Version > formatVersion {
		return Issuance{}, fmt.Errorf("the line is of version %d, and this program reads up to version %d; upgrade it", l.Version, formatVersion)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return Issuance{}, fmt.Errorf("expected one JSON object on each line, found a JSON %s", wrong.Value)
		}
		return Issuance{}, fmt.Errorf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return Issuance{}, plainly(err)
	}
	return l.issuance()
}

func (l *line) issuance() (Issuance, error) {
	at, err := time.Parse(time.RFC3339, l.IssuedAt)
	switch {
	case l.IssuedAt == "":
		return Issuance{}, errors.New(`an issuance needs "issued_at"; hours that happened belong in a file named *-truth.jsonl`)
	case err != nil:
		return Issuance{}, fmt.Errorf("issued_at must be an RFC 3339 time such as 2024-01-31T06:00:00Z, not %.40q", l.IssuedAt)
	case l.Lat == nil || l.Lng == nil:
		return Issuance{}, errors.New(`an issuance needs "lat" and "lng"`)
	case len(l.Hours) == 0:
		return Issuance{}, errors.New(`an issuance needs at least one hour in "hours"`)
	}
	for i := range l.Hours {
		if l.Hours[i].Start.Sub(at).Abs() > maxHours*time.Hour {
			return Issuance{}, fmt.Errorf("hour %d must start within %d days of issued_at", i+1, maxHours/24)
		}
	}
	site := forecast.Site{Lat: *l.Lat, Lng: *l.Lng}
	return Issuance{at.UTC(), site, l.Source, l.Zone, l.Hours}, site.Validate()
}

func parseTruth(text []byte) (o forecast.Observation, err error) {
	if err := json.Unmarshal(text, &o); err != nil {
		return o, plainly(err)
	}
	if o.Hour.Start.IsZero() {
		return o, errors.New(`an hour needs a "start"`)
	}
	return o, nil
}

var (
	spacedTime = regexp.MustCompile(`("\d{4}-\d\d-\d\d) (\d\d:)`)
	bareOffset = regexp.MustCompile(`(:\d\d[+-]\d\d)(\d\d")`)
)

// withStrictTimes turns times as data tools often write them, such as
// "2025-03-01 06:00:00+0000", into RFC 3339.
func withStrictTimes(text []byte) []byte {
	return bareOffset.ReplaceAll(spacedTime.ReplaceAll(text, []byte("${1}T$2")), []byte("$1:$2"))
}

func plainly(err error) error {
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("expected one JSON object on each line: %w", err)
	}
	return err
}
