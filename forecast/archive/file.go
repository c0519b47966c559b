package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/rule"
)

var errCut = errors.New("the last line is cut short, and was left out")

// file is one file of an archive, and what has been read from it.
type file struct {
	path            string
	zipped, isTruth bool

	lines      []*packed
	truth      []forecast.Observation
	truthLines []int
	cut        []error
	err        error
	room       line // reused for each line
}

// list returns an archive's files, and a warning for each that may be meant as one.
func list(dir string) (files []*file, strays []error, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("an archive is a folder of *.jsonl or *.jsonl.gz files: %w", err)
	}
	for _, e := range entries {
		name, zipped := strings.CutSuffix(strings.ToLower(e.Name()), ".gz")
		path, isTruth := filepath.Join(dir, e.Name()), strings.Contains("-"+name, "-truth.")
		switch {
		case e.IsDir() || strings.HasPrefix(name, "."):
		case strings.HasSuffix(name, ".jsonl"):
			files = append(files, &file{path: path, zipped: zipped, isTruth: isTruth})
		case isTruth || strings.Contains(name, ".jsonl") || strings.HasSuffix(name, ".ndjson"):
			strays = append(strays, fmt.Errorf("%s was left out: only *.jsonl and *.jsonl.gz files are read", path))
		}
	}
	return files, strays, nil
}

func (f *file) read(ctx context.Context, hours *spool) error {
	return f.eachLine(func(text []byte, at position) error {
		return cmp.Or(ctx.Err(), f.add(text, at, hours))
	})
}

func (f *file) add(text []byte, at position, hours *spool) error {
	if f.isTruth {
		h, err := parseTruth(text)
		if err != nil {
			return at.fault(err)
		}
		f.truth, f.truthLines = append(f.truth, h), append(f.truthLines, at.line)
		return nil
	}
	p, err := f.room.parse(text)
	if err != nil {
		return at.fault(err)
	}
	p.from = at
	f.lines = append(f.lines, p)
	return p.setHours(f.room.Hours, hours)
}

// eachLine calls use for every line that is neither blank nor cut short.
func (f *file) eachLine(use func(text []byte, at position) error) error {
	opened, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer opened.Close()
	var r io.Reader = opened
	if f.zipped {
		r, err = gzip.NewReader(opened)
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			f.cut = append(f.cut, position{f.path, 1}.fault(errCut))
			return nil
		case err != nil:
			return fmt.Errorf("%s: %w; if it is plain text, drop .gz from its name", f.path, err)
		}
	}

	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	var ifFollowed error // the fault of an unfinished line, unless it is the last
	at := position{f.path, 1}
	for ; lines.Scan(); at.line++ {
		text := bytes.TrimSpace(lines.Bytes())
		if len(text) == 0 {
			continue
		}
		if ifFollowed != nil {
			return ifFollowed
		}
		if err := use(text, at); err != nil && unfinished(text) {
			ifFollowed, f.cut = err, append(f.cut, at.fault(errCut))
		} else if err != nil {
			return err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, io.ErrUnexpectedEOF): // the compressed stream stops short
		if len(f.cut) == 0 {
			f.cut = append(f.cut, at.fault(errCut))
		}
	case errors.Is(err, bufio.ErrTooLong):
		return at.fault(fmt.Errorf("the line is over the limit of %d MiB", maxLineBytes>>20))
	case err != nil:
		return at.fault(err)
	}
	return nil
}

// unfinished reports whether text is the beginning of a JSON value. After a
// power cut, zeros may stand where the rest should be.
func unfinished(text []byte) bool {
	err := json.NewDecoder(bytes.NewReader(bytes.TrimRight(text, "\x00"))).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

const (
	formatVersion = 1 // also that of a line that names none

	maxLineBytes = 4 << 20
	maxHours     = 2400 // between an issuance and any of its hours
)

type position struct {
	file string
	line int
}

func (p position) fault(err error) error { return fmt.Errorf("%s:%d: %w", p.file, p.line, err) }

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

// parse reads text into l, reusing the room for its hours, and returns all but those.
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
	return l.check()
}

func (l *line) check() (*packed, error) {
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
