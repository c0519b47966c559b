package wake

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	pollEvery = time.Second

	// While some batches wait for a slow source, another takes what falls due,
	// unless they hold this many wakes between them.
	mostHeld = 3 * checkBatch
)

// Tick does all that is due, and returns: it checks wakes, delivers events and
// tidies the store. An error is the store's; a source or target that fails is
// recorded on its wake and tried again later.
func (e *Engine) Tick(ctx context.Context) error {
	return errors.Join(e.doChores(ctx), e.checkDue(ctx, new(atomic.Int64)), e.deliverDue(ctx))
}

// Run does what is due as it falls due, until ctx ends. It looks every second,
// and neither a slow source nor a slow target holds up the other. It logs the
// store's errors and carries on.
//
// When ctx ends, Run abandons its requests, gives back what it had claimed and
// returns nil. No goroutine outlives it.
func (e *Engine) Run(ctx context.Context) error {
	var checks, deliveries, chores errgroup.Group
	var held atomic.Int64
	deliveries.SetLimit(1)
	chores.SetLimit(1)
	start := func(g *errgroup.Group, what string, work func(context.Context) error) {
		g.TryGo(func() error {
			if err := work(ctx); err != nil && ctx.Err() == nil {
				e.log.ErrorContext(ctx, "could not "+what, "error", err)
			}
			return nil
		})
	}

	ticker := e.clock.NewTicker(pollEvery)
	defer ticker.Stop()
	checked := make(chan struct{}, 1)
	poll := func() {
		start(&chores, "tidy the store", e.doChores)
		if held.Load() >= mostHeld {
			return
		}
		start(&checks, "check wakes", func(ctx context.Context) error {
			err := e.checkDue(ctx, &held)
			select {
			case checked <- struct{}{}:
			default:
			}
			return err
		})
	}
	for poll(); ; {
		select {
		case <-ticker.Chan():
			poll()
		case <-checked:
		case <-ctx.Done():
			return errors.Join(checks.Wait(), deliveries.Wait(), chores.Wait())
		}
		start(&deliveries, "deliver events", e.deliverDue)
	}
}
