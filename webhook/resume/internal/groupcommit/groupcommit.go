// Package groupcommit lets jobs that arrive together share one commit, which
// is where a durable queue spends its time.
package groupcommit

import (
	"context"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

const (
	maxGroup      = 256
	commitTimeout = 10 * time.Second
)

// Insert stores jobs in one transaction, and tells for each whether it was new.
type Insert func(ctx context.Context, jobs []resume.Job) (added []bool, err error)

// Adder gathers the jobs that arrive during one commit into the next. A lone
// job waits for nothing. There is no background goroutine: one of the callers
// commits for the rest.
type Adder struct {
	insert Insert
	turn   chan struct{} // holds a token while someone commits

	mu   sync.Mutex
	next *group
}

type group struct {
	jobs    []resume.Job
	results []error
	done    chan struct{}
}

// New returns an adder that commits through insert.
func New(insert Insert) *Adder {
	return &Adder{insert: insert, turn: make(chan struct{}, 1)}
}

// Add returns once job is committed, or known to be a [webhook.ErrDuplicate].
// After any other error the job may or may not be stored.
func (a *Adder) Add(ctx context.Context, job resume.Job) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	g, i := a.join(job)
	select {
	case <-g.done:
	case a.turn <- struct{}{}:
		a.commit(ctx, g)
	case <-ctx.Done():
		return ctx.Err()
	}
	return g.results[i]
}

func (a *Adder) join(job resume.Job) (*group, int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.next == nil || len(a.next.jobs) == maxGroup {
		a.next = &group{done: make(chan struct{})}
	}
	a.next.jobs = append(a.next.jobs, job)
	return a.next, len(a.next.jobs) - 1
}

func (a *Adder) commit(ctx context.Context, g *group) {
	defer func() { <-a.turn }()
	if g.results != nil {
		return // another member had the turn first
	}
	a.mu.Lock()
	if a.next == g {
		a.next = nil
	}
	a.mu.Unlock()

	// One caller's leaving must not fail the others.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	g.results = a.store(ctx, g.jobs)
	close(g.done)
}

func (a *Adder) store(ctx context.Context, jobs []resume.Job) []error {
	added, err := a.insert(ctx, jobs)
	results := make([]error, len(jobs))
	for i := range jobs {
		switch {
		case err != nil && len(jobs) > 1: // nor must one job that the database refuses
			results[i] = a.store(ctx, jobs[i:i+1])[0]
		case err != nil:
			results[i] = err
		case !added[i]:
			results[i] = webhook.ErrDuplicate
		}
	}
	return results
}
