package deliver

import (
	"context"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// dispatcher is one call of DeliverDue or Run. It has one claim, one commit and
// many sends under way at once, so that none waits for another. Only the
// goroutine in run touches its fields.
type dispatcher struct {
	*Deliverer
	queue   *queue
	updates []update   // waiting for the next commit
	unknown store.Skip // targets that this engine lacks
	cutoff  time.Time  // events that are due by then are claimed

	// backlogs is what a claim passed over when it took all the rest, or nil if
	// other events may be due by now. While all of these are busy, another claim
	// would walk through their events for nothing.
	backlogs *store.Skip

	mayBeDue             bool // a claim might find an event
	claiming, committing bool

	claimed   chan claimResult
	sent      chan update
	committed chan commitResult
}

type claimResult struct {
	jobs []job
	skip *store.Skip
	full bool // more may be due
	err  error
}

type commitResult struct {
	updates []update
	err     error
}

func (d *Deliverer) newDispatcher() *dispatcher {
	return &dispatcher{
		Deliverer: d, queue: newQueue(), cutoff: record.Now(d.Clock), mayBeDue: true,
		claimed: make(chan claimResult), sent: make(chan update, sendsPerTarget), committed: make(chan commitResult),
	}
}

// run works until ctx ends or, if poll is nil, until nothing is due. It hands
// the store's errors to fail. It returns once all that it started has ended.
func (d *dispatcher) run(ctx context.Context, poll <-chan struct{}, fail func(error)) {
	sendCtx, release := d.withGrace(ctx)
	defer release()
	for stop := ctx.Done(); ; {
		d.startSends(ctx, sendCtx)
		d.startCommit(ctx)
		d.startClaim(ctx)
		if !d.claiming && !d.committing && d.queue.empty() && (poll == nil || ctx.Err() != nil) {
			return
		}
		var err error
		select {
		case <-poll:
			d.cutoff, d.mayBeDue, d.backlogs = record.Now(d.Clock), true, nil
		case result := <-d.claimed:
			err = d.afterClaim(result)
		case u := <-d.sent:
			d.afterSend(u)
		case result := <-d.committed:
			err = d.afterCommit(result)
		case <-stop:
			stop = nil
		}
		if err != nil {
			d.mayBeDue = false
			fail(err)
		}
	}
}

func (d *dispatcher) startSends(ctx, sendCtx context.Context) {
	for _, j := range d.queue.remove(func(j job) bool { return !j.lease.CanStart(ctx) }) {
		d.updates = append(d.updates, update{job: j})
	}
	for j, ok := d.queue.next(); ok; j, ok = d.queue.next() {
		go func() { d.sent <- d.attempt(sendCtx, j) }()
	}
}

func (d *dispatcher) afterSend(u update) {
	d.queue.done(u.job)
	d.updates = append(d.updates, u)
	switch key := u.route(); {
	case !u.elsewhere:
	case d.Targets.lacksForAll(key.Target):
		d.unknown.Targets = appendNew(d.unknown.Targets, key.Target)
	default:
		d.unknown.Routes = appendNew(d.unknown.Routes, key)
	}
}

// startCommit commits all the results that came during the last commit.
func (d *dispatcher) startCommit(ctx context.Context) {
	if d.committing || len(d.updates) == 0 {
		return
	}
	updates := d.updates
	d.updates, d.committing = nil, true
	go func() { d.committed <- commitResult{updates, d.commit(ctx, updates)} }()
}

func (d *dispatcher) afterCommit(result commitResult) error {
	d.committing = false
	// A route may have a backlog, or a wake's next event that was held back.
	for _, u := range result.updates {
		d.mayBeDue = d.mayBeDue || !d.queue.busy(u.route())
		if d.backlogs != nil && !skips(*d.backlogs, u.route()) {
			d.backlogs = nil
		}
	}
	return result.err
}

func (d *dispatcher) startClaim(ctx context.Context) {
	// While commits fall behind, more sends would only be more to repeat after a crash.
	if d.claiming || !d.mayBeDue || ctx.Err() != nil || len(d.updates) >= batchSize {
		return
	}
	d.mayBeDue = false
	limit, skip := d.queue.room()
	if limit == 0 {
		return
	}
	skip.Targets, skip.Routes = append(skip.Targets, d.unknown.Targets...), append(skip.Routes, d.unknown.Routes...)
	if d.backlogs == nil {
		d.backlogs = &skip // unless the claim turns out full
	} else if skipsAll(skip, *d.backlogs) {
		return
	}
	d.claiming = true
	go func(cutoff time.Time) {
		jobs, err := d.claim(ctx, cutoff, limit, skip)
		d.claimed <- claimResult{jobs, &skip, len(jobs) == limit, err}
	}(d.cutoff)
}

func (d *dispatcher) afterClaim(result claimResult) error {
	d.claiming, d.mayBeDue = false, d.mayBeDue || result.full
	if d.backlogs == result.skip && (result.full || result.err != nil) {
		d.backlogs = nil
	}
	for _, j := range result.jobs {
		d.queue.add(j)
	}
	return result.err
}

func skips(s store.Skip, r store.Route) bool {
	return slices.Contains(s.Targets, r.Target) || slices.Contains(s.Routes, r)
}

// skipsAll reports whether s passes over every event that other does.
func skipsAll(s, other store.Skip) bool {
	return !slices.ContainsFunc(other.Targets, func(target string) bool { return !slices.Contains(s.Targets, target) }) &&
		!slices.ContainsFunc(other.Routes, func(r store.Route) bool { return !skips(s, r) })
}

// withGrace returns a context for sends, which ends StopGrace after ctx does.
func (d *Deliverer) withGrace(ctx context.Context) (_ context.Context, release func()) {
	if d.StopGrace == 0 {
		return ctx, func() {}
	}
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer cancel()
		select {
		case <-graced.Done():
			return
		case <-ctx.Done():
		}
		timer := d.Clock.NewTimer(d.StopGrace)
		defer timer.Stop()
		select {
		case <-graced.Done():
		case <-timer.Chan():
		}
	}()
	return graced, func() { cancel(); <-done }
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
