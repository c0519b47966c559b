package api

import (
	"net/http"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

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
	Unsupported:       http.StatusNotImplemented,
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
