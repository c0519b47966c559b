package forecast

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

// Kind tells what to do about an [Error].
type Kind int

// The kinds of failure.
const (
	Transient  Kind = iota // may mend itself: try again soon
	Permanent              // will not mend until somebody acts
	NoCoverage             // permanent for this site, though not for others
	OverBudget             // no request was allowed: try again at RetryAt
)

// String returns the kind's name, such as "over_budget".
func (k Kind) String() string {
	switch k {
	case Permanent:
		return "permanent"
	case NoCoverage:
		return "no_coverage"
	case OverBudget:
		return "over_budget"
	default:
		return "transient"
	}
}

// Error is a failure to get a forecast. Its text holds no key and no URL.
type Error struct {
	Source string // filled in by the client; empty if several failed
	Kind   Kind
	Status int    // the HTTP status, if there was a reply
	Detail string // what happened, in words

	// RetryAt is the earliest that asking again can help, or zero. When a source
	// sets it, every user of that source waits until then, unless Narrow says
	// that the wait is for this kind of request alone.
	RetryAt time.Time
	Narrow  bool

	// Outage is set while the source is failing or has asked for a
	// pause. RetryAt is then also the time to ask again: the client holds back
	// all requests but one probe, so its callers need no back-off of their own.
	Outage bool

	Err error // the cause, if any; not part of the text
}

// Errorf returns an error of the given kind. It keeps a %w operand as the cause.
func Errorf(kind Kind, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Detail: err.Error(), Err: errors.Unwrap(err)}
}

// Error names the source, the status and what happened.
func (e *Error) Error() string {
	var parts []string
	if e.Source != "" {
		parts = append(parts, e.Source)
	}
	if e.Status != 0 {
		parts = append(parts, fmt.Sprintf("HTTP %d", e.Status))
	}
	if e.Detail != "" {
		parts = append(parts, e.Detail)
	}
	return strings.Join(parts, ": ")
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

const maxDetail = 300

// blame turns whatever a source returned into an error that names it.
func blame(source string, err error) *Error {
	out := Error{Detail: err.Error(), Err: err}
	if known, ok := errors.AsType[*Error](err); ok {
		out = *known
	} else if spent, ok := errors.AsType[*budget.ExhaustedError](err); ok {
		out.Kind, out.RetryAt = OverBudget, spent.RetryAt
	}
	out.Source, out.Detail = source, textutil.Line(out.Detail, maxDetail)
	return &out
}

// JoinErrors sums up the failures of the sources that were tried. The result
// is as hopeful as the most hopeful of them.
func JoinErrors(failures []*Error) *Error {
	switch len(failures) {
	case 0:
		return Errorf(Permanent, "there is no source to ask")
	case 1:
		return failures[0]
	}
	out := &Error{Kind: NoCoverage}
	var probeAt time.Time
	texts, causes := make([]string, len(failures)), make([]error, len(failures))
	for i, f := range failures {
		if f.Kind == OverBudget {
			return f // the budget is the same for all
		}
		texts[i], causes[i] = f.Error(), f
		if f.Kind < out.Kind || f.Kind == out.Kind && f.RetryAt.Before(out.RetryAt) {
			out.Kind, out.RetryAt = f.Kind, f.RetryAt
		}
		if f.Outage && (probeAt.IsZero() || f.RetryAt.Before(probeAt)) {
			probeAt = f.RetryAt
		}
	}
	if !probeAt.IsZero() {
		out.RetryAt, out.Outage = probeAt, true
	}
	out.Detail, out.Err = strings.Join(texts, "; "), errors.Join(causes...)
	return out
}
