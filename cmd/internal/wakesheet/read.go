package wakesheet

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/cmd/internal/sheet"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake"
)

const (
	maxRows   = 10_000
	maxBytes  = 32 << 20
	maxFaults = 20 // that are spelt out
)

// Row is one wake of a sheet.
type Row struct {
	Line int
	Spec wake.Spec
}

// Read returns a sheet's wakes, and the headings of the columns that it passed
// over. A row's empty cells take their values from defaults.
// Every row must also pass check, and the error lists all that do not.
func Read(r io.Reader, defaults wake.Request, check func(wake.Spec) error) (_ []Row, unread []string, _ error) {
	s, err := parse(r)
	if err != nil {
		return nil, nil, err
	}
	columns, unread, err := columnsOf(s)
	if err != nil {
		return nil, nil, err
	}
	rows, keys := make([]Row, len(s.Rows)), map[string]int{}
	var faults []error
	for i, row := range s.Rows {
		spec, err := specOf(s, columns, row.Cells, defaults)
		if first, repeated := keys[spec.Key]; err == nil && repeated && spec.Key != "" {
			err = &wake.FieldError{Field: "idempotency_key", Err: fmt.Errorf("row %d has the same key; each wake needs its own", first)}
		} else if err == nil {
			keys[spec.Key], err = row.Line, check(spec)
		}
		rows[i] = Row{row.Line, spec}
		bad, isField := errors.AsType[*wake.FieldError](err)
		_, isConflict := errors.AsType[*wake.ConflictError](err)
		switch {
		case isField:
			faults = append(faults, fmt.Errorf("row %d, %s: %w", row.Line, origin(bad.Field, columns, row.Cells), bad.Err))
		case isConflict:
			faults = append(faults, fmt.Errorf("row %d, %s: %w", row.Line, origin("idempotency_key", columns, row.Cells), err))
		case err != nil:
			return nil, nil, err
		}
	}
	if more := len(faults) - maxFaults; more > 0 {
		faults = append(faults[:maxFaults], fmt.Errorf("and %d more rows", more))
	}
	if len(faults) > 0 {
		return nil, nil, errors.Join(faults...)
	}
	return rows, unread, nil
}

func parse(r io.Reader) (*sheet.Sheet, error) {
	text, err := sheet.ReadText(r, maxBytes)
	if err != nil {
		return nil, err
	}
	if !utf8.ValidString(text) {
		return nil, errors.New(`it is not UTF-8 text; save it as "CSV UTF-8"`)
	}
	s, err := sheet.Parse(text, isHeader)
	switch {
	case errors.Is(err, sheet.ErrNoHeader):
		return nil, fmt.Errorf("%w: one row must name the columns, with latitude and longitude or location_id among them", err)
	case err != nil:
		return nil, err
	case len(s.Rows) == 0:
		return nil, errors.New("it has no rows below its header")
	case len(s.Rows) > maxRows:
		return nil, fmt.Errorf("it has %d rows; the limit is %d", len(s.Rows), maxRows)
	}
	return s, nil
}

// origin names the columns that gave a field its value in a row.
func origin(name string, columns []column, cells []string) string {
	var headings []string
	for _, c := range columns {
		if c.heading == name || (c.name == name && cells[c.at] != "") || (name == "location" && len(c.index) > 1) {
			headings = append(headings, fmt.Sprintf("%q", c.heading))
		}
	}
	if len(headings) == 0 {
		return name + " (not given in the row)"
	}
	return "column " + strings.Join(headings, " or ")
}

// specOf lays a row's cells over the defaults. An error is a [*wake.FieldError].
func specOf(s *sheet.Sheet, columns []column, cells []string, defaults wake.Request) (wake.Spec, error) {
	var own wake.Request
	for _, c := range columns {
		if cell := cells[c.at]; cell != "" {
			if err := set(c.in(&own), c.name, unguarded(cell), s); err != nil {
				return wake.Spec{}, &wake.FieldError{Field: c.heading, Err: err}
			}
		}
	}
	defaults.Location = forecast.Location{}
	own.Tags = slices.Concat(defaults.Tags, own.Tags) // so that a tag marks the whole batch
	return defaults.With(own).Spec()
}

// set reads a cell into a field. A list grows, as it may have several columns.
func set(v reflect.Value, name, cell string, s *sheet.Sheet) (err error) {
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch target := v.Addr().Interface().(type) {
	case *string:
		*target = cell
	case *json.RawMessage:
		*target = json.RawMessage(cell)
	case *[]string:
		*target = append(*target, split(name, cell)...)
	case *bool:
		*target, err = truth(cell)
	case *float64:
		if figure, percent := strings.CutSuffix(cell, "%"); percent && name == "confidence" {
			*target, err = s.Number(strings.TrimSpace(figure))
			*target /= 100
		} else {
			*target, err = s.Number(cell)
		}
	case *int:
		n, err := s.Number(cell)
		if err != nil || n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
			return fmt.Errorf("%.40q is not a whole number", cell)
		}
		*target = int(n)
	default:
		return fmt.Errorf("%s cannot be set from a sheet", name)
	}
	return err
}

// split returns the items of a list, which semicolons or line breaks part.
func split(name, cell string) (items []string) {
	if name == "rules" {
		cell = html.UnescapeString(cell) // or &lt; would end a rule
	}
	for item := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == ';' || r == '\n' || (r == ',' && name != "rules") }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func truth(cell string) (bool, error) {
	switch strings.ToLower(cell) {
	case "true", "yes", "y", "x", "1":
		return true, nil
	case "false", "no", "n", "0":
		return false, nil
	}
	return false, fmt.Errorf("%.40q is not true, false, yes or no", cell)
}
