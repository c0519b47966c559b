package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// When calls are short, sites are checked one at a time for each this many calls
// in the day's budget, so that the calls go to the first sites in line.
const callsPerSiteAtOnce = 2000

const gatherFor = 50 * time.Millisecond

// batch is the work on the sites of one claim.
type batch struct {
	*Checker
	lease     record.Lease
	allowance allowance

	// onBacklog asks for another claim beside this one. If it is nil, no site is deferred.
	onBacklog func()

	sites int  // that were claimed
	full  bool // more may be due
}

func (b *batch) run(ctx context.Context) error {
	sites, err := b.claim(ctx)
	if err != nil {
		return err
	}
	switch {
	case b.onBacklog == nil:
	case b.full:
		defer b.Clock.AfterFunc(requeueInterval, b.onBacklog).Stop()
	default:
		b.onBacklog = func() {}
	}

	// Sites that need no forecast are committed first, so that no source can delay them.
	var done, waiting []*site
	kept := b.Fetcher.NewKept()
	for _, s := range sites {
		if b.settleOverdue(ctx, s, kept) || len(s.due) == 0 {
			done = append(done, s)
		} else {
			waiting = append(waiting, s)
		}
	}
	if len(done) > 0 {
		err = b.commit(ctx, done)
	}
	if len(waiting) > 0 {
		err = errors.Join(err, b.checkBySource(ctx, waiting))
	}
	return err
}

// claim leases sites, which count as held until they are committed.
func (b *batch) claim(ctx context.Context) ([]*site, error) {
	b.held.Add(batchWakes)
	defer b.held.Add(-batchWakes)
	claimed, err := b.Store.ClaimSites(ctx, store.SiteClaim{
		Claim: store.Claim{Now: b.lease.Began, Until: b.lease.Until(), Limit: batchSites},
		Wakes: batchWakes, WakesPerSite: 2 * maxCursors, Latest: b.lease.Until().Add(wrongClock),
	})
	if err != nil {
		return nil, fmt.Errorf("claim due wakes: %w", err)
	}
	sites, wakes := make([]*site, len(claimed)), 0
	for i := range claimed {
		sites[i] = newSite(claimed[i], b.Rules, b.lease.Began)
		wakes += len(sites[i].wakes)
		b.held.Add(sites[i].weight())
	}
	b.sites, b.full = len(sites), len(sites) == batchSites || wakes >= batchWakes
	return sites, nil
}

// settleOverdue ends the site's wakes that no forecast could change, and reports
// whether it had any. Its other wakes then stay due, for the next claim.
func (b *batch) settleOverdue(ctx context.Context, s *site, kept *predict.Kept) (settled bool) {
	for _, e := range s.due {
		if w := e.wake; w.Plan.Overdue(&w.State, b.lease.Began) {
			settled = true
			b.isolate(e, func() (*outcome, error) { return b.step(ctx, kept, w, w.Plan.Settle(w.State), nil) })
		}
	}
	return settled
}

// checkBySource checks each source's sites apart from the others', so that a slow
// source holds up only its own.
func (b *batch) checkBySource(ctx context.Context, sites []*site) error {
	b.allowance = b.Demand.allowance(ctx, b.lease.Began)
	if b.allowance.short {
		sortByPriority(sites, b.lease.Began)
	}
	round := b.Fetcher.Client.NewRound(len(sites))
	bySource := map[string][]*site{}
	for _, s := range sites {
		source := s.chooseSource(b.Fetcher)
		s.visit = round.Visit(s.cell(), source, s.holdsCell())
		bySource[source] = append(bySource[source], s)
	}
	var sources errgroup.Group
	for source, sites := range bySource {
		sources.Go(func() error { return b.checkSource(ctx, b.queueFor(source), sites) })
	}
	err := sources.Wait()
	_ = b.lease.Commit(ctx, round.End) // calls that are not given back are only wasted
	return err
}

// checkSource checks sites, some at once, and commits them as they are done.
func (b *batch) checkSource(ctx context.Context, queue *sourceQueue, sites []*site) (failure error) {
	atOnce := cap(queue.slots) + 1 // the extra one watches the length of the queue
	if b.allowance.short {
		atOnce = min(atOnce, 1+b.Fetcher.Client.CallsPerDay()/callsPerSiteAtOnce)
	}
	queue.join(len(sites))
	waiting, done := make(chan *site, len(sites)), make(chan *site, len(sites))
	for _, s := range sites {
		waiting <- s
	}
	close(waiting)
	var workers sync.WaitGroup
	defer workers.Wait()
	for range min(atOnce, len(sites)) {
		workers.Go(func() {
			for s := range waiting {
				b.checkOrDefer(ctx, queue, s)
				done <- s
			}
		})
	}
	for left := len(sites); left > 0; {
		group := b.gather(done, waiting)
		left -= len(group)
		failure = cmp.Or(b.commit(ctx, group), failure)
		if slices.ContainsFunc(group, func(s *site) bool { return s.deferred }) {
			b.onBacklog()
		}
	}
	return failure
}

// gather returns the next sites to commit. While others have yet to start, it waits
// a moment for them, so quick sites share a commit and a slow one holds up no other.
func (b *batch) gather(done, waiting chan *site) []*site {
	group := []*site{<-done}
	patience := b.Clock.NewTimer(gatherFor)
	defer patience.Stop()
	for len(waiting) > 0 || len(done) > 0 {
		select {
		case s := <-done:
			group = append(group, s)
		case <-patience.Chan():
			return group
		}
	}
	return group
}

func (b *batch) checkOrDefer(ctx context.Context, queue *sourceQueue, s *site) {
	leave, comeBack := queue.enter(ctx, b.onBacklog != nil && !s.lastChance(b.lease.Began))
	switch {
	case leave != nil:
		defer leave()
		b.checkSite(ctx, s)
	case !comeBack.IsZero():
		s.deferred = true
		for _, e := range s.due {
			e.putOff(comeBack)
		}
	}
}

// checkSite checks the site's due wakes with one query that serves them all. Those
// that it does not reach stay due.
func (b *batch) checkSite(ctx context.Context, s *site) {
	q := forecast.Query{Visit: s.visit}
	for _, e := range s.due {
		p, state := &e.wake.Plan, &e.wake.State
		q.Scope = q.Union(predict.Scope(p, state, b.lease.Began))
		q.PagedUntil = timeutil.Later(q.PagedUntil, p.DecisiveUntil(state, b.lease.Began))
	}
	kept := b.Fetcher.NewKept()
	for _, e := range s.due {
		if !b.lease.CanStart(ctx) {
			return
		}
		b.isolate(e, func() (*outcome, error) { return b.checkWake(ctx, s, kept, e.wake, q) })
	}
}

// isolate runs one wake's check, and postpones the wake if the check fails or
// panics, so that the other wakes go on.
func (b *batch) isolate(e *entry, check func() (*outcome, error)) {
	defer func() {
		if r := recover(); r != nil {
			e.postpone(fmt.Errorf("checking wake %s panicked: %v", e.row.ID, r), b.lease.Began)
		}
	}()
	began := b.Clock.Now()
	o, err := check()
	if o != nil && err == nil {
		o.report.Lag, o.report.Duration = b.lease.Began.Sub(e.cursor.Due), b.Clock.Since(began)
		err = e.take(o, record.Now(b.Clock))
	}
	if err != nil {
		e.postpone(err, b.lease.Began)
	}
}
