package resume

import (
	"context"
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

// Delivery is one event on its way to a parked run.
type Delivery struct {
	Message webhook.Message // exactly as it arrived
	Event   webhook.Event
	Now     time.Time // when the attempt began
	// Earlier counts the earlier events of the wake that have reached the engine,
	// and so the waits that are used up, where a wait takes one event only.
	Earlier int
}

// Resumer hands events to parked runs.
type Resumer interface {
	// Resume makes one attempt, and returns [Resumed], [Sent] or an error. It
	// must return soon after ctx ends. It may see an event more than once, and
	// should drop repeats by [webhook.Event.Key] where the engine can.
	//
	// An error is tried again with growing delay, and no sooner than a
	// [*webhook.StatusError] in it asks, unless it wraps [ErrPermanent],
	// [ErrUnclear] or [ErrUndeliverable]. Its text is stored and logged.
	Resume(ctx context.Context, d Delivery) (State, error)
}

// ResumerFunc lets a function be a [Resumer].
type ResumerFunc func(ctx context.Context, d Delivery) (State, error)

// Resume calls f.
func (f ResumerFunc) Resume(ctx context.Context, d Delivery) (State, error) { return f(ctx, d) }

// The errors with which a [Resumer] cuts the retries short.
var (
	// ErrPermanent fails the job at once: only a person can mend it.
	ErrPermanent = errors.New("refused")
	// ErrUnclear is for a reply that may mean too early, too late or broken.
	// The job fails if it comes on the tenth attempt or later, which is after
	// about eight minutes.
	ErrUnclear = errors.New("outcome unknown")
	// ErrUndeliverable makes the job [Undeliverable].
	ErrUndeliverable = errors.New("the wait is over")
)
