package bench

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"
)

// riverWorkers is enough for River: with 500 or 10,000 its rates are much the same.
const riverWorkers = 2000

type emptyJob struct{}

func (emptyJob) Kind() string { return "empty" }

// queue is River on one database.
type queue struct {
	insert     func(context.Context) error
	insertMany func(ctx context.Context, n int) error
	filled     func(context.Context) error // may be nil
	// work returns the time that each of n waiting jobs took.
	work func(ctx context.Context, n, workers int) (float64, error)
}

func newQueue[Tx any](ctx context.Context, driver riverdriver.Driver[Tx]) (queue, error) {
	quiet := slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})
	if err != nil {
		return queue{}, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return queue{}, err
	}
	inserter, err := river.NewClient(driver, &river.Config{Logger: quiet})
	return queue{
		insert: func(ctx context.Context) error { return errorOf(inserter.Insert(ctx, emptyJob{}, nil)) },
		insertMany: func(ctx context.Context, n int) error {
			return errorOf(inserter.InsertManyFast(ctx, slices.Repeat([]river.InsertManyParams{{Args: emptyJob{}}}, n)))
		},
		work: func(ctx context.Context, n, workers int) (float64, error) { return workJobs(ctx, driver, n, workers) },
	}, err
}

// workJobs has River fetch as often as it allows, and stops the clock when the
// last job's completion has been committed.
func workJobs[Tx any](ctx context.Context, driver riverdriver.Driver[Tx], n, workers int) (float64, error) {
	kinds := river.NewWorkers()
	river.AddWorker(kinds, river.WorkFunc(func(context.Context, *river.Job[emptyJob]) error { return nil }))
	client, err := river.NewClient(driver, &river.Config{
		Logger:            slog.New(slog.DiscardHandler),
		Workers:           kinds,
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
		FetchCooldown:     river.FetchCooldownMin,
		FetchPollInterval: 5 * river.FetchPollIntervalMin,
		JobTimeout:        -1,
	})
	if err != nil {
		return 0, err
	}
	completions, unsubscribe := client.SubscribeConfig(&river.SubscribeConfig{ChanSize: n, Kinds: []river.EventKind{river.EventKindJobCompleted}})
	defer unsubscribe()

	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	each, err := timed(ctx, n, func(ctx context.Context) error {
		if err := client.Start(ctx); err != nil {
			return err
		}
		for range n {
			select {
			case <-completions:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	})
	return each, errors.Join(err, client.Stop(ctx))
}

func (q queue) jobs(n, workers int) trial {
	return func(ctx context.Context) (float64, error) {
		err := q.insertMany(ctx, n)
		if err == nil && q.filled != nil {
			err = q.filled(ctx)
		}
		if err != nil {
			return 0, err
		}
		return q.work(ctx, n, workers)
	}
}
