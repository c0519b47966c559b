package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// behindHangingTarget times an event from its wake's registering to its
// delivery, while another target hangs on a backlog of older events.
func behindHangingTarget(ctx context.Context, z sizes, db database) ([]row, error) {
	fl, err := openFleet(ctx, db, z.sites)
	if err != nil {
		return nil, err
	}
	defer fl.close()
	if _, err := fl.firstChecks(z.due, fires)(ctx); err != nil {
		return nil, err
	}
	arrived, cfg := make(chan struct{}, 1), fl.config
	cfg.Targets = map[string]wake.Notifier{
		"default": wake.NotifierFunc(func(ctx context.Context, _ webhook.Message) error { <-ctx.Done(); return ctx.Err() }),
		"healthy": wake.NotifierFunc(func(context.Context, webhook.Message) error { arrived <- struct{}{}; return nil }),
	}
	engine, err := wake.New(cfg)
	if err != nil {
		return nil, err
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithTimeout(ctx, 5*time.Minute)
	defer stop()
	running.Go(func() { _ = engine.Run(ctx) }) // it returns only when stopped
	running.Go(func() { fl.keepTime(ctx) })

	f, err := race(ctx, z.rounds, milliseconds, contender{"from Register to the notifier", func(ctx context.Context) (float64, error) {
		time.Sleep(rand.N(time.Second)) // so as not to be in step with the worker's looks
		return timed(ctx, 1, func(ctx context.Context) error {
			spec := fl.nextSpec(fires)
			spec.Notify = []string{"default", "healthy"}
			if err := fl.note(engine.Register(ctx, spec)); err != nil {
				return err
			}
			select {
			case <-arrived:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}})
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("An event behind a hanging target's backlog of %d, %s", z.due, db.title)
	return []row{{work, milliseconds, f, []goal{atMost("seconds in the slowest round", f[0].Max/1000, 2)}}}, nil
}

// keepTime moves the fleet's clock at the pace of the real one until ctx ends.
func (f *fleet) keepTime(ctx context.Context) {
	for last := time.Now(); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		now := time.Now()
		f.clock.Advance(now.Sub(last))
		last = now
	}
}
