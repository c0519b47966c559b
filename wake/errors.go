package wake

import (
	"errors"
	"fmt"

	"github.com/weatherwake/weatherwake/internal/plain"
	"github.com/weatherwake/weatherwake/store"
)

// ErrNotFound is returned for an id that names no wake.
var ErrNotFound = store.ErrNotFound

// ErrFull is returned by Register when [Config.MaxLive] is reached.
var ErrFull = errors.New("too many live wakes")

// FieldError reports bad input. Nothing was stored.
type FieldError struct {
	Field string // its name in JSON, such as "for_hours"
	Err   error  // what is wrong, and what would be accepted
}

// Error names the field and the fault.
func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

// Unwrap returns the fault.
func (e *FieldError) Unwrap() error { return e.Err }

func badField(field, format string, args ...any) *FieldError {
	return &FieldError{field, fmt.Errorf(format, args...)}
}

// ConflictError reports an idempotency key that belongs to a different request.
type ConflictError struct {
	WakeID string // the wake that has the key
	Field  string // the first field that differs, by its name in JSON

	had, got string
}

// conflict quotes both values from shortly before they differ.
func conflict(wakeID, field, had, got string) *ConflictError {
	const before, shown = 60, 120
	a, b, same := []rune(had), []rune(got), 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same > before {
		had, got = "…"+string(a[same-before:]), "…"+string(b[same-before:])
	}
	return &ConflictError{wakeID, field, plain.Line(had, shown), plain.Line(got, shown)}
}

// Error names the difference.
func (e *ConflictError) Error() string {
	return fmt.Sprintf("idempotency_key conflict: it belongs to wake %s, whose %s is %s, not %s; repeat that request or use another key",
		e.WakeID, e.Field, e.had, e.got)
}

// SettledError reports that a wake could not be cancelled, as it had settled.
type SettledError struct {
	WakeID string
	Status Status // Met or Expired
}

// Error tells how the wake settled.
func (e *SettledError) Error() string {
	return fmt.Sprintf("wake %s is already %s, so it cannot be cancelled", e.WakeID, e.Status)
}
