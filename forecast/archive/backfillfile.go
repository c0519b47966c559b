package archive

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/google/renameio/v2/maybe"
)

// daySpan is whole UTC days. It excludes until.
type daySpan struct{ from, until time.Time }

// months cuts the span at the start of each month.
func (s daySpan) months() (parts []daySpan) {
	for from := s.from; from.Before(s.until); {
		until := time.Date(from.Year(), from.Month()+1, 1, 0, 0, 0, 0, time.UTC)
		if until.After(s.until) {
			until = s.until
		}
		parts, from = append(parts, daySpan{from, until}), until
	}
	return parts
}

// backfillFile is a file that [Backfill] writes. Its name says what it covers,
// which is how a later run knows what is missing.
type backfillFile struct {
	daySpan
	station string // whose truth it holds; empty for forecasts
}

var backfillName = regexp.MustCompile(`^backfill-(\d{4}-\d\d-\d\d)-to-(\d{4}-\d\d-\d\d)(?:-(\w{4})-truth)?\.jsonl\.gz$`)

func (f backfillFile) name() string {
	name := "backfill-" + f.from.Format(time.DateOnly) + "-to-" + f.until.Add(-day).Format(time.DateOnly)
	if f.station != "" {
		name += "-" + f.station + "-truth"
	}
	return name + ".jsonl.gz"
}

func backfillFiles(dir string) (files []backfillFile) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read fails when it is written to
	for _, e := range entries {
		if m := backfillName.FindStringSubmatch(e.Name()); m != nil {
			first, errFirst := time.Parse(time.DateOnly, m[1])
			last, errLast := time.Parse(time.DateOnly, m[2])
			if errFirst == nil && errLast == nil {
				files = append(files, backfillFile{daySpan{first, last.Add(day)}, m[3]})
			}
		}
	}
	return files
}

// IsBackfilled reports whether [Backfill] wrote any of a folder's forecasts.
func IsBackfilled(dir string) bool { return len(backfillFiles(dir)) > 0 }

func (f backfillFile) holds(other backfillFile) bool {
	return f.station == other.station && !other.from.Before(f.from) && !other.until.After(f.until)
}

// write stores the lines, and removes those of the older files that they replace.
func (f backfillFile) write(dir string, lines []byte, older []backfillFile) error {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write(lines)
	if err := errors.Join(err, zipper.Close()); err != nil {
		return err
	}
	if err := maybe.WriteFile(filepath.Join(dir, f.name()), zipped.Bytes(), 0o644); err != nil {
		return err
	}
	for _, old := range older {
		if f.holds(old) {
			_ = os.Remove(filepath.Join(dir, old.name())) // if it stays, it only repeats lines
		}
	}
	return nil
}

func jsonLines[T any](values []T) ([]byte, error) {
	var lines bytes.Buffer
	for _, v := range values {
		if err := json.NewEncoder(&lines).Encode(v); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}

// firstRecorded returns when the forecasts that were not backfilled begin. [Record]
// names its files by month, so the first line of the first file tells.
func firstRecorded(dir string) (time.Time, bool) {
	files, _, _ := list(dir)
	first := firstLine(slices.DeleteFunc(files, func(f *file) bool { return backfillName.MatchString(filepath.Base(f.path)) }))
	if first == nil {
		return time.Time{}, false
	}
	return first.issuedAt, true
}
