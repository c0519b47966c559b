// Package check does the checks that are due. It claims wakes, groups them by
// site, fetches each site's forecast once, asks package decision what follows,
// and commits the result with its event.
package check

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/observe"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	batchSize = 500

	// While some batches wait for a slow source, another batch takes what falls
	// due, unless the batches already hold this many wakes between them.
	maxClaimed = 6 * batchSize
)

// Checker checks wakes. It is safe for concurrent use.
type Checker struct {
	Store    store.Store
	Clock    clockwork.Clock
	Log      *slog.Logger
	Rules    *predict.Rules
	Fetcher  *predict.Fetcher
	Anchors  *Anchors
	Stations *observe.Tracker
	Demand   *Estimator
	Pulse    *lease.Pulse

	// OnCheck, if set, is told of each check once the check is committed.
	OnCheck func(context.Context, spec.CheckReport)

	mu        sync.Mutex
	claimed   int // wakes that are claimed, or being claimed
	queues    map[string]*sourceQueue
	refusedAt time.Time // when the budget last refused a check; zero if not lately
}

// Busy reports whether the checker holds as many wakes as it should.
func (c *Checker) Busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.claimed >= maxClaimed
}

// release counts rows of a claim as no longer held.
func (c *Checker) release(cl *claim, rows int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.claimed, cl.held = c.claimed-rows, cl.held-rows
}

// CheckDue checks wakes until none is due. With onBacklog set, it defers the sites
// that a slow source cannot reach soon, and calls onBacklog whenever a full claim
// is slow or has had some deferred: more wakes may be due, and another call can
// take them.
func (c *Checker) CheckDue(ctx context.Context, onBacklog func()) error {
	return lease.Drain(ctx, c.Clock, batchSize, func(work context.Context, l lease.Lease) (int, error) {
		claimed, err := c.claimAndCheck(work, &claim{Lease: l, onBacklog: onBacklog})
		if ctx.Err() == nil {
			noting, cancel := timeutil.WithTimeout(ctx, c.Clock, lease.StartWithin)
			defer cancel()
			c.Pulse.Note(noting, claimed, err, record.Now(c.Clock))
		}
		return claimed, err
	})
}

func (c *Checker) claimAndCheck(ctx context.Context, cl *claim) (claimed int, err error) {
	c.release(cl, -batchSize)
	defer func() { c.release(cl, cl.held) }()
	rows, err := c.Store.ClaimWakes(ctx, store.Claim{Now: cl.Began, Until: cl.Until(), Limit: batchSize})
	if err != nil {
		return 0, fmt.Errorf("claim due wakes: %w", err)
	}
	if c.release(cl, batchSize-len(rows)); len(rows) < batchSize && cl.onBacklog != nil {
		cl.onBacklog = func() {} // this claim took all that was due
	} else if cl.onBacklog != nil {
		defer c.Clock.AfterFunc(requeueInterval, cl.onBacklog).Stop()
	}

	// Wakes that need no forecast are committed first, so that no source can delay them.
	settled, due := c.settleOverdue(ctx, rows, cl.Lease)
	if len(settled) > 0 {
		err = cl.Commit(ctx, func(ctx context.Context) error { return c.commit(ctx, settled) })
		c.release(cl, len(settled))
	}
	if len(due) > 0 {
		err = errors.Join(err, c.checkBySource(ctx, cl, due))
	}
	return len(rows), err
}

// settleOverdue deals with the rows that are overdue or unreadable, and returns
// the other wakes, which need a forecast.
func (c *Checker) settleOverdue(ctx context.Context, rows []store.Wake, l lease.Lease) (settled []update, due []*record.Wake) {
	kept := c.Fetcher.NewKept()
	for _, row := range rows {
		switch w, err := record.Decode(row, c.Rules); {
		case err != nil:
			settled = append(settled, postpone(row, err, l.Began))
		case w.Plan.Overdue(&w.State, l.Began):
			settled = append(settled, isolate(row, l.Began, func() (update, error) {
				return c.updateFor(ctx, kept, w, w.Plan.Settle(w.State), nil, l)
			}))
		default:
			due = append(due, w)
		}
	}
	return settled, due
}

// fetch gets the input for a wake's decision. The query covers what all the
// wakes on the site need. After a failure, the forecast is partial or nil.
func (c *Checker) fetch(ctx context.Context, cl *claim, w *record.Wake, q forecast.Query) (*predict.Forecast, decision.Input) {
	paced, share := cl.allowance.For(w.Plan.Owner)
	if q.LastSource, q.Share = w.State.LastForecast.Source, share; paced {
		q.Pace = budget.ByWorth(w.Plan.Priority(&w.State, cl.Began).Worth)
	}
	f, calls, err := c.Fetcher.Fetch(ctx, &w.Plan, &w.State, q)
	if err == nil {
		now := record.Now(c.Clock)
		in := f.Input(calls, c.Anchors.of(ctx, f.Fetched, now))
		if paced && w.Plan.Unmodelled == nil {
			in.ComingChances = f.ChancesWithin(&w.Plan, w.Plan.OutlookSearch(now))
		}
		return f, in
	}
	in := decision.Input{Calls: calls}
	if f != nil {
		in = f.Input(calls, time.Time{})
	}
	in.Failure = failureOf(err, w.Plan.Site)
	return f, in
}

func failureOf(err error, site forecast.Site) *decision.Failure {
	cause, ok := errors.AsType[*forecast.Error](err)
	if !ok {
		cause = forecast.Errorf(forecast.Transient, "%w", err)
	}
	spent, ok := errors.AsType[*budget.ExhaustedError](cause)
	return &decision.Failure{
		Kind: decision.FailureKind(cause.Kind.String()), Message: cause.Error(), RetryAt: cause.RetryAt,
		Paced: ok && spent.Paced, Outage: cause.Outage, SiteKey: site.Cell().String(),
	}
}
