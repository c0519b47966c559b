package wake

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeout"
	"github.com/weatherwake/weatherwake/store"
)

const (
	choresEvery = 30 * time.Second
	pruneEvery  = time.Hour
	pruneBatch  = 500

	// A worker run from cron every quarter of an hour still counts as alive.
	pulseLasts = 20 * time.Minute
	keepPulse  = 90 * 24 * time.Hour

	checkerPulse   = "pulse/checker"
	delivererPulse = "pulse/deliverer"
)

// chores remembers when an engine last did its housekeeping.
type chores struct {
	mu               sync.Mutex
	doneAt, prunedAt time.Time
}

func (e *Engine) doChores(ctx context.Context) error {
	c := &e.chores
	c.mu.Lock()
	defer c.mu.Unlock()
	now := e.now()
	if recent(c.doneAt, now, choresEvery) {
		return nil
	}
	ctx, cancel := timeout.After(ctx, e.clock, finishWithin)
	defer cancel()
	e.client.Sweep()
	e.outlooks.sweep(now.Add(-cadence.Shortest))
	err := errors.Join(e.beatPulse(ctx, checkerPulse, now), e.store.Sweep(ctx, now))
	if e.cfg.Notifier != nil {
		err = errors.Join(err, e.beatPulse(ctx, delivererPulse, now))
	}
	if err != nil {
		return fmt.Errorf("tidy the store: %w", err)
	}
	c.doneAt = now

	// A long backlog is pruned in turns, so that the pulse goes on beating.
	for !recent(c.prunedAt, now, pruneEvery) && e.clock.Since(now) < startWithin {
		pruned, err := e.store.Prune(ctx, now.Add(-e.cfg.Retention), pruneBatch)
		if err != nil {
			return fmt.Errorf("prune settled wakes: %w", err)
		}
		if pruned < pruneBatch {
			c.prunedAt = now
		}
	}
	return nil
}

// beatPulse may lose its swap to another worker, whose pulse is as good.
func (e *Engine) beatPulse(ctx context.Context, key string, now time.Time) error {
	old, err := e.store.Load(ctx, key, now)
	if err == nil {
		_, err = e.store.Swap(ctx, key, old, formatTime(now), now, now.Add(keepPulse))
	}
	return err
}

// workerWarning returns "" if a worker has ticked lately.
func (e *Engine) workerWarning(ctx context.Context, now time.Time) string {
	last := loadTime(ctx, e.store, checkerPulse, now)
	if recent(last, now, pulseLasts) {
		return ""
	}
	where, when := "this store", "yet"
	if e.cfg.StoreName != "" {
		where = "the store at " + e.cfg.StoreName
	}
	if !last.IsZero() {
		when = "since " + last.Format(time.RFC3339)
	}
	return fmt.Sprintf("No worker has ticked on %s %s. Nothing is checked or sent until one runs on the same store.", where, when)
}

// Health is the state of a whole store, whichever engines work on it.
type Health struct {
	LastTick   time.Time // of any worker; zero if none has run
	Working    bool      // one has ticked in the last 20 minutes
	Delivering bool      // and one of those has somewhere to send events

	Checks, Lookups budget.Usage

	// Outbox is zero unless the store is a [store.Counter].
	Outbox store.Backlog
}

// Health reads the state of the store. It makes no upstream call.
func (e *Engine) Health(ctx context.Context) (h Health, err error) {
	now := e.now()
	if h.Checks, h.Lookups, err = e.client.Usage(ctx); err != nil {
		return Health{}, err
	}
	h.LastTick = loadTime(ctx, e.store, checkerPulse, now)
	h.Working, h.Delivering = recent(h.LastTick, now, pulseLasts), e.delivering(ctx, now)
	if counter, ok := e.store.(store.Counter); ok {
		h.Outbox, err = counter.CountEvents(ctx)
	}
	return h, err
}

func (e *Engine) delivering(ctx context.Context, now time.Time) bool {
	return recent(loadTime(ctx, e.store, delivererPulse, now), now, pulseLasts)
}
