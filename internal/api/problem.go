package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

// MaxText is the most of a failure's message that a caller is shown.
const MaxText = 4000

// Code names a kind of failure. Programs depend on the values.
type Code string

// The codes. docs/http.md says when each is given.
const (
	InvalidInput      Code = "invalid_input"
	MalformedRequest  Code = "malformed_request"
	TooLarge          Code = "too_large"
	Unauthorized      Code = "unauthorized"
	Forbidden         Code = "forbidden"
	NotFound          Code = "not_found"
	MethodNotAllowed  Code = "method_not_allowed"
	KeyConflict       Code = "key_conflict"
	AlreadySettled    Code = "already_settled"
	TooManyWakes      Code = "too_many_wakes"
	RateLimited       Code = "rate_limited"
	OverBudget        Code = "over_budget"
	NoCoverage        Code = "no_coverage"
	SourceRefused     Code = "source_refused"
	SourceUnavailable Code = "source_unavailable"
	Busy              Code = "busy"
	Cancelled         Code = "cancelled"
	Internal          Code = "internal"
)

// Error is a failure, sorted.
type Error struct {
	Code    Code
	Field   string    // the argument at fault, if any
	Advice  string    // what the caller should do next
	RetryAt time.Time // the earliest that trying again can help, if known
	Err     error
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns a failure with the code and the message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Err: fmt.Errorf(format, args...)}
}

// Refuse marks err, which already names the field, as the fault of that field.
func Refuse(field string, err error) *Error {
	return &Error{Code: InvalidInput, Field: field, Advice: "Correct the arguments and call again.", Err: err}
}

// Invalid returns the failure for a bad argument.
func Invalid(field, format string, args ...any) *Error {
	return Refuse(field, fmt.Errorf("%s: %s", field, fmt.Sprintf(format, args...)))
}

// Bug marks err as a fault in the server's own code.
func Bug(err error) *Error {
	return &Error{Code: Internal, Advice: "This is a fault in the server, not in the call. Tell the operator.", Err: err}
}

// ErrorOf sorts any failure.
func ErrorOf(err error) *Error {
	if sorted, ok := errors.AsType[*Error](err); ok {
		return sorted
	}
	if errors.Is(err, context.Canceled) {
		return &Error{Code: Cancelled, Advice: "The call was cancelled. Call again if the answer is still wanted.", Err: err}
	}
	if failure, ok := errors.AsType[*forecast.Error](err); ok {
		code, advice := ofSource(failure)
		return &Error{Code: code, Advice: "This says nothing about the weather there. " + advice, RetryAt: failure.RetryAt, Err: err}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &Error{Code: Busy, Advice: "The call ran out of time. Try again, or ask for less.", Err: err}
	}
	return &Error{Code: Internal, Advice: "Try again shortly. If it fails again, tell the operator.", Err: err}
}

func ofSource(failure *forecast.Error) (code Code, advice string) {
	when := "in a minute"
	if !failure.RetryAt.IsZero() {
		when = "after " + failure.RetryAt.UTC().Format(time.RFC3339)
	}
	switch failure.Kind {
	case forecast.OverBudget:
		return OverBudget, "Try again " + when + ", or ask the operator to raise the daily budget for lookups."
	case forecast.NoCoverage:
		return NoCoverage, "Check the coordinates, or name another source."
	case forecast.Permanent:
		return SourceRefused, "The same call will fail again: name another source, or tell the operator."
	default:
		return SourceUnavailable, "Try again " + when + ", or name another source."
	}
}

// ContentType is the media type of [Details].
const ContentType = "application/problem+json"

// Statuses gives the HTTP status of every code.
var Statuses = map[Code]int{
	InvalidInput:      http.StatusUnprocessableEntity,
	MalformedRequest:  http.StatusBadRequest,
	TooLarge:          http.StatusRequestEntityTooLarge,
	Unauthorized:      http.StatusUnauthorized,
	Forbidden:         http.StatusForbidden,
	NotFound:          http.StatusNotFound,
	MethodNotAllowed:  http.StatusMethodNotAllowed,
	KeyConflict:       http.StatusConflict,
	AlreadySettled:    http.StatusConflict,
	TooManyWakes:      http.StatusTooManyRequests,
	RateLimited:       http.StatusTooManyRequests,
	OverBudget:        http.StatusTooManyRequests,
	NoCoverage:        http.StatusUnprocessableEntity,
	SourceRefused:     http.StatusBadGateway,
	SourceUnavailable: http.StatusServiceUnavailable,
	Busy:              http.StatusServiceUnavailable,
	Cancelled:         http.StatusServiceUnavailable,
	Internal:          http.StatusInternalServerError,
}

// Details is a failure as RFC 9457 writes it.
type Details struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail" jsonschema:"What was wrong, and what would be accepted. The wording may change."`
	Code   Code   `json:"code" jsonschema:"The kind of failure. The tools give the same codes."`
	Field  string `json:"field,omitempty" jsonschema:"The field or parameter at fault, such as location.latitude."`
}

// Write answers a request with the failure.
func (e *Error) Write(w http.ResponseWriter) {
	status := Statuses[e.Code]
	body, _ := textutil.JSON(Details{ // strings and a number always encode
		Type: "about:blank", Title: http.StatusText(status), Status: status,
		Detail: textutil.Line(e.Error(), MaxText), Code: e.Code, Field: e.Field,
	})
	if !e.RetryAt.IsZero() {
		w.Header().Set("Retry-After", e.RetryAt.UTC().Format(http.TimeFormat))
	} else if e.Code == RateLimited || e.Code == Busy {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", ContentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // the client has gone
}
