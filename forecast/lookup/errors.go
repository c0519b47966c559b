package lookup

import (
	"fmt"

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
