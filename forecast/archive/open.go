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
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// siteSpread is how far apart, in degrees, the coordinates in one archive may
// lie. A service may move a site to the nearest point of its grid.
const siteSpread = 0.1

var errCut = errors.New("the last line is cut short, and was left out")

// Open reads the archive in a folder. It ignores sub-folders, hidden files and
// files with other endings. A line may be up to 4 MiB long, and the first bad
// one is reported as a [*LineError].
func Open(ctx context.Context, dir string) (*Archive, error) {
	files, err := list(dir)
	if err != nil {
		return nil, err
	}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		readers.Go(func() error {
			f.err = f.read(ctx) // kept by file, so that the one reported does not depend on timing
			return nil
		})
	}
	_ = readers.Wait()

	a, truth := &Archive{}, hoursByStart{}
	for _, f := range files {
		if f.err != nil {
			return nil, f.err
		}
		a.issuances, a.cut = append(a.issuances, f.issuances...), append(a.cut, f.cut...)
		for _, h := range f.truth {
			truth.add(h)
		}
	}
	if len(a.issuances) == 0 {
		return nil, fmt.Errorf("%s holds no forecasts; expected *.jsonl or *.jsonl.gz files with an issuance on each line", dir)
	}
	// Of two issuances at one time the fuller is kept, whichever file it is in.
	slices.SortStableFunc(a.issuances, func(p, q packed) int {
		if order := p.IssuedAt.Compare(q.IssuedAt); order != 0 {
			return order
		}
		return cmp.Or(len(q.data)-len(p.data), bytes.Compare(p.data, q.data))
	})
	first := a.issuances[0]
	for _, p := range a.issuances {
		if !sameSite(first.Site, p.Site) {
			return nil, p.from.fault(fmt.Errorf("this forecast is for %s, but %s:%d is for %s; keep each site in a folder of its own",
				p.Site, first.from.file, first.from.line, first.Site))
		}
	}
	a.issuances = slices.CompactFunc(a.issuances, func(p, q packed) bool { return p.IssuedAt.Equal(q.IssuedAt) })
	a.truth = truth.sorted()
	return a, nil
}

func sameSite(a, b forecast.Site) bool {
	return math.Abs(a.Lat-b.Lat) <= siteSpread && math.Abs(math.Remainder(a.Lng-b.Lng, 360)) <= siteSpread
}

// file is one file of an archive, and what has been read from it.
type file struct {
	path            string
	zipped, isTruth bool

	issuances []packed
	truth     []rule.Hour
	cut       []*LineError
	err       error
	spare     []rule.Hour
}

func list(dir string) ([]*file, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("an archive is a folder of *.jsonl or *.jsonl.gz files: %w", err)
	}
	var files []*file
	for _, e := range entries {
		name, zipped := strings.CutSuffix(strings.ToLower(e.Name()), ".gz")
		if strings.HasSuffix(name, ".jsonl") && !strings.HasPrefix(name, ".") && !e.IsDir() {
			files = append(files, &file{path: filepath.Join(dir, e.Name()), zipped: zipped, isTruth: strings.Contains("-"+name, "-truth.")})
		}
	}
	return files, nil
}

func (f *file) read(ctx context.Context) error {
	return f.eachLine(func(text []byte, at position) error {
		err := f.add(text, at)
		if err != nil { // few lines need this, and it is slow
			err = f.add(withStrictTimes(text), at)
		}
		return cmp.Or(ctx.Err(), err)
	})
}

func (f *file) add(text []byte, at position) error {
	if f.isTruth {
		h, err := parseTruth(text)
		if err != nil {
			return at.fault(err)
		}
		f.truth = append(f.truth, h)
		return nil
	}
	is, err := parseIssuance(text, f.spare)
	if err != nil {
		return at.fault(err)
	}
	f.issuances, f.spare = append(f.issuances, pack(is, at)), is.Hours
	return nil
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
		switch r, err = gzip.NewReader(opened); {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			f.cut = append(f.cut, position{f.path, 1}.fault(errCut))
			return nil
		case err != nil:
			return fmt.Errorf("%s: %w; if it is plain text, drop .gz from its name", f.path, err)
		}
	}

	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	ended := false // whether the line had its line break
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		length, text, err := bufio.ScanLines(data, atEOF)
		ended = length > 0 && data[length-1] == '\n'
		return length, text, err
	})
	at := position{f.path, 1}
	for ; lines.Scan(); at.line++ {
		switch text := bytes.TrimSpace(lines.Bytes()); {
		case len(text) == 0:
		case !ended && unfinished(text):
			f.cut = append(f.cut, at.fault(errCut))
		default:
			if err := use(text, at); err != nil {
				return err
			}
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
