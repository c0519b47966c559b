package wake

import (
	"context"
	"time"
)

// Hooks let a host count, time and trace an engine's work. Each may be called
// concurrently, and should return quickly. Any may be nil.
type Hooks struct {
	// CheckedContext and AttemptedContext are called after their work is committed,
	// with a context that has the values of the one given to Run or Tick.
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

// withHook makes a call, and tells hook, which may be nil, how it went.
func (e *Engine) withHook(ctx context.Context, hook func(context.Context, CallReport), call func() (Wake, error)) (Wake, error) {
	began := e.cfg.Clock.Now()
	w, err := call()
	if hook != nil {
		hook(ctx, CallReport{Owner: e.owner, Wake: w, Err: err, Duration: e.cfg.Clock.Since(began)})
	}
	return w, err
}
