package wake

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/check"
)

// Tick does all that is due, and returns: it checks wakes, delivers events and
// tidies the store. An error is the store's; a source or target that fails is
// recorded on its wake and tried again later.
func (e *Engine) Tick(ctx context.Context) error {
	return errors.Join(e.worker.Tick(ctx), e.sendDueDigests(ctx))
}

// Run does what is due as it falls due, until ctx ends. It looks every second,
// and neither a slow source nor a slow target holds up the other. It logs the
// store's errors and carries on.
//
// When ctx ends, Run abandons its requests, gives back what it had claimed and
// returns nil. [Config.StopGrace] lets notifiers in flight finish first. No
// goroutine outlives Run.
func (e *Engine) Run(ctx context.Context) error {
	e.runs.Add(1)
	defer e.runs.Add(-1)
	var digests sync.WaitGroup
	defer digests.Wait()
	if len(e.cfg.Digests) > 0 {
		digests.Go(func() { e.runDigests(ctx) })
	}
	return e.worker.Run(ctx)
}

// Health is the state of a whole store, whichever engines work on it.
type Health struct {
	LastTick   time.Time // of any worker; zero if none has run
	Working    bool      // one has checked all that it claimed in the last 20 minutes, and none has failed since
	Delivering bool      // and one of those has somewhere to send events

	// Failure is the error with which a worker last failed to claim or commit
	// checks. It is empty once a worker has succeeded.
	Failure string

	// Unchecked is the longest that a wake has now been due without getting a
	// forecast, for any cause. CallsWanted is what the wakes would spend in the next
	// day with no budget. Both are of the newest 2,000 wakes in each live state,
	// and up to a minute old.
	Unchecked   time.Duration
	CallsWanted int

	Checks, Lookups budget.Usage

	Outbox store.Backlog
}

// Health reads the state of the store. It makes no upstream call. On an owner's
// handle it tells only whether workers run, as the rest sums up other owners too.
func (e *Engine) Health(ctx context.Context) (Health, error) {
	now := e.now()
	var h Health
	h.LastTick, h.Working = e.pulse.Last(ctx, check.Checking, now)
	_, h.Delivering = e.pulse.Last(ctx, check.Delivering, now)
	failure := e.pulse.Failure(ctx, now).Message
	h.Working = h.Working && failure == ""

	checks, lookups, err := e.cfg.Forecast.Usage(ctx)
	if err != nil || !e.seesAll() {
		return h, err
	}
	live, err := e.demand.Summary(ctx, now)
	if err != nil {
		return h, err
	}
	h.Failure, h.Checks, h.Lookups = failure, checks, lookups
	h.Unchecked, h.CallsWanted = live.Unchecked, live.CallsWanted
	h.Outbox, err = e.db.CountEvents(ctx)
	return h, err
}
