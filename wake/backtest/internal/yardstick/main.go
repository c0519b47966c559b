// Yardstick backtests five typical jobs against instruments. It prints the
// tables of docs/confidence.md, and can draw the reliability plot.
//
//	go run ./wake/backtest/internal/yardstick [flags] FORECASTS TRUTH...
//
// FORECASTS is an archive's folder, whose own truth files are left out. Each
// TRUTH is one station's file of measured hours.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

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

// jobs are on sustained wind, which a station measures in every hour.
func jobs() []job {
	const dry = "precip_mm <= 0"
	return []job{
		{"lift", 3, []string{dry, "wind_speed_kmh < 20"}},
		{"drone", 2, []string{dry, "wind_speed_kmh < 14"}},
		{"paint", 6, []string{dry, "temperature_c >= 10", "relative_humidity_pct < 80"}},
		{"spray", 3, []string{dry, "wind_speed_kmh >= 5", "wind_speed_kmh <= 16", "temperature_c < 28"}},
		{"pour", 12, []string{dry, "temperature_c >= 5", "wind_speed_kmh < 28"}},
	}
}

type options struct {
	brief bool
	bias  float64
	plot  string
}

func main() {
	log.SetFlags(0)
	var o options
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

func run(ctx context.Context, o options, forecasts string, truths []string) error {
	var builtIn, learned []backtest.Band
	for _, truth := range truths {
		a, err := openStation(ctx, forecasts, truth, o.bias)
		if err != nil {
			return err
		}
		fmt.Printf("\n## %s\n", strings.Split(filepath.Base(truth), ".")[0])
		plain, learning, err := printPolicies(ctx, a, o.brief)
		if err != nil {
			return err
		}
		for i := range plain {
			builtIn, learned = pool(builtIn, plain[i].Reliability), pool(learned, learning[i].Reliability)
		}
		if o.brief {
			continue
		}
		if err := printLearningCurve(ctx, os.Stdout, a); err != nil {
			return err
		}
	}
	if o.plot == "" {
		return nil
	}
	plot, err := os.Create(o.plot)
	if err != nil {
		return err
	}
	return errors.Join(drawReliability(plot, builtIn, learned), plot.Close())
}

// printPolicies returns each job's report with the built-in model and with learning.
func printPolicies(ctx context.Context, a *archive.Archive, brief bool) (builtIn, learned []*backtest.Report, err error) {
	runJobs := func(learn, require bool) (reports []*backtest.Report) {
		for _, j := range jobs() {
			if err != nil {
				return nil
			}
			cfg := backtest.Config{Archive: a, Spec: j.spec(), Learn: learn}
			cfg.Spec.RequireConfidence = require
			var r *backtest.Report
			r, err = backtest.Run(ctx, cfg)
			reports = append(reports, r)
		}
		return reports
	}
	builtIn, learned = runJobs(false, false), runJobs(true, false)
	var builtInRequired, learnedRequired []*backtest.Report
	if !brief {
		builtInRequired, learnedRequired = runJobs(false, true), runJobs(true, true)
	}
	if err != nil {
		return nil, nil, err
	}
	w := os.Stdout
	heading(w, "Policy")
	row(w, "polling every 15 minutes", meanOf(builtIn, func(r *backtest.Report) figures { return scoreFigures(r.Polling) }))
	row(w, "no `confidence`", meanOf(builtIn, func(r *backtest.Report) figures { return scoreFigures(r.Default) }))
	row(w, "built-in model", meanOf(builtIn, chosenFigures))
	row(w, "learning from nothing", meanOf(learned, chosenFigures))
	if !brief {
		row(w, "built-in, `require_confidence`", meanOf(builtInRequired, chosenFigures))
		row(w, "learning, `require_confidence`", meanOf(learnedRequired, chosenFigures))
	}
	heading(w, "Job")
	for i, j := range jobs() {
		row(w, j.name+", built-in", chosenFigures(builtIn[i]))
		row(w, j.name+", learning", chosenFigures(learned[i]))
	}
	return builtIn, learned, nil
}
