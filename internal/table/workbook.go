package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const maxUnzippedBytes = 4 * MaxBytes

// readWorkbook reads the one visible worksheet that has a header.
func readWorkbook(data []byte, layout Layout) (*Table, error) {
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnzippedBytes})
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as a workbook (%w); save it as .xlsx or as CSV", err)
	}
	defer book.Close()
	var header Row
	found, best := "", 0
	failure := ErrNoHeader
	if book.SheetCount == 0 {
		failure = errors.New("it is a zip file with no worksheet; save it as .xlsx or as CSV")
	}
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		switch row, score, err := findHeader(worksheet(book, name), layout); {
		case score > 1 && best > 1: // one known word may be a note's
			return nil, fmt.Errorf("the worksheets %q and %q both hold a table; hide one, or join them", found, name)
		case score > best:
			header, found, best = row, name, score
		case err != nil:
			failure = err
		}
	}
	if best == 0 {
		return nil, failure
	}
	var t Table
	return &t, t.fill(worksheet(book, found), header, layout)
}

// worksheet reads each row twice. What a cell shows may be rounded, or a date in
// any order. What it holds is exact, but does not tell a date from a number.
func worksheet(book *excelize.File, name string) rows {
	return func(yield func(Row, error) bool) {
		properties, propertiesErr := book.GetWorkbookProps()
		held, heldErr := book.Rows(name)
		shown, shownErr := book.Rows(name)
		if err := cmp.Or(propertiesErr, heldErr, shownErr); err != nil {
			yield(Row{}, err)
			return
		}
		defer held.Close()
		defer shown.Close()
		from1904 := properties.Date1904 != nil && *properties.Date1904
		for line := 1; held.Next() && shown.Next(); line++ {
			cells, heldErr := held.Columns(excelize.Options{RawCellValue: true})
			texts, shownErr := shown.Columns()
			for i := range min(len(cells), len(texts)) {
				cells[i] = cellText(cells[i], texts[i], from1904)
			}
			if !yield(Row{line, cells}, cmp.Or(heldErr, shownErr)) {
				return
			}
		}
		if err := held.Error(); err != nil {
			yield(Row{}, err)
		}
	}
}

var showsTime = regexp.MustCompile(`\d[-:/]\d|\d\.\d+\.\d|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec`)

// cellText writes a cell as a clean CSV file would have it.
func cellText(held, shown string, from1904 bool) string {
	v, err := strconv.ParseFloat(held, 64)
	switch {
	case err != nil, held == shown:
		return held
	case shown == "TRUE", shown == "FALSE":
		return shown
	case strings.HasSuffix(shown, "%"):
		return strconv.FormatFloat(100*v, 'g', 15, 64) + "%"
	case !showsTime.MatchString(shown):
		return strconv.FormatFloat(v, 'g', 15, 64) // all the digits that a spreadsheet keeps
	}
	at, err := excelize.ExcelDateToTime(v, from1904)
	at = at.Round(time.Second)
	switch {
	case err != nil:
		return shown
	case v < 1:
		return at.Format(time.TimeOnly)
	case v == math.Trunc(v) && !strings.Contains(shown, ":"):
		return at.Format(time.DateOnly)
	}
	return at.Format(time.DateTime)
}
