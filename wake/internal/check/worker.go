package check

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/observe"
)

const pollInterval = time.Second

// Worker drives the parts that work in the background.
type Worker struct {
	Clock      clockwork.Clock
	Log        *slog.Logger
	Checker    *Checker
	Deliverer  *deliver.Deliverer
	Maintainer *Maintainer
	Stations   *observe.Tracker
}

// Tick does all that is due, and returns.
func (w *Worker) Tick(ctx context.Context) error {
	return errors.Join(w.Maintainer.run(ctx), w.Checker.checkDue(ctx, nil), w.Deliverer.DeliverDue(ctx), w.Stations.Work(ctx))
}

// Run does what is due as it falls due, until ctx ends.
func (w *Worker) Run(ctx context.Context) error {
	var checks, deliveries, maintenance, stations errgroup.Group
	stations.SetLimit(1)
	maintenance.SetLimit(1)
	start := func(g *errgroup.Group, what string, work func(context.Context) error) {
		g.TryGo(func() error {
			if err := work(ctx); err != nil && ctx.Err() == nil {
				w.Log.ErrorContext(ctx, "could not "+what, "error", err)
			}
			return nil
		})
	}

	deliver := make(chan struct{}, 1)
	deliveries.Go(func() error { w.Deliverer.Run(ctx, deliver); return nil })

	ticker := w.Clock.NewTicker(pollInterval)
	defer ticker.Stop()
	backlog := make(chan struct{}, 1)
	poll := func() {
		start(&maintenance, "tidy the store", w.Maintainer.run)
		if w.Checker.busy() {
			return
		}
		start(&checks, "check wakes", func(ctx context.Context) error {
			defer signal(deliver)
			return w.Checker.checkDue(ctx, func() { signal(backlog) })
		})
	}
	for poll(); ; {
		select {
		case <-ticker.Chan():
			poll()
			signal(deliver)
			start(&stations, "follow the stations", w.Stations.Work)
		case <-backlog:
			poll()
		case <-ctx.Done():
			return errors.Join(checks.Wait(), deliveries.Wait(), maintenance.Wait(), stations.Wait())
		}
	}
}

// signal sends on c, unless a signal is already waiting there.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
