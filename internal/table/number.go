package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
)

var (
	plainNumber = regexp.MustCompile(`^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$`)
	eitherWay   = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)

	// The first group is the digits with their separators of thousands, and the second the decimals.
	withThousands = regexp.MustCompile(`^([-+]?[1-9]\d{0,2}(?:[\pZ'’]\d{3})+)([.,]\d+)?$|` +
		`^([-+]?[1-9]\d{0,2}(?:,\d{3})+)(\.\d+)$|^([-+]?[1-9]\d{0,2}(?:\.\d{3})+)(,\d+)$`)
	notInWhole = regexp.MustCompile(`[^-\d]`)
)

// Number reads a figure from a column, with a decimal point or a decimal comma.
// Whether 1,200 is over a thousand is decided by the column's other cells, and
// then by the table's. If they do not tell, it is an error.
func (t *Table) Number(column int, figure string) (float64, error) {
	plain := strings.Replace(figure, "−", "-", 1)
	if eitherWay.MatchString(plain) {
		decimal, ok := t.isDecimal(column, markOf(plain))
		if !ok {
			return 0, fmt.Errorf("%q could be thousands or a decimal; write it with no separator of thousands, or with more decimals",
				figure)
		}
		if !decimal {
			plain = notInWhole.ReplaceAllString(plain, "")
		}
	} else if !plainNumber.MatchString(plain) {
		m := withThousands.FindStringSubmatch(plain)
		if m == nil {
			return 0, fmt.Errorf("%.40q is not a number such as 12.5", figure)
		}
		plain = notInWhole.ReplaceAllString(m[1]+m[3]+m[5], "") + m[2] + m[4] + m[6]
	}
	v, err := strconv.ParseFloat(strings.Replace(plain, ",", ".", 1), 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is too large", figure)
	}
	return v, nil
}

// markOf returns the last mark in a figure.
func markOf(figure string) marks {
	switch i := strings.LastIndexAny(figure, ".,"); {
	case i < 0:
		return 0
	case figure[i] == '.':
		return point
	}
	return comma
}

// isDecimal tells whether a mark before three digits is the decimal one.
func (t *Table) isDecimal(column int, mark marks) (decimal, known bool) {
	if mark == point && t.separator == 0 {
		return true, true // workbooks and JSON keep numbers in one way
	}
	var inTable marks
	for _, inColumn := range t.decimalMarks() {
		inTable |= inColumn
	}
	switch inColumn := t.marks[column]; {
	case inColumn == point, inColumn == comma:
		return inColumn == mark, true
	case mark == point:
		return true, inTable != comma
	}
	// Spreadsheets write semicolons where the comma is the decimal mark.
	return true, inTable == comma || inTable == 0 && t.separator == ';'
}

// decimalMarks returns, for each column, the marks of its cells that can be read in only one way.
func (t *Table) decimalMarks() []marks {
	if t.marks != nil {
		return t.marks
	}
	t.marks = make([]marks, len(t.Header))
	for _, row := range t.Rows {
		for i, cell := range row.Cells {
			mark := markOf(cell)
			if t.marks[i]&mark != mark && !eitherWay.MatchString(cell) &&
				(plainNumber.MatchString(cell) || withThousands.MatchString(cell)) {
				t.marks[i] |= mark
			}
		}
	}
	return t.marks
}
