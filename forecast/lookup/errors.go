package lookup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
)

// FieldError reports bad input. No request was made.
type FieldError struct {
	Field string // its name in JSON, such as "start_date"
	Err   error  // what is wrong, and what would be accepted
}

// Error names the field and the fault.
func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

// Unwrap returns the fault.
func (e *FieldError) Unwrap() error { return e.Err }

func badField(field, format string, args ...any) error {
	return &FieldError{field, fmt.Errorf(format, args...)}
}

// unusable is the failure of a source whose reply cannot answer the question.
func unusable(source forecast.Source, format string, args ...any) error {
	err := forecast.Errorf(forecast.Transient, format, args...)
	err.Source = source.Info().Name
	return err
}

// combineFailures reports every source's failure, with the most hopeful kind.
func combineFailures(failures []*forecast.Error) error {
	best := slices.MinFunc(failures, func(a, b *forecast.Error) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), a.RetryAt.Compare(b.RetryAt))
	})
	if len(failures) == 1 {
		return best
	}
	texts, causes := make([]string, len(failures)), make([]error, len(failures))
	for i, f := range failures {
		if f.Kind == forecast.OverBudget {
			return f // no other source could have done better
		}
		texts[i], causes[i] = f.Error(), f
	}
	return &forecast.Error{Kind: best.Kind, RetryAt: best.RetryAt, Detail: strings.Join(texts, "; "), Err: errors.Join(causes...)}
}
