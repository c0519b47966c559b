package resume

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

const (
	pollEvery    = time.Second
	pruneEvery   = time.Hour
	pageSize     = 1000
	grace        = 5 * time.Second
	storeTimeout = 10 * time.Second
	leaseMargin  = 3 * storeTimeout // covers the claim, the listing and the update
)

var errNoResumer = errors.New("resume: Config.Resumer is required to run jobs")

// Run works on jobs as they fall due, and prunes every hour, until ctx ends.
// It logs the queue's errors and carries on.
//
// When ctx ends, attempts under way have 5 seconds to finish. Any still going
// are then cancelled, to be tried again, and Run returns nil.
func (w *Worker) Run(ctx context.Context) error {
	if w.cfg.Resumer == nil {
		return errNoResumer
	}
	c := w.newCrew(ctx)
	defer c.disband(ctx)
	poll := w.cfg.Clock.NewTicker(pollEvery)
	defer poll.Stop()

	report := func(err error) {
		if err != nil && ctx.Err() == nil {
			w.cfg.Logger.ErrorContext(ctx, "resume queue failed", "error", err)
		}
	}
	var pruneAt time.Time
	for ctx.Err() == nil {
		report(c.fill(ctx))
		if now := w.cfg.Clock.Now(); !now.Before(pruneAt) {
			pruneAt = now.Add(pruneEvery)
			report(w.prune(ctx))
		}
		select {
		case err := <-c.done:
			c.busy--
			report(err)
		case <-w.added:
		case <-poll.Chan():
		case <-ctx.Done():
		}
	}
	return nil
}

// Tick runs jobs until none is due, then prunes: it is [Worker.Run] for a host
// with its own scheduler. It returns the queue's errors. A resumer's errors
// are recorded in their jobs.
func (w *Worker) Tick(ctx context.Context) error {
	if w.cfg.Resumer == nil {
		return errNoResumer
	}
	c := w.newCrew(ctx)
	defer c.disband(ctx)
	for {
		if err := c.fill(ctx); err != nil {
			return err
		}
		if c.busy == 0 {
			return w.prune(ctx)
		}
		select {
		case err := <-c.done:
			c.busy--
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *Worker) prune(ctx context.Context) error {
	before := w.cfg.Clock.Now().Add(-w.cfg.Retention)
	for {
		n, err := w.cfg.Queue.Prune(ctx, before, pageSize)
		if err != nil {
			return fmt.Errorf("prune jobs: %w", err)
		}
		if n < pageSize {
			return nil
		}
	}
}

// crew is the goroutines of one Run or Tick, one for each claimed job.
type crew struct {
	worker *Worker
	start  func(Job)
	cancel context.CancelFunc
	done   chan error
	busy   int
}

func (w *Worker) newCrew(ctx context.Context) *crew {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan error, w.cfg.Concurrency)
	start := func(job Job) { go func() { done <- w.work(ctx, job) }() }
	return &crew{worker: w, start: start, cancel: cancel, done: done}
}

// fill claims only what can start at once, so that no lease runs out in line.
func (c *crew) fill(ctx context.Context) error {
	cfg := &c.worker.cfg
	if c.busy == cfg.Concurrency {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	now := cfg.Clock.Now()
	jobs, err := cfg.Queue.Claim(ctx, now, now.Add(cfg.Timeout+leaseMargin), cfg.Concurrency-c.busy)
	if err != nil {
		return fmt.Errorf("claim jobs: %w", err)
	}
	for _, job := range jobs {
		c.busy++
		c.start(job)
	}
	return nil
}

// disband waits for the attempts under way, for the grace time at most once
// ctx has ended.
func (c *crew) disband(ctx context.Context) {
	defer c.cancel()
	cfg := &c.worker.cfg
	for ended := ctx.Done(); c.busy > 0; {
		select {
		case <-ended:
			ended = nil
			defer cfg.Clock.AfterFunc(grace, c.cancel).Stop()
		case err := <-c.done:
			c.busy--
			if err != nil {
				cfg.Logger.ErrorContext(ctx, "resume queue failed", "error", err)
			}
		}
	}
}

// work takes one claimed job as far as it can go, and records the result. If
// that fails, the lease runs out and the job is claimed again.
func (w *Worker) work(ctx context.Context, job Job) error {
	listCtx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	wake, err := w.cfg.Queue.List(listCtx, Query{WakeID: job.WakeID})
	if err != nil {
		return fmt.Errorf("list the jobs of wake %q: %w", job.WakeID, err)
	}

	p := placeOf(job, wake)
	job, withheld := withhold(job, p, w.cfg.Clock.Now())
	if !withheld {
		state, err := w.attempt(ctx, job, p.earlier)
		job = settle(job, state, err, w.cfg.Clock.Now(), w.cfg.MaxAttempts)
	}

	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	if err := w.cfg.Queue.Update(ctx, job); err != nil {
		return fmt.Errorf("record job %s as %s: %w", job.Key, job.State, err)
	}
	level := slog.LevelInfo
	if job.State == Failed {
		level = slog.LevelError
	} else if job.Detail != "" {
		level = slog.LevelWarn
	}
	w.cfg.Logger.Log(ctx, level, "job "+string(job.State),
		"key", job.Key, "type", job.Type, "webhook_id", job.ID, "attempts", job.Attempts, "detail", job.Detail)
	return nil
}

func (w *Worker) attempt(ctx context.Context, job Job, earlier int) (state State, err error) {
	m := webhook.Message{ID: job.ID, Body: job.Body}
	e, err := m.Event()
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrPermanent, err)
	}
	if e.Owner != "" && !slices.Contains(w.cfg.Owners, e.Owner) && !slices.Contains(w.cfg.Owners, AllOwners) {
		return "", fmt.Errorf("%w: the receiver was not started for the owner %q", ErrPermanent, e.Owner)
	}
	ctx, cancel := context.WithTimeout(ctx, w.cfg.Timeout)
	defer cancel()
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("%w: the resumer panicked: %v", ErrUnclear, v)
		}
	}()
	return w.cfg.Resumer.Resume(ctx, Delivery{Message: m, Event: e, Now: w.cfg.Clock.Now(), Earlier: earlier})
}
