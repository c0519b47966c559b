// Package check does a worker's checks and upkeep. It claims the sites that are
// due, fetches each one's forecast once, asks package decision what follows for
// its wakes, and commits the sites with the wakes that changed and their events.
package check

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/observe"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	// One claim takes up to this many sites, and no more once it has this many wakes.
	batchSites, batchWakes = 250, 800

	// While some batches wait for a slow source, another batch takes what falls due,
	// unless the batches already hold this many wakes, at about 6 KB each. A site counts
	// as at least a few.
	maxHeld, leastPerSite = 2500, 2

	// No clock that is right gives a lease that ends this much later than ours.
	wrongClock = time.Hour
)

// Checker checks wakes. It is safe for concurrent use.
type Checker struct {
	Store    store.Store
	Clock    clockwork.Clock
	Log      *slog.Logger
	Rules    *predict.Rules
	Fetcher  *predict.Fetcher
	Stations *observe.Tracker
	Demand   *Estimator
	Pulse    *Pulse

	// OnCheck, if set, is told of each check once the check is committed.
	OnCheck func(context.Context, spec.CheckReport)

	held atomic.Int64 // wakes that are claimed, or being claimed

	mu        sync.Mutex
	queues    map[string]*sourceQueue
	refusedAt time.Time // when the budget last refused a check; zero if not lately
}

// busy reports whether the checker holds as many wakes as it should.
func (c *Checker) busy() bool { return c.held.Load() >= maxHeld }

// checkDue checks wakes until none is due. With onBacklog set, it defers the sites
// that a slow source cannot reach soon, and calls onBacklog whenever a full claim
// is slow or has had some deferred: more wakes may be due, and another call can
// take them.
func (c *Checker) checkDue(ctx context.Context, onBacklog func()) error {
	first, err := c.runBatch(ctx, onBacklog)
	if err != nil || first.sites == 0 {
		return err
	}
	drain := func() error {
		// Without the second test, every poll could add callers that claim until nothing is due.
		for ctx.Err() == nil && (onBacklog == nil || !c.busy()) {
			if b, err := c.runBatch(ctx, onBacklog); err != nil || b.sites == 0 {
				return err
			}
		}
		return ctx.Err()
	}
	var g errgroup.Group
	if first.full {
		g.Go(drain) // one batch can work while the other waits for the store
	}
	g.Go(drain)
	return g.Wait()
}

// runBatch does one claim's work, and notes in the heartbeat how that went.
func (c *Checker) runBatch(ctx context.Context, onBacklog func()) (*batch, error) {
	// The time limit includes the claim itself, as a connection may go silent.
	work, cancel := timeutil.WithTimeout(ctx, c.Clock, record.FinishWithin)
	defer cancel()
	b := &batch{Checker: c, lease: record.NewLease(c.Clock), onBacklog: onBacklog}
	err := b.run(work)
	if ctx.Err() == nil {
		noting, cancel := timeutil.WithTimeout(ctx, c.Clock, record.StartWithin)
		defer cancel()
		c.Pulse.note(noting, b.sites, err, record.Now(c.Clock))
	}
	return b, err
}
