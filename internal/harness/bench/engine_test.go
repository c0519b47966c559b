package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// rivals is a fleet, with River and a bare table in the same place.
type rivals struct {
	*fleet
	queue queue
	table bareTable
}

func openRivals(ctx context.Context, z sizes, db database) (r rivals, err error) {
	if r.fleet, err = openFleet(ctx, db, z.sites); err != nil {
		return r, err
	}
	if r.queue, err = r.river(ctx); err == nil {
		r.table, err = r.bare(ctx, z.due)
	}
	if err != nil {
		r.close()
	}
	return r, err
}

func register(ctx context.Context, z sizes, db database) ([]row, error) {
	r, err := openRivals(ctx, z, db)
	if err != nil {
		return nil, err
	}
	defer r.close()
	body := newBody()
	f, err := race(ctx, z.rounds, microseconds,
		contender{"Engine.Register", medianOf(z.commits, r.register)},
		contender{"River Insert", medianOf(z.commits, r.queue.insert)},
		contender{"one bare commit", medianOf(z.commits, func(ctx context.Context) error { return r.table.insert(ctx, body) })})
	if err != nil {
		return nil, err
	}
	return []row{{"Register durably, " + db.title, microseconds, f, []goal{atMost("time over the bare commit's", ratio(f[0], f[2]), db.overBare)}}}, nil
}

func check(ctx context.Context, z sizes, db database) ([]row, error) {
	r, err := openRivals(ctx, z, db)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.visitSites(ctx); err != nil {
		return nil, err
	}
	f, err := race(ctx, z.rounds, perSecond,
		contender{"Engine.Tick", r.firstChecks(z.due, waits)},
		contender{"Engine.Tick, each making an event", r.firstChecks(z.due, fires)},
		contender{"River, empty jobs", r.queue.jobs(z.due/db.wakesPerJob, riverWorkers)},
		contender{"bare batched updates", r.table.updates(z.due)})
	if err != nil {
		return nil, err
	}
	return []row{{"Claim, decide and commit due wakes, " + db.title, perSecond, f, []goal{atLeast("rate over River's", ratio(f[0], f[2]), db.overRiver)}}}, nil
}

// postsAtOnce is as many as the engine sends.
const postsAtOnce = 16

// deliver posts events to a target in this process that only reads them.
func deliver(ctx context.Context, z sizes, db database) ([]row, error) {
	fl, err := openFleet(ctx, db, z.sites)
	if err != nil {
		return nil, err
	}
	defer fl.close()
	var received, size atomic.Int64
	target := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if n, err := io.Copy(io.Discard, r.Body); err == nil {
			received.Add(1)
			size.Store(n)
		}
	}))
	defer target.Close()
	deliverer, err := newDeliverer(fl.config, target.URL)
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: postsAtOnce, DisableCompression: true}}
	defer client.CloseIdleConnections()

	f, err := race(ctx, z.rounds, perSecond,
		contender{"Engine.Tick with a Sender", func(ctx context.Context) (float64, error) {
			// The fleet's own engine has no notifier, so its events wait.
			if _, err := fl.firstChecks(z.due, fires)(context.Background()); err != nil {
				return 0, err
			}
			each, err := timed(ctx, z.due, deliverer.Tick)
			return each, errors.Join(err, counted("posts", received.Swap(0), z.due), counted("events marked", fl.sent.Swap(0), z.due))
		}},
		contender{"bare POST", func(ctx context.Context) (float64, error) {
			body := make([]byte, size.Load())
			each, err := timed(ctx, z.due, func(context.Context) error { return post(client, target.URL, body, z.due) })
			return each, errors.Join(err, counted("posts", received.Swap(0), z.due))
		}})
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("Sign, deliver and mark events of %d bytes, %s", size.Load(), db.title)
	return []row{{work, perSecond, f, []goal{atLeast("rate over the bare POST's", ratio(f[0], f[1]), 0.25)}}}, nil
}

func newDeliverer(cfg wake.Config, url string) (*wake.Engine, error) {
	secrets, err := webhook.ParseSecrets(webhook.NewSecret())
	if err != nil {
		return nil, err
	}
	if cfg.Notifier, err = webhook.NewSender(webhook.SenderConfig{URL: url, Secrets: secrets}); err != nil {
		return nil, err
	}
	return wake.New(cfg)
}

func post(client *http.Client, url string, body []byte, times int) error {
	var started atomic.Int64
	var g errgroup.Group
	for range postsAtOnce {
		g.Go(func() error {
			for started.Add(1) <= int64(times) {
				resp, err := client.Post(url, "application/json", bytes.NewReader(body))
				if err != nil {
					return err
				}
				resp.Body.Close()
			}
			return nil
		})
	}
	return g.Wait()
}
