package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"time"
)

// trial does one round of work, and returns the nanoseconds that one item took.
// It fails if the work was not all done.
type trial func(context.Context) (float64, error)

type contender struct {
	name  string
	trial trial
}

// race has the contenders take turns, so that all meet the same noise. The
// first round only warms them up.
func race(ctx context.Context, rounds int, u unit, contenders ...contender) ([]figure, error) {
	samples := make([][]float64, len(contenders))
	for range rounds + 1 {
		for i, c := range contenders {
			runtime.GC() // so that none pays for another's garbage
			nanoseconds, err := c.trial(labelled(ctx, c.name))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			samples[i] = append(samples[i], u.fromNanoseconds(nanoseconds))
		}
	}
	figures := make([]figure, len(contenders))
	for i, c := range contenders {
		figures[i] = summarise(c.name, samples[i][1:]...)
	}
	return figures, nil
}

// labelled names the work under ctx in a CPU profile.
func labelled(ctx context.Context, contender string) context.Context {
	return pprof.WithLabels(ctx, pprof.Labels("contender", contender))
}

func summarise(name string, samples ...float64) figure {
	return figure{Name: name, Median: median(samples), Min: slices.Min(samples), Max: slices.Max(samples)}
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// timed returns the nanoseconds that work took for each of its items. Only
// such work carries ctx's labels into a profile.
func timed(ctx context.Context, items int, work func(context.Context) error) (float64, error) {
	pprof.SetGoroutineLabels(ctx)
	defer pprof.SetGoroutineLabels(context.Background())
	start := elapsed()
	err := work(ctx)
	return float64(elapsed()-start) / float64(items), err
}

var began = time.Now()

// elapsed reads the wall clock or, with -processor, the processor time of this
// process, its children and the server's processes for our databases.
func elapsed() (total time.Duration) {
	if !*byProcessor {
		return time.Since(began)
	}
	self := strconv.Itoa(os.Getpid())
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range processes {
		command, _ := os.ReadFile(dir + "/cmdline")
		stat, _ := os.ReadFile(dir + "/stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) > 12 && (dir == "/proc/"+self || fields[1] == self || bytes.Contains(command, []byte(" weatherwake_bench_"))) {
			total += time.Duration(must(strconv.Atoi(fields[11]))+must(strconv.Atoi(fields[12]))) * 10 * time.Millisecond
		}
	}
	return total
}

// meanOf times calls that are too quick to be timed one by one.
func meanOf(calls int, call func() error) trial {
	return func(ctx context.Context) (float64, error) {
		return timed(ctx, calls, func(context.Context) error {
			for range calls {
				if err := call(); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func medianOf(calls int, call func(context.Context) error) trial {
	return func(ctx context.Context) (_ float64, err error) {
		samples := make([]float64, calls)
		for i := range samples {
			if samples[i], err = timed(ctx, 1, call); err != nil {
				return 0, err
			}
		}
		return median(samples), nil
	}
}

// counted fails unless all the work was done.
func counted[N int | int64](what string, got N, want int) error {
	if int(got) != want {
		return fmt.Errorf("counted %d %s, want %d", got, what, want)
	}
	return nil
}
