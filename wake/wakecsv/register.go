package wakecsv

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/wake"
)

const maxFaults = 20 // that are spelt out

// Error is what is wrong with a sheet. Nothing of the sheet has been stored.
type Error struct {
	Faults []string // each names its row and column, where it has them
}

func (e *Error) Error() string { return strings.Join(e.Faults, "\n") }

func faultf(format string, args ...any) error { return &Error{[]string{fmt.Sprintf(format, args...)}} }

// Specs returns a spec for each row, if every row passes check, which may be
// [wake.Engine.Validate]. Otherwise the error is an [*Error] that lists the rows at
// fault, or what check returned if that was no fault of a row.
func (s *Sheet) Specs(ctx context.Context, check func(context.Context, wake.Spec) error) ([]wake.Spec, error) {
	specs, keys := make([]wake.Spec, len(s.Rows)), map[string]int{}
	var faults []string
	for i := range s.Rows {
		row := &s.Rows[i]
		spec, err := row.spec()
		if first, repeated := keys[spec.Key]; err == nil && repeated && spec.Key != "" {
			err = &wake.FieldError{Field: "idempotency_key", Err: fmt.Errorf("row %d has the same key; each wake needs its own", first)}
		} else if err == nil {
			keys[spec.Key], specs[i], err = row.Line, spec, check(ctx, spec)
		}
		bad := wake.FieldErrors(err)
		if conflict, ok := errors.AsType[*wake.ConflictError](err); ok {
			bad = append(bad, &wake.FieldError{Field: "idempotency_key", Err: conflict})
		}
		if err != nil && len(bad) == 0 {
			return nil, err
		}
		if len(bad) > 0 {
			faults = append(faults, fmt.Sprintf("row %d, %s: %v", row.Line, s.origin(bad[0].Field, row), bad[0].Err))
		}
	}
	if more := len(faults) - maxFaults; more > 0 {
		faults = append(faults[:maxFaults], fmt.Sprintf("and %d more rows", more))
	}
	if len(faults) > 0 {
		return nil, &Error{faults}
	}
	return specs, nil
}

func (r *Row) spec() (wake.Spec, error) {
	switch {
	case r.fault != nil:
		return wake.Spec{}, r.fault
	case r.Place != "" && !r.HasSite():
		return wake.Spec{}, &wake.FieldError{Field: "place", Err: r.whichPlace()}
	}
	return r.Request.Spec()
}

// origin names the columns that gave a field its value in a row.
func (s *Sheet) origin(field string, row *Row) string {
	if field == "place" && !s.has("place") {
		field = "label"
	}
	var headings []string
	for _, c := range s.columns {
		if c.heading == field || c.Field() == field && (field == "location" || row.cells != nil && row.cells[c.at] != "") {
			headings = append(headings, strconv.Quote(c.heading))
		}
	}
	if len(headings) == 0 {
		return field + " (not given in the row)"
	}
	return "column " + strings.Join(headings, " or ")
}

// Batch is what [Sheet.Register] stored.
type Batch struct {
	Created  int         `json:"created"`
	Existing int         `json:"existing"` // rows whose key already had a wake
	Items    []wake.Wake `json:"items"`
}

// Register checks every row, and only then stores them. They are not one
// transaction: after an error that is no [*Error], the batch has what was stored.
func (s *Sheet) Register(ctx context.Context, engine *wake.Engine) (b Batch, _ error) {
	specs, err := s.Specs(ctx, engine.Validate)
	if err != nil {
		return b, err
	}
	for i, spec := range specs {
		w, err := engine.Register(ctx, spec)
		if err != nil {
			return b, fmt.Errorf("stopped at row %d, with the %d rows above it stored (if they have keys, "+
				"loading the sheet again adds only the rest): %s",
				s.Rows[i].Line, i, err.Error()) // not wrapped, or it would pass for a refusal that stored nothing
		}
		b.Items = append(b.Items, w)
		if w.Created {
			b.Created++
		} else {
			b.Existing++
		}
	}
	return b, nil
}

var particulars = regexp.MustCompile(`[0-9]+|"[^"]*"`)

// Warnings returns up to ten of the wakes' warnings. Those that differ only in
// their figures or names, as those on the budget do from row to row, come once.
func (b Batch) Warnings() (warnings []string) {
	const most = 10
	index, count := map[string]int{}, map[string]int{}
	for _, w := range b.Items {
		for _, warning := range w.Warnings {
			kind := particulars.ReplaceAllString(warning, "")
			if count[kind]++; count[kind] == 1 {
				index[kind], warnings = len(warnings), append(warnings, "")
			}
			warnings[index[kind]] = fmt.Sprintf("%s (Wakes with such a warning: %d. This one is for %s.)", warning, count[kind], w.ID)
		}
	}
	return warnings[:min(len(warnings), most)]
}
