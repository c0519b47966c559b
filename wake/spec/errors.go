package spec

import (
	"errors"
	"fmt"
)

// ErrFull tells that a cap on live wakes is reached.
var ErrFull = errors.New("too many live wakes")

// FieldError reports bad input. Nothing was stored.
type FieldError struct {
	Field string // its name in JSON, such as "for_hours"
	Err   error  // what is wrong, and what would be accepted
}

// Invalid returns a [*FieldError] that blames err on a field.
func Invalid(field string, err error) error { return &FieldError{field, err} }

// Invalidf returns a [*FieldError] with a formatted message.
func Invalidf(field, format string, args ...any) error {
	return Invalid(field, fmt.Errorf(format, args...))
}

// Error names the field and the fault.
func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

// Unwrap returns the fault.
func (e *FieldError) Unwrap() error { return e.Err }

// ConflictError reports an idempotency key that belongs to a different request.
type ConflictError struct {
	WakeID   string // the wake that has the key
	Field    string // the first field that differs, by its name in JSON
	Had, Got string // the stored value and the requested one, shortened
}

// Error names the difference.
func (e *ConflictError) Error() string {
	return fmt.Sprintf("idempotency_key conflict: it belongs to wake %s, whose %s is %s, not %s; repeat that request or use another key",
		e.WakeID, e.Field, e.Had, e.Got)
}

// SettledError reports that a wake could not be changed, as it had settled.
type SettledError struct {
	WakeID string
	Status Status // Met or Expired; or Cancelled, for an update
}

// Error tells how the wake settled.
func (e *SettledError) Error() string {
	if e.Status == Cancelled {
		return fmt.Sprintf("wake %s is already cancelled, so it cannot be updated; register another", e.WakeID)
	}
	return fmt.Sprintf("wake %s is already %s, so it cannot be cancelled or updated", e.WakeID, e.Status)
}
