// Yardstick backtests five typical jobs against instruments. It prints the
// tables of docs/measurements.md, and can draw the reliability plot.
//
//	go run ./wake/backtest/internal/yardstick [flags] FORECASTS TRUTH...
//
// FORECASTS is an archive's folder, whose own truth files are left out. Each
// TRUTH is one station's gzipped file of measured hours.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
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
	jobs   []job
	parts  []string
	biases []string
	plot   string
}

func main() {
	log.SetFlags(0)
	o := options{jobs: typicalJobs()}
	flag.BoolFunc("other-jobs", "try six other jobs in place of the five typical ones", func(string) error {
		o.jobs = otherJobs()
		return nil
	})
	parts := flag.String("parts", "built-in,learning,steps", "what to measure, from built-in, learning, steps, required and days")
	biases := flag.String("biases", "", "add each of these `lists` to the truth in turn, such as 'night=-5 wind-factor=0.7,humidity=10'")
	flag.StringVar(&o.plot, "plot", "", "draw the reliability of both models in this SVG `file`")
	if flag.Parse(); flag.NArg() < 2 {
		log.Fatal("usage: yardstick [flags] FORECASTS TRUTH...")
	}
	o.parts, o.biases = strings.Split(*parts, ","), strings.Split(*biases, " ")
	if err := o.run(context.Background(), flag.Arg(0), flag.Args()[1:]); err != nil {
		log.Fatal(err)
	}
}

func (o options) run(ctx context.Context, forecasts string, truths []string) error {
	a, err := archive.Open(ctx, forecasts)
	if err != nil {
		return err
	}
	reliability := map[string][]backtest.Band{}
	for _, path := range truths {
		truth, err := readTruth(path)
		if err != nil {
			return err
		}
		for _, text := range o.biases {
			b, err := parseBias(text)
			if err != nil {
				return err
			}
			fmt.Printf("\n## %s %s\n", filepath.Base(path), text)
			if err := o.measure(ctx, a.WithTruth(b.apply(truth, a.At(0).Site)), reliability); err != nil {
				return err
			}
		}
	}
	if o.plot == "" {
		return nil
	}
	var svg bytes.Buffer
	return errors.Join(drawReliability(&svg, reliability["built-in"], reliability["learning"]), os.WriteFile(o.plot, svg.Bytes(), 0o644))
}

// measure prints one station's tables, and adds to each model's reliability.
func (o options) measure(ctx context.Context, a *archive.Archive, reliability map[string][]backtest.Band) error {
	for _, model := range []string{"built-in", "learning"} {
		if !slices.Contains(o.parts, model) {
			continue
		}
		learn := model == "learning"
		cfg := backtest.Config{Archive: a, Learn: learn, Brief: !learn || !slices.Contains(o.parts, "steps")}
		reports, err := o.runJobs(ctx, cfg, func(*wake.Spec) {})
		if err != nil {
			return err
		}
		printJobs(model, o.jobs, reports)
		for _, r := range reports {
			reliability[model] = pool(reliability[model], r.Reliability)
		}
		if !cfg.Brief {
			printSteps(o.jobs, reports)
		}
		if !slices.Contains(o.parts, "required") {
			continue
		}
		cfg.Brief = true
		for name, change := range map[string]func(*wake.Spec){
			", no confidence": func(s *wake.Spec) { s.Confidence = 0 },
			", required":      func(s *wake.Spec) { s.RequireConfidence = true },
		} {
			if reports, err = o.runJobs(ctx, cfg, change); err != nil {
				return err
			}
			printJobs(model+name, nil, reports)
		}
	}
	if !slices.Contains(o.parts, "days") {
		return nil
	}
	return printLearningCurve(ctx, a, o.jobs)
}

func (o options) runJobs(ctx context.Context, cfg backtest.Config, change func(*wake.Spec)) ([]*backtest.Report, error) {
	var reports []*backtest.Report
	for _, j := range o.jobs {
		cfg.Spec = j.spec()
		change(&cfg.Spec)
		r, err := backtest.Run(ctx, cfg)
		if err != nil {
			return nil, err
		}
		reports = append(reports, r)
	}
	return reports, nil
}
