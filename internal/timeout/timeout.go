// Package timeout ends contexts by an injected clock.
//
// clockwork has its own such contexts, but on a fake clock their Err blocks
// until they end, and on any other clock they follow the real time.
package timeout

import (
	"context"
	"errors"
	"time"

	"github.com/jonboulle/clockwork"
)

// After is like [context.WithTimeout], with d measured on clock.
func After(parent context.Context, clock clockwork.Clock, d time.Duration) (context.Context, context.CancelFunc) {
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
