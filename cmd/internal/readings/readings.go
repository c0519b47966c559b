// Package readings turns a file from a user's own instrument, in CSV or JSON
// lines, into measured hours.
package readings

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/cmd/internal/sheet"
	"github.com/weatherwake/weatherwake/forecast"
)

// maxBytes holds a month of readings a minute apart, several times over.
const maxBytes = 16 << 20

// File is what a file of readings holds.
type File struct {
	Hours          []forecast.Observation
	IgnoredColumns []string // those whose names mean nothing here
	OutOfRange     int      // values that were left out, such as -999
	PartialHours   int      // whose rows cover too little of them to give a gust or an amount
}

// Read reads a file. Times with no offset are in zone, and are refused if zone is nil.
func Read(r io.Reader, zone *time.Location) (File, error) {
	text, err := sheet.ReadText(r, maxBytes)
	if err != nil {
		return File{}, err
	}
	table, err := parseTable(text)
	if err != nil {
		return File{}, err
	}
	for len(table.Rows) > 0 && isUnitsRow(table.Rows[0]) {
		table.Rows = table.Rows[1:]
	}
	if len(table.Rows) == 0 {
		return File{}, errors.New("it holds no readings")
	}
	columns, err := columnsOf(table.Header)
	if err != nil {
		return File{}, err
	}
	times, err := columns.times(table, zone)
	if err != nil {
		return File{}, err
	}
	file := File{IgnoredColumns: columns.ignored}
	all := make([]reading, len(table.Rows))
	for i, row := range table.Rows {
		if all[i], err = columns.read(table, row, &file.OutOfRange); err != nil {
			return File{}, fmt.Errorf("line %d: %w", row.Line, err)
		}
		all[i].Hour.Start = times[i]
	}
	if all, err = inOrder(all); err != nil {
		return File{}, err
	}
	file.Hours, file.PartialHours, err = hoursOf(all, columns.timeIsStart)
	return file, err
}

func parseTable(text string) (*sheet.Sheet, error) {
	if body := strings.TrimSpace(text); strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		return parseJSON(text)
	}
	isTime := func(cell string) bool { return slices.Contains(timeColumns, columnName(cell)) }
	isValue := func(cell string) bool { _, ok := quantities[columnName(cell)]; return ok }
	table, err := sheet.Parse(text, func(cells []string) bool {
		return slices.ContainsFunc(cells, isTime) && slices.ContainsFunc(cells, isValue)
	})
	if errors.Is(err, sheet.ErrNoHeader) {
		return nil, fmt.Errorf("%w; expected JSON lines, or CSV with %s and %s", err, wantTime, wantValue)
	}
	return table, err
}

// isUnitsRow reports whether a row has only words, as have the rows of units that
// loggers put under the header. A reading has digits in its time.
func isUnitsRow(row sheet.Row) bool {
	return !strings.ContainsAny(strings.Join(row.Cells, ""), "0123456789")
}

// reading is one row. Its Hour.Start is the row's time, at any minute.
type reading struct {
	forecast.Observation
	line int
}

// inOrder sorts readings, and joins those of one time. Two values for one
// metric at one time are an error, since neither can be preferred.
func inOrder(all []reading) ([]reading, error) {
	slices.SortStableFunc(all, func(a, b reading) int { return a.Hour.Start.Compare(b.Hour.Start) })
	joined := all[:1]
	for _, r := range all[1:] {
		last := &joined[len(joined)-1]
		if !last.Hour.Start.Equal(r.Hour.Start) {
			joined = append(joined, r)
			continue
		}
		for m := range r.Hour.Metrics().All() {
			v, _ := r.Hour.Value(m)
			if before, ok := last.Hour.Value(m); ok && before != v {
				return nil, fmt.Errorf("lines %d and %d give different values of %s for %s; keep one", last.line, r.line, m, r.Hour.Start.Format(time.RFC3339))
			}
			last.Hour.Set(m, v)
		}
		last.GustIsLowerBound = last.GustIsLowerBound || r.GustIsLowerBound
	}
	return joined, nil
}
