// Package sheet reads a table as spreadsheets and data loggers save it: with
// commas, semicolons or tabs, a title above the header, and empty rows.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTitleRows is how many rows may stand above the header.
const maxTitleRows = 30

// ErrNoHeader is returned by [Parse] if no row near the top is the header.
var ErrNoHeader = errors.New("no header row was found")

// Sheet is a table's header and the rows below it that are not empty.
type Sheet struct {
	Header    []string // as written, without the space around each name
	Rows      []Row
	Separator rune
}

// Row is one row, with a cell for each column of the header.
type Row struct {
	Line  int      // in the file, from 1
	Cells []string // without the space around them
}

// ReadText reads up to limit bytes of text. It drops a byte-order mark.
func ReadText(r io.Reader, limit int) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(text) > limit {
		return "", fmt.Errorf("it is over the limit of %d MiB; split it", limit>>20)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}

// Parse reads a table. The header is the first row that isHeader accepts, and
// the separator is the first of comma, semicolon, tab and bar that gives one.
func Parse(text string, isHeader func(cells []string) bool) (*Sheet, error) {
	for _, separator := range ",;\t|" {
		rows := csv.NewReader(strings.NewReader(text))
		rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = separator, -1, separator != '\t'
		for range maxTitleRows + 1 {
			if cells, _ := next(rows); isHeader(cells) { // a title need not be valid CSV
				s := &Sheet{Header: cells, Separator: separator}
				return s, s.readRows(rows)
			}
		}
	}
	return nil, ErrNoHeader
}

func next(rows *csv.Reader) ([]string, error) {
	cells, err := rows.Read()
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, err
}

func (s *Sheet) readRows(rows *csv.Reader) error {
	filled := func(cell string) bool { return cell != "" }
	for {
		cells, err := next(rows)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !slices.ContainsFunc(cells, filled), slices.Equal(cells, s.Header): // files joined end to end repeat the header
			continue
		}
		line, _ := rows.FieldPos(0)
		if slices.ContainsFunc(cells[min(len(cells), len(s.Header)):], filled) {
			return fmt.Errorf("line %d has %d cells, and the header has %d; put quotes around a value that holds %q", line, len(cells), len(s.Header), s.Separator)
		}
		row := Row{line, make([]string, len(s.Header))}
		copy(row.Cells, cells)
		s.Rows = append(s.Rows, row)
	}
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Name returns a column's name in lower case with underscores, so that
// "Wind speed (kmh)" is wind_speed_kmh.
func Name(column string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(column), "_"), "_")
}

var (
	decimal       = regexp.MustCompile(`^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$`)
	maybeThousand = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
)

// Number reads a cell with a decimal point or a decimal comma. Where commas
// separate the cells, it refuses 1,234, which could be either.
func (s *Sheet) Number(cell string) (float64, error) {
	plain := strings.Replace(cell, "−", "-", 1)
	if s.Separator == ',' && maybeThousand.MatchString(plain) {
		return 0, fmt.Errorf("%q could be thousands or a decimal; write it without the comma, or with a point", cell)
	}
	v, err := strconv.ParseFloat(strings.Replace(plain, ",", ".", 1), 64)
	if err != nil || !decimal.MatchString(plain) {
		return 0, fmt.Errorf("%.40q is not a number such as 12.5", cell)
	}
	return v, nil
}
