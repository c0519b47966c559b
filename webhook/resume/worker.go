package resume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/webhook"
)

const (
	defaultConcurrency = 8
	defaultTimeout     = 30 * time.Second
	defaultMaxAttempts = 900
	defaultRetention   = 30 * 24 * time.Hour
	minRetention       = 7 * 24 * time.Hour
)

// AllOwners stands for every owner in [Config.Owners].
const AllOwners = "*"

// Config configures a [Worker].
type Config struct {
	// Queue keeps the jobs. Required.
	Queue Queue
	// Resumer runs them. Without one the worker can accept events and retry
	// jobs, for another worker on the same queue to run.
	Resumer Resumer
	// Owners are those whose events are resumed, beside the operator's. An owner
	// writes its wake's resume value, and so can reach any run that the Resumer
	// can. Another owner's job fails. The default is none.
	Owners []string
	// Concurrency is how many wakes are worked on at once. The default is 8.
	Concurrency int
	// Timeout bounds one attempt. The default is 30 seconds. A job whose
	// process died is taken over 30 seconds after that.
	Timeout time.Duration
	// MaxAttempts is how often a job is tried before it fails. The delay
	// doubles from 1 second to 5 minutes, so the default, 900, lasts about
	// three days.
	MaxAttempts int
	// Retention is how long a finished job is kept, and so how long a repeat of
	// its event is known for one. The default is 30 days and the least is 7.
	Retention time.Duration
	// Clock tells the time. The default is the real one.
	Clock clockwork.Clock
	// Logger gets one line for each attempt. The default discards them.
	Logger *slog.Logger
}

// Worker stores events as jobs and runs them: each at least once, and a wake's
// jobs in the order of their sequence. It is a [webhook.Guard]. It is safe for
// concurrent use, and any number of workers may share a queue.
type Worker struct {
	cfg   Config
	added chan struct{}
}

// New checks cfg and returns a worker. It starts nothing.
func New(cfg Config) (*Worker, error) {
	switch {
	case cfg.Queue == nil:
		return nil, errors.New("resume: Config.Queue is required")
	case cfg.Concurrency < 0:
		return nil, fmt.Errorf("resume: Config.Concurrency is %d; it must be positive, or 0 for the default", cfg.Concurrency)
	case cfg.Timeout < 0:
		return nil, fmt.Errorf("resume: Config.Timeout is %v; it must be positive, or 0 for the default", cfg.Timeout)
	case cfg.MaxAttempts < 0:
		return nil, fmt.Errorf("resume: Config.MaxAttempts is %d; it must be positive, or 0 for the default", cfg.MaxAttempts)
	case cfg.Retention != 0 && cfg.Retention < minRetention:
		return nil, fmt.Errorf("resume: Config.Retention is %v; it must be at least %v, to outlast a sender's retries",
			cfg.Retention, minRetention)
	}
	cfg.Concurrency = cmp.Or(cfg.Concurrency, defaultConcurrency)
	cfg.Timeout = cmp.Or(cfg.Timeout, defaultTimeout)
	cfg.MaxAttempts = cmp.Or(cfg.MaxAttempts, defaultMaxAttempts)
	cfg.Retention = cmp.Or(cfg.Retention, defaultRetention)
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	if cfg.Clock == nil {
		cfg.Clock = clockwork.NewRealClock()
	}
	return &Worker{cfg: cfg, added: make(chan struct{}, 1)}, nil
}

// Accept stores an event as a job, once. It implements [webhook.Guard]. A
// [webhook.Test] event, or one of a type unknown here, is stored as [Skipped].
func (w *Worker) Accept(ctx context.Context, m webhook.Message, e webhook.Event) error {
	if err := w.cfg.Queue.Add(ctx, newJob(m, e, w.cfg.Clock.Now())); err != nil {
		return err
	}
	w.nudge()
	return nil
}

// Retry gives the failed job with a webhook id a fresh set of attempts.
func (w *Worker) Retry(ctx context.Context, id string) error {
	job, err := w.cfg.Queue.Get(ctx, id)
	if err != nil {
		return fmt.Errorf("retry %q: %w", id, err)
	}
	if job.State != Failed {
		return fmt.Errorf("retry %q: the job is %s, and only a failed one can be retried", id, job.State)
	}
	defer w.nudge()
	return w.reopen(ctx, job)
}

// RetryFailed retries every failed job, and returns how many.
func (w *Worker) RetryFailed(ctx context.Context) (int, error) {
	defer w.nudge()
	retried := 0
	for query := (Query{State: Failed, Limit: pageSize}); ; {
		jobs, err := w.cfg.Queue.List(ctx, query)
		if err != nil || len(jobs) == 0 {
			return retried, err
		}
		for _, job := range jobs {
			if err := w.reopen(ctx, job); err == nil {
				retried++
			} else if !errors.Is(err, ErrConflict) { // or someone else just did
				return retried, err
			}
			query.After = job.Number
		}
	}
}

func (w *Worker) reopen(ctx context.Context, job Job) error {
	now := w.cfg.Clock.Now()
	job.State, job.Attempts, job.UpdatedAt, job.DueAt = Pending, 0, now, now
	return w.cfg.Queue.Update(ctx, job)
}

// nudge spares a running worker the wait for its next poll.
func (w *Worker) nudge() {
	select {
	case w.added <- struct{}{}:
	default:
	}
}
