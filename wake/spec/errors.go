package spec

import (
	"errors"
	"fmt"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
)

// ErrFull tells that the cap on live wakes is reached.
var ErrFull = errors.New("too many live wakes")

// NotFound returns the error for an id that names no wake.
func NotFound(id string) error {
	return fmt.Errorf("%w: %q; list the wakes to see their ids", store.ErrNotFound, textutil.Line(id, 80))
}

// FieldError reports bad input.
type FieldError struct {
	Field string // its name in JSON
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

// Invalid returns a [*FieldError] that blames err on a field.
func Invalid(field string, err error) error { return &FieldError{field, err} }

// Invalidf returns a [*FieldError] with a formatted message.
func Invalidf(field, format string, args ...any) error {
	return Invalid(field, fmt.Errorf(format, args...))
}

// Between returns a [*FieldError] unless v is from low to high.
func Between(field string, v, low, high int) error {
	if v < low || v > high {
		return Invalidf(field, "is %d; it must be from %d to %d", v, low, high)
	}
	return nil
}

// ConflictError reports an idempotency key that belongs to a different request.
type ConflictError struct {
	WakeID   string
	Field    string
	Had, Got string // the stored value and the requested one, shortened
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("idempotency_key conflict: it belongs to wake %s, whose %s is %s, not %s; repeat that request or use another key",
		e.WakeID, e.Field, e.Had, e.Got)
}

// SettledError reports a change to a wake that has settled.
type SettledError struct {
	WakeID string
	Status decision.Status
}

func (e *SettledError) Error() string {
	if e.Status == decision.Cancelled {
		return fmt.Sprintf("wake %s is already cancelled, so it cannot be updated; register another", e.WakeID)
	}
	return fmt.Sprintf("wake %s is already %s, so it cannot be cancelled or updated", e.WakeID, e.Status)
}
