// Package check does the checks that are due. It claims wakes, groups them by
// site, fetches each site's forecast once, asks package decision what follows,
// and commits the result with its event.
package check

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/prepared"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

const (
	batchSize   = 500
	sitesAtOnce = 16

	// While some batches wait for a slow source, another batch takes what falls
	// due, unless the batches already hold this many wakes between them.
	maxClaimed = 3 * batchSize
)

// Checker checks wakes. It is safe for concurrent use.
type Checker struct {
	Store     store.Store
	Clock     clockwork.Clock
	Log       *slog.Logger
	Rules     *prepared.Rules
	Fetcher   *prepared.Fetcher
	Explainer *explain.Explainer
	Anchors   *Anchors

	// Overloaded reports whether the wakes want more calls than the budget has.
	Overloaded func(ctx context.Context, now time.Time) bool

	// OnCheck, if set, is told of each check once the check is committed.
	OnCheck func(Report)

	claimed atomic.Int64 // wakes that are claimed, or being claimed
}

// Busy reports whether the checker holds as many wakes as it should.
func (c *Checker) Busy() bool { return c.claimed.Load() >= maxClaimed }

// CheckDue checks wakes until none is due.
func (c *Checker) CheckDue(ctx context.Context) error {
	return lease.Drain(ctx, c.Clock, batchSize, func(ctx context.Context, l lease.Lease) (int, error) {
		c.claimed.Add(batchSize)
		rows, err := c.Store.ClaimWakes(ctx, store.Claim{Now: l.Began, Until: l.Until(), Limit: batchSize})
		c.claimed.Add(int64(len(rows) - batchSize))
		defer c.claimed.Add(-int64(len(rows)))
		if err != nil {
			return 0, fmt.Errorf("claim due wakes: %w", err)
		}
		return len(rows), c.checkClaimed(ctx, rows, l)
	})
}

func (c *Checker) checkClaimed(ctx context.Context, rows []store.Wake, l lease.Lease) (err error) {
	// Wakes that need no forecast are committed first, so that no source can delay them.
	settled, due := c.settleOverdue(ctx, rows, l)
	if len(settled) > 0 {
		err = l.Commit(ctx, func(ctx context.Context) error { return c.commit(ctx, settled) })
	}
	if len(due) == 0 {
		return err
	}

	batches, atOnce := groupBySite(due, l.Began), sitesAtOnce
	if c.Overloaded(ctx, l.Began) {
		sortByPriority(batches, l.Began)
		atOnce = 1 // so that the few calls there are go to the first sites in line
	}
	do := func(ctx context.Context, b *siteBatch) []update { return c.checkSite(ctx, b, l) }
	return errors.Join(err, lease.RunJobs(ctx, l, atOnce, batches, do, c.commit))
}

// settleOverdue deals with the rows that are overdue or unreadable, and returns
// the other wakes, which need a forecast.
func (c *Checker) settleOverdue(ctx context.Context, rows []store.Wake, l lease.Lease) (settled []update, due []*record.Wake) {
	explainer := c.Explainer.NewBatch()
	for _, row := range rows {
		switch w, err := record.Decode(row, c.Rules); {
		case err != nil:
			settled = append(settled, postpone(row, err, l.Began))
		case w.Plan.Overdue(&w.State, l.Began):
			settled = append(settled, isolate(row, l.Began, func() (update, error) {
				return c.updateFor(ctx, explainer, w, w.Plan.Settle(w.State), nil, l)
			}))
		default:
			due = append(due, w)
		}
	}
	return settled, due
}

func (c *Checker) checkSite(ctx context.Context, b *siteBatch, l lease.Lease) []update {
	updates := make([]update, len(b.wakes))
	explainer := c.Explainer.NewBatch()
	for i, w := range b.wakes {
		updates[i] = giveBack(w.Row)
		if !l.CanStart(ctx) {
			continue
		}
		checked := isolate(w.Row, l.Began, func() (update, error) {
			f, in := c.fetch(ctx, w, b.query)
			result := w.Plan.Decide(w.State, in, record.Now(c.Clock))
			u, err := c.updateFor(ctx, explainer, w, result, f, l)
			if in.Failure != nil {
				u.report.Error = result.State.Error
			}
			return u, err
		})
		// A fetch that failed because the worker is stopping is not the source's fault.
		if checked.report.Error == nil || !errors.Is(ctx.Err(), context.Canceled) {
			updates[i] = checked
		}
	}
	return updates
}

// fetch gets the input for a wake's decision. The query covers what all the
// wakes on the site need. After a failure, the forecast is partial or nil.
func (c *Checker) fetch(ctx context.Context, w *record.Wake, q forecast.Query) (*prepared.Forecast, decision.Input) {
	f, calls, err := c.Fetcher.Fetch(ctx, &w.Plan, &w.State, q)
	if err == nil {
		return f, f.Input(calls, c.Anchors.of(ctx, f.Fetched, record.Now(c.Clock)))
	}
	in := decision.Input{Calls: calls}
	if f != nil {
		in = f.Input(calls, time.Time{})
	}
	in.Failure = failureOf(err, forecast.Site(w.Plan.Site))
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
		Paced: ok && spent.Paced, SiteKey: site.Cell().String(),
	}
}
