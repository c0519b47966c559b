package wake

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/internal/timeout"
)

// A claim is held for the lease. Work on it starts within startWithin or is
// given back, and is cut off in time to commit.
const (
	lease        = 100 * time.Second
	startWithin  = 15 * time.Second
	finishWithin = 75 * time.Second
	commitWithin = 20 * time.Second
	stopWithin   = 5 * time.Second // for a commit once the engine is told to stop
)

// drain calls work until it claims nothing. Under a backlog two run at once,
// so that one can work while the other waits for the store.
func (e *Engine) drain(ctx context.Context, size int, work func(context.Context, shift) (claimed int, err error)) error {
	batch := func(ctx context.Context) (int, error) {
		// The limit takes in the claim, as a connection may go silent.
		ctx, cancel := timeout.After(ctx, e.clock, finishWithin)
		defer cancel()
		return work(ctx, shift{e.clock, e.now()})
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
	if claimed == size {
		g.Go(loop)
	}
	g.Go(loop)
	return g.Wait()
}

// shift is the time that an engine has with the records of one claim.
type shift struct {
	clock clockwork.Clock
	began time.Time
}

// open reports whether new work may still be started.
func (s shift) open(ctx context.Context) bool {
	return ctx.Err() == nil && s.clock.Since(s.began) < startWithin
}

var errLeaseLapsed = errors.New("the lease ran out before the work was committed; it will be done again")

// share does the jobs, some at once, and commits their results as they come.
// Results that come during a commit go together in the next, so a slow job
// holds up no other, and quick ones share the cost of a commit.
func share[Job, Result any](ctx context.Context, s shift, atOnce int, jobs []Job, do func(context.Context, Job) []Result, commit func(context.Context, []Result) error) error {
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
		if err := s.commit(ctx, func(ctx context.Context) error { return commit(ctx, results) }); err != nil {
			failure = err
		}
	}
	return failure
}

// commit lets write run even if ctx has ended, but not once the lease has.
func (s shift) commit(ctx context.Context, write func(context.Context) error) error {
	if s.clock.Since(s.began) > lease {
		return errLeaseLapsed
	}
	limit := commitWithin
	if errors.Is(ctx.Err(), context.Canceled) {
		limit = stopWithin
	}
	ctx, cancel := timeout.After(context.WithoutCancel(ctx), s.clock, limit)
	defer cancel()
	return write(ctx)
}
