package mcptool

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/plain"
)

const (
	adviceInput = "Correct the arguments and call again."
	adviceBug   = "This is a fault in the server, not in the call. Tell the operator."

	maxErrorText = 4000
)

type advisedError struct {
	error
	advice string
}

func (e *advisedError) Unwrap() error { return e.error }

// Advise attaches to err a sentence on what the caller should do next.
func Advise(err error, advice string) error { return &advisedError{err, advice} }

// Refuse marks err as the fault of the arguments.
func Refuse(err error) error { return Advise(err, adviceInput) }

// Invalid returns the error for a bad argument.
func Invalid(field, format string, args ...any) error {
	return Refuse(fmt.Errorf("%s: %s", field, fmt.Sprintf(format, args...)))
}

// explain words any failure: what happened, then what to do.
func explain(err error) string {
	return "Error: " + strings.TrimSuffix(plain.Line(err.Error(), maxErrorText), ".") + ".\n" + advice(err)
}

func advice(err error) string {
	if advised, ok := errors.AsType[*advisedError](err); ok {
		return advised.advice
	}
	if errors.Is(err, context.Canceled) {
		return "The call was cancelled. Call again if the answer is still wanted."
	}
	failure, ok := errors.AsType[*forecast.Error](err)
	if !ok {
		return "Try again shortly. If it fails again, tell the operator."
	}
	when := "in a minute"
	if !failure.RetryAt.IsZero() {
		when = "after " + failure.RetryAt.UTC().Format(time.RFC3339)
	}
	const unknown = "This says nothing about the weather there. "
	switch failure.Kind {
	case forecast.OverBudget:
		return unknown + "Try again " + when + ", or ask the operator to raise the daily budget for lookups."
	case forecast.NoCoverage:
		return unknown + "Check the coordinates, or name another source."
	case forecast.Permanent:
		return unknown + "The same call will fail again: name another source, or tell the operator."
	default:
		return unknown + "Try again " + when + ", or name another source."
	}
}
