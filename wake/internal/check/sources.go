package check

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// When calls are short, sites are checked one at a time for each this many calls
// in the day's budget, so that the calls go to the first sites in line.
const callsPerSiteAtOnce = 2000

// claim is the work on the rows of one claim.
type claim struct {
	lease.Lease
	allowance Allowance
	held      int // rows that are not yet committed; guarded by the checker's mutex

	// onBacklog asks for another claim beside this one. If it is nil, no site is deferred.
	onBacklog func()
}

// checkBySource checks each source's sites apart from the others', so that a slow
// source holds up only its own.
func (c *Checker) checkBySource(ctx context.Context, cl *claim, due []*record.Wake) error {
	if cl.allowance = c.Demand.Allowance(ctx, cl.Began); cl.allowance.Short {
		sortByPriority(due, cl.Began)
	}
	var sources errgroup.Group
	for source, batches := range c.groupBySource(due, cl.Began) {
		sources.Go(func() error { return c.checkSource(ctx, cl, c.queueFor(source), batches) })
	}
	return sources.Wait()
}

func (c *Checker) checkSource(ctx context.Context, cl *claim, queue *sourceQueue, batches []*siteBatch) error {
	atOnce := cap(queue.slots) + 1 // the extra one watches the length of the queue
	if cl.allowance.Short {
		atOnce = min(atOnce, 1+c.Fetcher.Client.CallsPerDay()/callsPerSiteAtOnce)
	}
	queue.join(len(batches))
	do := func(ctx context.Context, b *siteBatch) []update {
		leave, comeBack := queue.enter(ctx, cl.onBacklog != nil && !b.lastChance(cl.Began))
		if leave == nil {
			return b.giveBack(comeBack)
		}
		defer leave()
		return c.checkSite(ctx, cl, b)
	}
	return lease.RunJobs(ctx, cl.Lease, atOnce, batches, do, func(ctx context.Context, updates []update) error {
		err := c.commit(ctx, updates)
		c.release(cl, len(updates))
		if slices.ContainsFunc(updates, func(u update) bool { return u.deferred }) {
			cl.onBacklog()
		}
		return err
	})
}

func (c *Checker) checkSite(ctx context.Context, cl *claim, b *siteBatch) []update {
	updates := make([]update, len(b.wakes))
	kept := c.Fetcher.NewKept()
	for i, w := range b.wakes {
		updates[i] = giveBack(w.Row)
		if !cl.CanStart(ctx) {
			continue
		}
		began := c.Clock.Now()
		checked := isolate(w.Row, cl.Began, func() (update, error) {
			f, in := c.fetch(ctx, cl, w, b.query)
			result := w.Plan.Decide(w.State, in, record.Now(c.Clock))
			if in.Failure == nil {
				c.Stations.Note(&w.Plan, f.Fetched, result)
			}
			u, err := c.updateFor(ctx, kept, w, result, f, cl.Lease)
			if in.Failure != nil {
				u.report.Error = result.State.Error
				u.oldError = w.State.Error != nil && w.State.Error.Kind == string(in.Failure.Kind) || in.Failure.Outage && in.Calls == 0
			}
			return u, err
		})
		checked.report.Duration = c.Clock.Since(began)
		// A fetch that failed because the worker is stopping is not the source's fault.
		if checked.report.Error == nil || !errors.Is(ctx.Err(), context.Canceled) {
			updates[i] = checked
		}
	}
	return updates
}
