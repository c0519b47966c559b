package timeutil

import (
	"context"
	"errors"
	"time"

	"github.com/jonboulle/clockwork"
)

// WithTimeout is like [context.WithTimeout], with d measured on clock.
func WithTimeout(parent context.Context, clock clockwork.Clock, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	timer := clock.AfterFunc(d, func() { cancel(context.DeadlineExceeded) })
	return timed{ctx}, func() {
		timer.Stop()
		cancel(nil)
	}
}

type timed struct{ context.Context }

func (c timed) Err() error {
	err := c.Context.Err()
	if err != nil && errors.Is(context.Cause(c.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}
