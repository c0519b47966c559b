package wake

import (
	"errors"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// ErrNotFound is returned for an id that names no wake.
var ErrNotFound = store.ErrNotFound

// ErrFull is returned by Register when [Config.MaxLive] is reached.
var ErrFull = spec.ErrFull

// FieldError reports bad input. Nothing was stored.
type FieldError struct {
	Field string // its name in JSON, such as "for_hours"
	Err   error  // what is wrong, and what would be accepted
}

// Error names the field and the fault.
func (e *FieldError) Error() string { return (*spec.FieldError)(e).Error() }

// Unwrap returns the fault.
func (e *FieldError) Unwrap() error { return e.Err }

// ConflictError reports an idempotency key that belongs to a different request.
type ConflictError struct {
	WakeID string // the wake that has the key
	Field  string // the first field that differs, by its name in JSON

	had, got string
}

// Error names the difference.
func (e *ConflictError) Error() string {
	return (&spec.ConflictError{WakeID: e.WakeID, Field: e.Field, Had: e.had, Got: e.got}).Error()
}

// SettledError reports that a wake could not be changed, as it had settled.
type SettledError struct {
	WakeID string
	Status Status // Met or Expired; or Cancelled, for an update
}

// Error tells how the wake settled.
func (e *SettledError) Error() string {
	return (&spec.SettledError{WakeID: e.WakeID, Status: decision.Status(e.Status)}).Error()
}

// publicError turns an error of the engine's parts into its exported twin.
func publicError(err error) error {
	if e, ok := errors.AsType[*spec.FieldError](err); ok {
		return (*FieldError)(e)
	}
	if e, ok := errors.AsType[*spec.ConflictError](err); ok {
		return &ConflictError{e.WakeID, e.Field, e.Had, e.Got}
	}
	if e, ok := errors.AsType[*spec.SettledError](err); ok {
		return &SettledError{e.WakeID, Status(e.Status)}
	}
	return err
}
