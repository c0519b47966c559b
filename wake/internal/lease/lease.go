// Package lease runs work on claimed rows within the time that their claim lasts.
package lease

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// A claim lasts for Duration. Work on a claimed row starts within StartWithin,
// or else the row is given back. Work is cut off after FinishWithin, which
// leaves time to commit.
const (
	Duration     = 100 * time.Second
	StartWithin  = 15 * time.Second
	FinishWithin = 75 * time.Second

	commitWithin = 20 * time.Second
	stopWithin   = 5 * time.Second // for a commit once the engine is told to stop
)

// ErrLapsed is the failure to commit in time.
var ErrLapsed = errors.New("the lease ran out before the work was committed; it will be done again")

// Lease is the time that a worker has with the rows of one claim.
type Lease struct {
	Began time.Time
	clock clockwork.Clock
}

// New returns a lease that begins now.
func New(clock clockwork.Clock) Lease { return Lease{record.Now(clock), clock} }

// Lapsed reports whether the lease has ended.
func (l Lease) Lapsed() bool { return l.clock.Since(l.Began) > Duration }

// Until returns the end of the lease.
func (l Lease) Until() time.Time { return l.Began.Add(Duration) }

// CanStart reports whether new work may still be started.
func (l Lease) CanStart(ctx context.Context) bool {
	return ctx.Err() == nil && l.clock.Since(l.Began) < StartWithin
}

// Commit runs write even if ctx has ended, but not once the lease has ended.
func (l Lease) Commit(ctx context.Context, write func(context.Context) error) error {
	if l.Lapsed() {
		return ErrLapsed
	}
	limit := commitWithin
	if errors.Is(ctx.Err(), context.Canceled) {
		limit = stopWithin
	}
	ctx, cancel := timeutil.WithTimeout(context.WithoutCancel(ctx), l.clock, limit)
	defer cancel()
	return write(ctx)
}

// Drain calls work, each time under a new lease, until work claims nothing. If
// the first call claims a full batch, two calls then run at once, so that one
// can work while the other waits for the store.
func Drain(ctx context.Context, clock clockwork.Clock, batchSize int, work func(context.Context, Lease) (claimed int, err error)) error {
	batch := func(ctx context.Context) (int, error) {
		// The time limit includes the claim itself, as a connection may go silent.
		ctx, cancel := timeutil.WithTimeout(ctx, clock, FinishWithin)
		defer cancel()
		return work(ctx, New(clock))
	}
	loop := func() error {
		for ctx.Err() == nil {
			if claimed, err := batch(ctx); err != nil || claimed == 0 {
				return err
			}
		}
		return ctx.Err()
	}
	claimed, err := batch(ctx)
	if err != nil || claimed == 0 {
		return err
	}
	var g errgroup.Group
	if claimed == batchSize {
		g.Go(loop)
	}
	g.Go(loop)
	return g.Wait()
}

// RunJobs does the jobs, some at once, and commits their results as they come.
// Results that come during a commit go together in the next commit, so a slow job
// holds up no other job, and quick jobs share the cost of a commit.
func RunJobs[Job, Result any](ctx context.Context, l Lease, atOnce int, jobs []Job, do func(context.Context, Job) []Result, commit func(context.Context, []Result) error) error {
	queue, done := make(chan Job, len(jobs)), make(chan []Result, len(jobs))
	for _, job := range jobs {
		queue <- job
	}
	close(queue)
	var workers sync.WaitGroup
	defer workers.Wait()
	for range min(atOnce, len(jobs)) {
		workers.Go(func() {
			for job := range queue {
				done <- do(ctx, job)
			}
		})
	}

	var failure error
	for left := len(jobs); left > 0; {
		var results []Result
		for n := max(1, len(done)); n > 0; n, left = n-1, left-1 {
			results = append(results, <-done...)
		}
		if err := l.Commit(ctx, func(ctx context.Context) error { return commit(ctx, results) }); err != nil {
			failure = err
		}
	}
	return failure
}
