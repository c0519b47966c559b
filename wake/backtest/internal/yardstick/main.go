// Yardstick backtests five typical jobs against instruments. It prints the
// tables of docs/confidence.md, and can draw the reliability plot.
//
//	go run ./wake/backtest/internal/yardstick [flags] FORECASTS TRUTH...
//
// FORECASTS is an archive's folder, whose own truth files are left out. Each
// TRUTH is one station's file of measured hours.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

// target is the confidence that the wakes ask for. A wake that states as much is sure.
const target = 0.95

type job struct {
	name     string
	forHours int
	rules    []string
}

func (j job) spec() wake.Spec {
	return wake.Spec{Rules: j.rules, ForHours: j.forHours, Confidence: target}
}

const dry = "precip_mm <= 0"

// typicalJobs are on sustained wind, which a station measures in every hour.
func typicalJobs() []job {
	return []job{
		{"lift", 3, []string{dry, "wind_speed_kmh < 20"}},
		{"drone", 2, []string{dry, "wind_speed_kmh < 14"}},
		{"paint", 6, []string{dry, "temperature_c >= 10", "relative_humidity_pct < 80"}},
		{"spray", 3, []string{dry, "wind_speed_kmh >= 5", "wind_speed_kmh <= 16", "temperature_c < 28"}},
		{"pour", 12, []string{dry, "temperature_c >= 5", "wind_speed_kmh < 28"}},
	}
}

// otherJobs were chosen after the model was fixed. Several wait for rough weather.
func otherJobs() []job {
	return []job{
		{"sail", 3, []string{"wind_speed_kmh >= 18"}},
		{"frost", 1, []string{"temperature_c <= 0"}},
		{"heat", 2, []string{"temperature_c >= 28"}},
		{"dry air", 3, []string{"relative_humidity_pct < 45"}},
		{"dry day", 24, []string{dry}},
		{"soak", 6, []string{"sum precip_mm >= 3 during start..end"}},
	}
}

type options struct {
	jobs  []job
	brief bool
	bias  float64
	plot  string
}

func main() {
	log.SetFlags(0)
	o := options{jobs: typicalJobs()}
	flag.BoolFunc("other-jobs", "try six other jobs in place of the five typical ones", func(string) error { o.jobs = otherJobs(); return nil })
	flag.BoolVar(&o.brief, "brief", false, "leave out require_confidence and the days of learning")
	flag.Float64Var(&o.bias, "bias", 1, "multiply each station's mean bias by this: 0 removes it, and -1 reverses it")
	flag.StringVar(&o.plot, "plot", "", "draw the reliability of both models in this SVG `file`")
	if flag.Parse(); flag.NArg() < 2 {
		log.Fatal("usage: yardstick [flags] FORECASTS TRUTH...")
	}
	if err := run(context.Background(), o, flag.Arg(0), flag.Args()[1:]); err != nil {
		log.Fatal(err)
	}
}

// run prints the main tables first, since the rest takes twice as long.
func run(ctx context.Context, o options, forecasts string, truths []string) (err error) {
	stations := make([]*archive.Archive, len(truths))
	var builtIn, learned []backtest.Band
	for i, truth := range truths {
		if stations[i], err = openStation(ctx, forecasts, truth, o.bias); err != nil {
			return err
		}
		r, err := runJobs(ctx, stations[i], o.jobs, false)
		if err != nil {
			return err
		}
		fmt.Printf("\n## %s\n", filepath.Base(truth))
		r.print(os.Stdout)
		for j := range r.builtIn {
			builtIn, learned = pool(builtIn, r.builtIn[j].Reliability), pool(learned, r.learned[j].Reliability)
		}
	}
	if o.plot != "" {
		var svg bytes.Buffer
		if err := errors.Join(drawReliability(&svg, builtIn, learned), os.WriteFile(o.plot, svg.Bytes(), 0o644)); err != nil {
			return err
		}
	}
	if o.brief {
		return nil
	}
	for i, a := range stations {
		required, err := runJobs(ctx, a, o.jobs, true)
		if err != nil {
			return err
		}
		fmt.Printf("\n## %s, further\n", filepath.Base(truths[i]))
		heading(os.Stdout, "With `require_confidence`")
		required.printMeans(os.Stdout)
		if err := printLearningCurve(ctx, os.Stdout, a, o.jobs); err != nil {
			return err
		}
	}
	return nil
}

// results holds a report for each job, under each model.
type results struct {
	jobs             []job
	builtIn, learned []*backtest.Report
}

func runJobs(ctx context.Context, a *archive.Archive, jobs []job, require bool) (results, error) {
	r := results{jobs, make([]*backtest.Report, len(jobs)), make([]*backtest.Report, len(jobs))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, j := range jobs {
		group.Go(func() (err error) {
			cfg := backtest.Config{Archive: a, Spec: j.spec()}
			cfg.Spec.RequireConfidence = require
			if r.builtIn[i], err = backtest.Run(ctx, cfg); err != nil {
				return err
			}
			cfg.Learn = true
			r.learned[i], err = backtest.Run(ctx, cfg)
			return err
		})
	}
	return r, group.Wait()
}

func (r results) printMeans(w io.Writer) {
	row(w, "built-in model", meanOf(r.builtIn, chosenFigures))
	row(w, "learning from nothing", meanOf(r.learned, chosenFigures))
}

func (r results) print(w io.Writer) {
	heading(w, "Policy")
	row(w, "polling every 15 minutes", meanOf(r.builtIn, func(r *backtest.Report) figures { return scoreFigures(r.Polling) }))
	row(w, "no `confidence`", meanOf(r.builtIn, func(r *backtest.Report) figures { return scoreFigures(r.Default) }))
	r.printMeans(w)
	heading(w, "Job")
	for i, j := range r.jobs {
		row(w, j.name+", built-in", chosenFigures(r.builtIn[i]))
		row(w, j.name+", learning", chosenFigures(r.learned[i]))
	}
}
