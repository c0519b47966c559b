package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

func (a *app) waitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wait",
		Short: "Block until the forecast meets a condition, with no worker or webhook",
		Long: `Block until the forecast meets a condition, with no worker or webhook.

The exit status is 0 if the wake was met, and 3 if it expired or was interrupted.
Under --watch it waits until the window starts, under --guard for as long as the
rules reach, and under --repeat or --hazard for the first window or warning only.
The wake lasts as long as the process.
It shares the store's budget and forecasts, but no worker sees it.
Its events go only to the targets that --notify names.`,
		Example: `  weatherwake wait --lat 35.7796 --lng -78.6382 --rule 'wind_gust_kmh < 30' \
    --rule 'precip_mm <= 0' --for-hours 3 && ./start-the-lift`,
		Args: cobra.NoArgs,
	}
	request := addWakeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		spec, err := request.Spec()
		spec.WatchForPeople = false // it ends at the first event
		if err != nil {
			return err
		}
		w, err := a.wait(cmd.Context(), spec)
		if err == nil {
			err = show(a, w, render.Wake)
		}
		if err == nil && (w.Status == wake.Expired || !w.InterruptedAt.IsZero()) {
			return exitError(exitExpired)
		}
		return err
	}
	return cmd
}

// wait returns a wake once it has settled.
func (a *app) wait(ctx context.Context, spec wake.Spec) (wake.Wake, error) {
	cfg, err := a.engineConfig(ctx)
	if err != nil {
		return wake.Wake{}, err
	}
	if len(spec.Notify) == 0 {
		nowhere := wake.NotifierFunc(func(context.Context, webhook.Message) error { return nil })
		cfg.Notifier, cfg.Targets, cfg.TargetOwners = nowhere, nil, nil
	} else if err := a.checkTargets(); err != nil {
		return wake.Wake{}, err
	}
	cfg.Digests = nil // those are a worker's to send
	changed := make(chan struct{}, 1)
	cfg.Store, cfg.Logger, spec.Repeat = memory.New(), nil, false
	signal := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	cfg.Hooks.CheckedContext = func(context.Context, wake.CheckReport) { signal() }
	cfg.Hooks.AttemptedContext = func(context.Context, wake.AttemptReport) { signal() }
	engine, err := wake.New(cfg)
	if err != nil {
		return wake.Wake{}, err
	}
	if err := engine.Tick(ctx); err != nil { // or registering would warn that no worker has
		return wake.Wake{}, err
	}
	w, err := engine.Register(ctx, spec)
	if err != nil {
		return wake.Wake{}, err
	}
	for _, warning := range w.Warnings {
		fmt.Fprintln(a.Stderr, warning)
	}

	var worker sync.WaitGroup
	defer worker.Wait()
	working, stop := context.WithCancel(ctx)
	defer stop()
	worker.Go(func() { _ = engine.Run(working) }) // it returns only when stopped
	for {
		select {
		case <-ctx.Done():
			return wake.Wake{}, errors.New("stopped before the wake settled")
		case <-changed:
		}
		w, err = engine.Get(ctx, w.ID)
		done := !w.Status.Live() || spec.Hazard && w.Window != nil && w.Confirmed == 0
		switch {
		case err != nil:
			return w, err
		case done && len(w.Condition.Notify) > 0:
			return a.awaitDelivery(ctx, engine, w, changed)
		case done:
			w.Delivery = wake.Delivery{Status: wake.DeliveryNone} // its events go nowhere
			return w, nil
		case w.Waiting != "":
			fmt.Fprintf(a.Stderr, "%s Next check: %s.\n", textutil.Line(w.Waiting, 1000), render.Time(w.NextCheck, w.Timezone))
		}
	}
}

// awaitDelivery returns a settled wake once its events are delivered or have
// failed. It gives up after five minutes, as a script may be waiting to start.
func (a *app) awaitDelivery(ctx context.Context, engine *wake.Engine, w wake.Wake, attempted <-chan struct{}) (_ wake.Wake, err error) {
	waiting, cancel := timeutil.WithTimeout(ctx, a.Clock, 5*time.Minute)
	defer cancel()
	pending := func(e wake.EventDelivery) bool { return e.Status == store.Pending }
	for err == nil && waiting.Err() == nil && slices.ContainsFunc(w.Delivery.Events, pending) {
		select {
		case <-attempted:
			w, err = engine.Get(ctx, w.ID)
		case <-waiting.Done():
		}
	}
	if err == nil && w.Delivery.Status != wake.DeliveryDone {
		fmt.Fprintln(a.Stderr, "An event was not delivered, and will not be tried again.")
	}
	return w, err
}
