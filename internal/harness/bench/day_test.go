package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const lastRelease = "f9190ee"

// buildWorker builds the program in ./worker: against this checkout, or against a
// commit from git's history. It works in the user's cache, so that a second build is quick.
func buildWorker(ctx context.Context, commit string) (program string, err error) {
	program = filepath.Join(must(os.UserCacheDir()), "weatherwake-bench", "worker-"+commit)
	script := `go build -o "$1" ./worker`
	if commit != "" {
		script = `tree="$1.src" && mkdir -p "$tree" && git -C ../../.. archive "$2" | tar -x -C "$tree" &&
			cp -R worker "$tree" && go -C "$tree" build -buildvcs=false -o "$1" ./worker`
	}
	if output, err := exec.CommandContext(ctx, "sh", "-c", script, "sh", program, commit).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the worker of %q: %w: %s", commit, err, output)
	}
	return program, nil
}

// worker is a running program of buildWorker, with a store and a service of its own.
type worker struct {
	*exec.Cmd
	service *service
	in      io.WriteCloser
	out     io.Reader

	checks, delivered int
}

func startWorker(ctx context.Context, program, address string, allModels bool, args ...string) (w *worker, err error) {
	w = &worker{service: newService(time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC), allModels)}
	w.Cmd = exec.CommandContext(ctx, program, append([]string{address, w.service.URL}, args...)...)
	w.Stderr = os.Stderr
	if w.in, err = w.StdinPipe(); err == nil {
		w.out, err = w.StdoutPipe()
	}
	if err == nil {
		err = w.Start()
	}
	return w, err
}

func (w *worker) stop() {
	_ = w.in.Close()
	_ = w.Wait() // a failure has shown as a reply that never came
	w.service.Close()
}

// step moves the clock on, and then registers wakes or, if there are none, ticks.
func (w *worker) step(d time.Duration, sites, each int) error {
	fmt.Fprintln(w.in, w.service.advance(d).Unix(), sites, each)
	return errorOf(fmt.Fscanln(w.out, &w.checks, &w.delivered))
}

// live ticks once an hour, and returns the time that this took.
func (w *worker) live(ctx context.Context, hours int) (float64, error) {
	before := w.checks
	took, err := timed(ctx, 1, func(context.Context) (err error) {
		for ; hours > 0 && err == nil; hours-- {
			err = w.step(time.Hour, 0, 0)
		}
		return err
	})
	if err == nil && w.checks == before {
		err = errors.New("the worker checked nothing")
	}
	return took, err
}

// besideRelease has the last release and this checkout do the same work in turns. The
// third contender is given all the models that it asks for, which the release does not.
func besideRelease(ctx context.Context, z sizes, db database, prepare func(*worker) error, hours int, args ...string) ([]figure, error) {
	var contenders []contender
	for i, name := range []string{lastRelease, "now, the same replies", "now, all its models"} {
		program, err := buildWorker(ctx, []string{lastRelease, "", ""}[i])
		if err != nil {
			return nil, err
		}
		place, err := db.open(ctx)
		if err != nil {
			return nil, err
		}
		defer place.close()
		w, err := startWorker(ctx, program, place.address(), i == 2, args...)
		if err != nil {
			return nil, err
		}
		defer w.stop()
		if err := prepare(w); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		contenders = append(contenders, contender{name, func(ctx context.Context) (float64, error) { return w.live(ctx, hours) }})
	}
	return race(ctx, min(z.rounds, 3), milliseconds, contenders...) // more would outlast the wakes
}

// day times a worker's whole day: standing wakes that fire each night, a source and a
// target over HTTP, airports to learn from, and a week of history behind it.
func day(ctx context.Context, z sizes, db database) ([]row, error) {
	sites := max(1, z.sites/10)
	f, err := besideRelease(ctx, z, db, func(w *worker) error {
		err := cmp.Or(w.step(0, sites, wakesPerSite), errorOf(w.live(ctx, z.historyDays*24)))
		if err == nil && w.delivered < sites*wakesPerSite {
			err = fmt.Errorf("only %d events were delivered", w.delivered)
		}
		return err
	}, 24, "learn")
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("A worker's day with %d sites of %d wakes, %s", sites, wakesPerSite, db.title)
	return []row{{work, milliseconds, f, []goal{atLeast("speed over the release's", ratio(f[0], f[1]), 3)}}}, nil
}

// sparse times a round of checks in which no two wakes share anything.
func sparse(ctx context.Context, z sizes, db database) ([]row, error) {
	sites := z.fleets[len(z.fleets)-1] / 10
	f, err := besideRelease(ctx, z, db, func(w *worker) error { return w.step(0, sites, 1) }, 3)
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("Three hours with one wake on each of %d sites, %s", sites, db.title)
	return []row{{work, milliseconds, f, []goal{atLeast("speed over the release's", ratio(f[0], f[1]), 1)}}}, nil
}
