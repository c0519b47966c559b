// Package demo plays scenarios through the whole chain. The clock and the
// forecasts are made up; the MCP client and server, SQLite, the worker, HTTP on
// loopback, the signatures, the replay guard and the resume queue are real.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake/statuspage"
	queue "github.com/weatherwake/weatherwake/webhook/resume/sqlite"
)

// Scenarios returns the names that [Demo.Play] takes.
func Scenarios() []string {
	return []string{"frost-warning", "two-steps", "storm-clears", "flapping", "shared-site", "budget-cap", "windy-site"}
}

// Demo is a worker's store and a receiver's queue, in a temporary folder.
type Demo struct {
	dir   string
	store *sqlite.Store
	queue *queue.Queue

	observers []forecast.Observer // of the scenarios played so far
}

// Open returns a demo with no wakes.
func Open(ctx context.Context) (*Demo, error) {
	dir, err := os.MkdirTemp("", "weatherwake-demo-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for the demo: %w", err)
	}
	d := &Demo{dir: dir}
	if d.store, err = sqlite.Open(ctx, filepath.Join(dir, "weatherwake.db")); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if d.queue, err = queue.Open(ctx, filepath.Join(dir, "receiver.db")); err != nil {
		return nil, errors.Join(err, d.store.Close(), os.RemoveAll(dir))
	}
	return d, nil
}

// Close removes all that the demo stored.
func (d *Demo) Close() error {
	return errors.Join(d.store.Close(), d.queue.Close(), os.RemoveAll(d.dir))
}

// Play runs scenarios to their ends. Play each at most once, in the order of
// [Scenarios], because they share the store.
func (d *Demo) Play(ctx context.Context, names ...string) ([]Result, error) {
	var results []Result
	for _, name := range names {
		r, err := d.play(ctx, name)
		if err != nil {
			return nil, err
		}
		results = append(results, r.result)
		d.observers = append(d.observers, r.fetching.Observers...)
	}
	return results, nil
}

// StatusPage adds some wakes that are still waiting, stops the clock, and
// returns the page over all the demo's wakes. Nothing can be played after it.
func (d *Demo) StatusPage(ctx context.Context, log *slog.Logger) (*statuspage.Handler, error) {
	r, err := d.play(ctx, "standby")
	if err != nil {
		return nil, err
	}
	r.fetching.Observers = d.observers // an engine with no observer shows no airport's outcomes
	if err := r.startWorker(); err != nil {
		return nil, err
	}
	return statuspage.New(statuspage.Config{Engine: r.engine, Clock: r.clock, Logger: log})
}

func (d *Demo) play(ctx context.Context, name string) (*run, error) {
	r, err := d.newRun(name)
	if err == nil {
		defer r.receiver.close()
		err = r.play(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("play %s: %w", name, err)
	}
	return r, nil
}
