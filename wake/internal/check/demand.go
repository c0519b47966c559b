package check

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	// sampleSize is how many of the newest wakes in each live state are read.
	sampleSize = 2000

	// An estimate spares each registration and batch from reading the wakes. It is
	// trusted for this long.
	estimateLasts = time.Minute
)

// Estimator keeps a recent estimate. It is safe for concurrent use, and holds no
// lock while it reads the store.
type Estimator struct {
	Store   store.Store
	Fetcher *predict.Fetcher
	Rules   record.RuleParser

	// MaxCallsPerOwner, if set, returns an owner's cap, or 0 for none.
	MaxCallsPerOwner func(owner string) int

	mu      sync.Mutex
	load    load
	madeAt  time.Time
	reading chan struct{} // closed when the read in progress ends; nil if there is none

	lastUsage budget.Usage
	usageAt   time.Time
	rush      atomic.Pointer[rush]
}

// Demand is the state of the live wakes, as far as they were sampled.
type Demand struct {
	CallsWanted int           // in the next day
	Unchecked   time.Duration // the longest that any has been due without getting a forecast
}

// Summary returns a recent summary.
func (e *Estimator) Summary(ctx context.Context, now time.Time) (Demand, error) {
	if err := e.refresh(ctx, e.Store, now, true); err != nil {
		return Demand{}, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return Demand{CallsWanted: e.load.wanted, Unchecked: e.load.unchecked}, nil
}

// Add counts a new wake, and warns if the budget cannot serve it. It reads through
// db, and waits for no other reader.
func (e *Estimator) Add(ctx context.Context, db store.Store, w *record.Wake, now time.Time) (warnings []string) {
	_ = e.refresh(ctx, db, now, false) // the wake is stored, and a warning is not worth failing for
	site, calls := e.callsFor(w, now)
	limit, perDay := e.capOf(w.Row.Owner), e.Fetcher.Client.CallsPerDay()

	e.mu.Lock()
	defer e.mu.Unlock()
	e.load.add(w.Row.Owner, site, calls)
	own := e.load.owners[w.Row.Owner]
	if e.load.wanted > perDay && len(e.load.owners) > 1 {
		if share := e.load.fairShare(perDay); limit == 0 || share < limit {
			limit = share
		}
	}
	const outcome = "Checks that are unlikely to find a window will be skipped, so it may fire late or miss one."
	switch {
	case limit > 0 && own.wanted > limit:
		return []string{fmt.Sprintf("This wake does not fit the budget: its owner's %d live sites want about %d calls a day, "+
			"and the owner's share is %d. %s", own.sites, own.wanted, limit, outcome)}
	case limit == 0 && e.load.wanted > perDay:
		return []string{fmt.Sprintf("This wake does not fit the budget: %d live sites want about %d calls a day, "+
			"and the budget is %d. %s The operator can raise the daily budget for checks.",
			len(e.load.bySite), e.load.wanted, perDay, outcome)}
	}
	return nil
}

func (e *Estimator) capOf(owner string) int {
	if owner == "" || e.MaxCallsPerOwner == nil {
		return 0
	}
	return max(0, e.MaxCallsPerOwner(owner))
}

// refresh makes a new estimate if the last is old. If another caller is making
// one, refresh waits for it, or else leaves the old one in use.
func (e *Estimator) refresh(ctx context.Context, db store.Store, now time.Time, wait bool) error {
	e.mu.Lock()
	fresh, other := timeutil.Recent(e.madeAt, now, estimateLasts), e.reading
	if !fresh && other == nil {
		e.reading = make(chan struct{})
	}
	e.mu.Unlock()
	if fresh || other != nil && !wait {
		return nil
	}
	if other != nil {
		select {
		case <-other:
			return e.refresh(ctx, db, now, wait)
		case <-ctx.Done():
			return ctx.Err()
		}
	}

	var sampled *load
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if sampled != nil {
			e.load, e.madeAt = *sampled, now
		}
		close(e.reading)
		e.reading = nil
	}()
	sampled, err := e.sample(ctx, db, now)
	return err
}

func (e *Estimator) sample(ctx context.Context, db store.Store, now time.Time) (*load, error) {
	l := new(load)
	for _, status := range []spec.Status{spec.Pending, spec.Watching} {
		rows, err := db.Find(ctx, store.Query{State: string(status), Limit: sampleSize})
		if err != nil {
			return nil, fmt.Errorf("read the live wakes: %w", err)
		}
		l.partial = l.partial || len(rows) == sampleSize
		for _, row := range rows {
			if w, err := record.Decode(row, e.Rules); err == nil {
				site, calls := e.callsFor(w, now)
				l.add(row.Owner, site, calls)
				l.unchecked = max(l.unchecked, now.Sub(w.Plan.UncheckedSince(&w.State)))
			}
		}
	}
	return l, nil
}
