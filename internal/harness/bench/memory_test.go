package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// workerMemory runs `weatherwake worker` on the largest fleet, all of whose
// wakes are due by the real clock.
func workerMemory(ctx context.Context, z sizes, fleets []*fleet) ([]row, error) {
	if runtime.GOOS != "linux" {
		fmt.Fprintln(os.Stderr, "the worker's memory is left out: it is read from Linux's /proc")
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "weatherwake-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "weatherwake")
	build := exec.CommandContext(ctx, "go", "-C", "../../..", "build", "-o", program, "./cmd/weatherwake")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("build weatherwake: %w: %s", err, output)
	}

	f, n := fleets[len(fleets)-1], z.fleets[len(fleets)-1]
	peak, err := peakMemory(ctx, program, f)
	figures := []figure{summarise("while it checks them", peak)}
	return []row{{"Peak resident memory of a worker among " + wakes(n), megabytes, figures, []goal{atMost("megabytes", peak, 150)}}}, err
}

// workerHasChecked reports whether the last site's first wake, which is among the
// last to fall due, has been checked by the real clock.
func (f *fleet) workerHasChecked(ctx context.Context) (bool, error) {
	w, err := f.engine.Get(ctx, f.ids[f.sites-1])
	if err == nil && w.LastError != nil {
		err = errors.New("the worker's check failed: " + w.LastError.Message)
	}
	return w.CheckedAt.After(f.clock.Now()), err
}

// peakMemory runs a worker through a round of checks, and returns its peak in megabytes.
func peakMemory(ctx context.Context, program string, f *fleet) (peak float64, err error) {
	ctx, stop := context.WithCancel(ctx)
	worker := exec.CommandContext(ctx, program, "worker")
	worker.Dir, worker.Stderr = filepath.Dir(program), os.Stderr
	worker.Env = []string{
		f.setting(), "HOME=" + worker.Dir, "WEATHERWAKE_LOG_LEVEL=error", fmt.Sprint("WEATHERWAKE_MAX_CALLS_PER_DAY=", 1_000_000),
		"WEATHERWAKE_OBSERVATIONS=off",
	}
	worker.Cancel = func() error { return worker.Process.Signal(os.Interrupt) }
	if err := worker.Start(); err != nil {
		stop()
		return 0, err
	}
	defer func() {
		stop()
		_ = worker.Wait() // it reports the interrupt
	}()
	for finished := false; !finished && err == nil; {
		time.Sleep(time.Second / 4)
		if finished, err = f.workerHasChecked(ctx); err == nil {
			peak, err = highWaterMark(worker.Process.Pid)
		}
	}
	return peak, err
}

// highWaterMark asks /proc, because a child's rusage counts its parent's peak.
func highWaterMark(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kibibytes float64
	if _, err := fmt.Sscan(string(rest), &kibibytes); err != nil {
		return 0, errors.New("the worker stopped by itself")
	}
	return kibibytes * 1024 / 1e6, nil
}
