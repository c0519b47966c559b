// Command bench measures WeatherWake beside the parts that a team would use in
// its place, beside the physical limit, and at up to a million wakes. It uses
// only the public API. docs/measurements.md explains the figures.
//
//	go -C internal/harness/bench run . [--json] [--only REGEXP]
//
// PostgreSQL is measured if WEATHERWAKE_TEST_DATABASE_URL names a server on
// which it may create and drop databases. SQLite files go in the temporary folder.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

const postgresSetting = "WEATHERWAKE_TEST_DATABASE_URL"

// sizes says how much work a run does.
type sizes struct {
	rounds      int   // of each contender, after one to warm up
	loops       int   // calls in a round, of those that take microseconds
	commits     int   // durable calls in a round
	reads       int   // reading calls in a round
	due         int   // wakes, jobs or events in a round
	sites       int   // over which the wakes are spread
	historyDays int   // before a worker's day is timed
	fleets      []int // pending wakes in the scale table, ascending
}

func fullSize() sizes {
	return sizes{
		rounds: 3, loops: 50_000, commits: 1000, reads: 50, due: 20_000, sites: 1000, historyDays: 6,
		fleets: []int{10_000, 100_000, 1_000_000},
	}
}

func (z *sizes) shrink(by int) {
	z.due, z.sites = z.due/by/wakesPerSite*wakesPerSite, z.sites/by
	for i := range z.fleets {
		z.fleets[i] /= by
	}
}

// job is a part of a run that can be chosen by name.
type job struct {
	name string
	run  func(context.Context, sizes) ([]row, error)
}

func jobs(postgresURL string) []job {
	all := []job{{"verify", verify}, {"find", find}}
	for _, work := range []struct {
		name string
		run  func(context.Context, sizes, database) ([]row, error)
	}{
		{"register", register}, {"steady", steady}, {"check", check}, {"deliver", deliver},
		{"hanging", behindHangingTarget}, {"backlog", backlog}, {"list", list}, {"scale", scale},
		{"day", day}, {"sparse", sparse},
	} {
		for _, db := range databases(postgresURL) {
			all = append(all, job{work.name + "/" + db.name, func(ctx context.Context, z sizes) ([]row, error) { return work.run(ctx, z, db) }})
		}
	}
	return all
}

func main() {
	if err := run(os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(out io.Writer) error {
	z, only := fullSize(), regexp.MustCompile("")
	asJSON := flag.Bool("json", false, "print one JSON value")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`; samples are labelled by contender")
	flag.TextVar(only, "only", only, "run the jobs that match this `regexp`: verify, find, and register, steady, check, "+
		"deliver, hanging, backlog, list, scale, day or sparse, each with /sqlite or /postgres")
	flag.BoolVar(&byProcessor, "processor", false, "count processor time, with a local database server's, for a Linux machine that is busy")
	flag.IntVar(&z.rounds, "rounds", z.rounds, "how often each contender runs")
	shrink := flag.Int("shrink", 1, "divide the numbers of wakes and sites by this, for a quick profile")
	flag.Parse()
	if z.rounds < 1 || z.rounds > maxRounds || *shrink < 1 || *shrink > 100 || flag.NArg() > 0 {
		return fmt.Errorf("want flags only, --rounds from 1 to %d and --shrink from 1 to 100", maxRounds)
	}
	z.shrink(*shrink)
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	url := os.Getenv(postgresSetting)
	if url == "" {
		fmt.Fprintln(os.Stderr, "PostgreSQL is left out: set", postgresSetting, "to measure it")
	}
	chosen := slices.DeleteFunc(jobs(url), func(j job) bool { return !only.MatchString(j.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("--only %q matches no job; --help lists them", only)
	}
	return runJobs(ctx, out, chosen, z, *asJSON)
}

// runJobs prints text as each job ends, and goes on after a job fails, so that a
// long run loses nothing that it has measured.
func runJobs(ctx context.Context, out io.Writer, jobs []job, z sizes, asJSON bool) (failures error) {
	r := report{Machine: fmt.Sprintf("%s %s/%s, %d cores", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))}
	text := out
	if asJSON {
		text = io.Discard
	}
	fmt.Fprintf(text, "%s. Each figure is a median, with its lowest and highest round.\n", r.Machine)
	for _, j := range jobs {
		began := time.Now()
		rows, err := j.run(ctx, z)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", j.name, err))
		}
		if ctx.Err() != nil {
			break
		}
		r.Rows, failures = append(r.Rows, rows...), errors.Join(failures, printRows(text, rows))
		fmt.Fprintln(os.Stderr, j.name, "took", time.Since(began).Round(time.Second))
	}
	if asJSON {
		return errors.Join(failures, json.NewEncoder(out).Encode(r))
	}
	return failures
}
