// Package table reads a table as spreadsheets, data loggers and scripts save it:
// as separated text, as a workbook or as JSON objects. A title may stand above
// the header, and rows may be empty.
package table

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits hold a year of a station's readings, five minutes apart, twice over.
const (
	MaxBytes = 64 << 20

	maxCells     = 10_000_000
	maxColumns   = 500
	maxRowBytes  = 256 << 10
	maxTitleRows = 30
)

// ErrNoHeader is returned by [Read] if no row near the top can be the header.
var ErrNoHeader = errors.New("no header row was found")

// Table is a header and the rows below it that are not empty.
type Table struct {
	Header []string // as written, without the space around each name
	Rows   []Row

	separator rune // zero unless the table was separated text
	marks     []marks
}

// Row is one row, with a cell for each column of the header.
type Row struct {
	Line  int      // in the file, from 1
	Cells []string // without the space around them
}

// Layout describes the table that a caller expects.
type Layout struct {
	// Score tells how many of a row's cells are headings that the caller knows, or
	// 0 if the row cannot be the header. The first row with the best score is taken.
	Score func(cells []string) int

	MaxRows int
}

// rows yields a file's rows from the top, each time that it is called.
type rows = iter.Seq2[Row, error]

var startsAsJSON = regexp.MustCompile(`^\s*(\[\s*)?\{`)

// Read reads a table. Text is UTF-8, UTF-16 or Windows-1252.
func Read(r io.Reader, layout Layout) (*Table, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > MaxBytes:
		return nil, fmt.Errorf("it is over the limit of %d MiB; split it", MaxBytes>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data, layout)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is an .xls workbook, or has a password; save it as .xlsx with none, or as CSV")
	}
	unmarked := encoding.Nop
	if !utf8.Valid(data) {
		unmarked = charmap.Windows1252
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data); err != nil {
		return nil, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if startsAsJSON.MatchString(text) {
		return readJSON(text, layout)
	}
	return readSeparated(text, layout)
}

func readSeparated(text string, layout Layout) (*Table, error) {
	var t Table
	var header Row
	best, failure := 0, ErrNoHeader
	for _, separator := range ",;\t|" {
		row, score, err := findHeader(separated(text, separator), layout)
		if score > best {
			header, best, t.separator = row, score, separator
		} else if err != nil {
			failure = err
		}
	}
	if best == 0 {
		return nil, failure
	}
	return &t, t.fill(separated(text, t.separator), header, layout)
}

func separated(text string, separator rune) rows {
	return func(yield func(Row, error) bool) {
		limited := &io.LimitedReader{R: strings.NewReader(text)}
		records := csv.NewReader(limited)
		records.Comma, records.FieldsPerRecord, records.TrimLeadingSpace = separator, -1, separator != '\t'
		records.LazyQuotes = true // for the seconds in 41°23'24"N
		for {
			limited.N = maxRowBytes
			from := records.InputOffset()
			cells, err := records.Read()
			if errors.Is(err, io.EOF) && limited.N > 0 {
				return
			}
			row := Row{Cells: cells}
			if len(cells) > 0 {
				row.Line, _ = records.FieldPos(0)
			}
			switch written := strings.Trim(text[from:records.InputOffset()], "\n"); {
			case limited.N <= 0:
				err = fmt.Errorf("line %d is over the limit of %d KiB for a row", max(row.Line, 1), maxRowBytes>>10)
			case strings.Contains(written, "\n") && strings.Count(written, `"`)%2 == 1:
				err = fmt.Errorf("line %d opens a quote that is not closed", row.Line)
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// tidy drops the space around a row's cells, and the empty cells at its end.
func (r *Row) tidy() error {
	filled := 0
	for i, cell := range r.Cells {
		if r.Cells[i] = strings.TrimSpace(cell); r.Cells[i] != "" {
			filled = i + 1
		}
	}
	r.Cells = r.Cells[:filled]
	if filled > maxColumns {
		return fmt.Errorf("line %d has %d columns; the limit is %d", r.Line, filled, maxColumns)
	}
	return nil
}

// findHeader returns the best row near the top. An error is what ended the search early.
func findHeader(all rows, layout Layout) (header Row, best int, _ error) {
	seen := 0
	for row, err := range all {
		if err = cmp.Or(err, row.tidy()); err != nil {
			return header, best, err
		}
		if len(row.Cells) == 0 {
			continue
		}
		if score := layout.Score(row.Cells); score > best {
			header, best = row, score
		}
		if seen++; seen > maxTitleRows {
			break
		}
	}
	return header, best, nil
}

// fill takes the rows below the header.
func (t *Table) fill(all rows, header Row, layout Layout) error {
	t.Header = header.Cells
	for row, err := range all {
		err = cmp.Or(err, row.tidy())
		switch {
		case err != nil:
			return err
		case row.Line <= header.Line, len(row.Cells) == 0, slices.Equal(row.Cells, t.Header): // files joined end to end repeat the header
			continue
		case len(row.Cells) > len(t.Header) && t.separator != 0:
			return fmt.Errorf("line %d has %d cells, and the header has %d; name every column, and put quotes around a value that holds %q",
				row.Line, len(row.Cells), len(t.Header), t.separator)
		case len(row.Cells) > len(t.Header):
			return fmt.Errorf("column %d has no heading, and row %d has a value in it", len(row.Cells), row.Line)
		}
		if err := t.add(row, layout); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) add(row Row, layout Layout) error {
	if most := min(layout.MaxRows, maxCells/len(t.Header)); len(t.Rows) >= most {
		return fmt.Errorf("it has over %d rows, which is the limit; split it", most)
	}
	cells := make([]string, len(t.Header))
	copy(cells, row.Cells)
	t.Rows = append(t.Rows, Row{row.Line, cells})
	return nil
}
