package wake

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/check"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

// Hooks let a host count, time and trace an engine's work. Each may be called
// concurrently, and should return quickly. Any may be nil.
type Hooks struct {
	// Checked and Attempted are called after their work is committed.
	Checked   func(CheckReport)
	Attempted func(AttemptReport)

	// CheckedContext and AttemptedContext are the same, with a context that has the
	// values of the one given to Run or Tick.
	CheckedContext   func(context.Context, CheckReport)
	AttemptedContext func(context.Context, AttemptReport)

	// Registered, Updated and Cancelled get the caller's context as the call
	// returns, whether or not it succeeded. A call in the caller's transaction has
	// not been committed by then.
	Registered func(context.Context, CallReport)
	Updated    func(context.Context, CallReport)
	Cancelled  func(context.Context, CallReport)
}

// CallReport tells of one call that registers, updates or cancels a wake.
type CallReport struct {
	Owner    string // of the handle that was called
	Wake     Wake   // as the call returned it
	Err      error
	Duration time.Duration
}

// CheckReport tells of one due wake that was dealt with.
type CheckReport struct {
	WakeID string
	Status Status            // afterwards
	Event  webhook.EventType // the event that it gave rise to; empty if none
	Lag    time.Duration     // from falling due to being claimed
	Looked bool              // false if it settled without a forecast, or the budget forbade one
	Calls  int               // upstream requests made
	Error  *CheckError       // why it got no forecast; nil if it got or needed none

	Owner    string
	Duration time.Duration // of fetching and deciding; the commit is shared with other wakes
}

// AttemptReport tells of one attempt to deliver an event.
type AttemptReport struct {
	WakeID    string
	WebhookID string
	Attempt   Attempt
	State     store.EventState // afterwards; pending if it will be tried again

	Target   string // its name
	Owner    string // empty on a store that is not a [store.Router]
	Duration time.Duration
}

func (h Hooks) onCheck(ctx context.Context, r check.Report) {
	report := CheckReport{
		WakeID: r.WakeID, Status: Status(r.Status), Event: webhook.EventType(r.Event),
		Lag: r.Lag, Looked: r.Looked, Calls: r.Calls, Error: (*CheckError)(r.Error), Owner: r.Owner, Duration: r.Duration,
	}
	if h.Checked != nil {
		h.Checked(report)
	}
	if h.CheckedContext != nil {
		h.CheckedContext(ctx, report)
	}
}

func (h Hooks) onAttempt(ctx context.Context, event store.Event, attempt record.Attempt, took time.Duration) {
	report := AttemptReport{
		WakeID: event.WakeID, WebhookID: event.ID, Attempt: Attempt(attempt), State: event.State,
		Target: deliver.TargetName(event.Target), Owner: event.Owner, Duration: took,
	}
	if h.Attempted != nil {
		h.Attempted(report)
	}
	if h.AttemptedContext != nil {
		h.AttemptedContext(ctx, report)
	}
}

// withHook makes a call, and tells hook, which may be nil, how it went.
func (e *Engine) withHook(ctx context.Context, hook func(context.Context, CallReport), call func() (explain.View, error)) (Wake, error) {
	began := e.cfg.Clock.Now()
	w, err := wakeOrError(call())
	if hook != nil {
		hook(ctx, CallReport{Owner: e.scope.Owner, Wake: w, Err: err, Duration: e.cfg.Clock.Since(began)})
	}
	return w, err
}
