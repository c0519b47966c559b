// Yardstick backtests five typical jobs on an archive. It prints the tables of
// docs/confidence.md, and draws the reliability plot.
//
//	go run ./wake/backtest/internal/yardstick ARCHIVE PLOT.svg
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

const target = 0.95

type job struct {
	name     string
	forHours int
	rules    []string
}

func jobs() []job {
	const dry = "precip_mm <= 0"
	return []job{
		{"lift", 3, []string{dry, "wind_gust_kmh < 30"}},
		{"drone", 2, []string{dry, "wind_gust_kmh < 20"}},
		{"paint", 6, []string{dry, "temperature_c >= 10", "relative_humidity_pct < 80"}},
		{"spray", 3, []string{dry, "wind_speed_kmh >= 5", "wind_speed_kmh <= 16", "temperature_c < 28"}},
		{"pour", 12, []string{dry, "temperature_c >= 5", "wind_gust_kmh < 40"}},
	}
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: yardstick ARCHIVE PLOT.svg")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dir, plotPath string) error {
	a, err := archive.Open(ctx, dir)
	if err != nil {
		return err
	}
	var polling, standard, confirmed, confident []backtest.Score
	var bands []backtest.Band
	for _, j := range jobs() {
		twice, err := backtest.Run(ctx, backtest.Config{Archive: a, Spec: wake.Spec{Rules: j.rules, ForHours: j.forHours, Confirmations: 2}})
		if err != nil {
			return err
		}
		aimed, err := backtest.Run(ctx, backtest.Config{Archive: a, Spec: wake.Spec{Rules: j.rules, ForHours: j.forHours, Confidence: target}, CrossValidate: true})
		if err != nil {
			return err
		}
		twice.Chosen.CalibrationGap = nil // its model may have seen this archive
		polling, standard = append(polling, aimed.Polling), append(standard, aimed.Default)
		confirmed, confident = append(confirmed, twice.Chosen), append(confident, aimed.Chosen)
		bands = pool(bands, aimed.Reliability)
	}

	heading(os.Stdout, "Policy")
	row(os.Stdout, "polling every 15 minutes", polling...)
	row(os.Stdout, "the default", standard...)
	row(os.Stdout, "2 confirmations", confirmed...)
	row(os.Stdout, fmt.Sprint("confidence ", target), confident...)
	heading(os.Stdout, "Job")
	for i, j := range jobs() {
		row(os.Stdout, j.name+", the default", standard[i])
		row(os.Stdout, fmt.Sprint(j.name, ", confidence ", target), confident[i])
	}

	plot, err := os.Create(plotPath)
	if err != nil {
		return err
	}
	return errors.Join(drawReliability(plot, bands), plot.Close())
}

func heading(w io.Writer, first string) {
	fmt.Fprintf(w, "\n| %s | False %% | Missed %% | Calls a wake | Wait, h | Calibration gap |\n|---|---|---|---|---|---|\n", first)
}

// row prints the mean of some scores.
func row(w io.Writer, name string, scores ...backtest.Score) {
	var sum backtest.Score
	n, gaps, gap := float64(len(scores)), 0.0, ""
	for _, s := range scores {
		sum.FalsePct, sum.MissedPct = sum.FalsePct+s.FalsePct, sum.MissedPct+s.MissedPct
		sum.Calls, sum.WaitHours = sum.Calls+s.Calls, sum.WaitHours+s.WaitHours
		if s.CalibrationGap != nil {
			gaps += *s.CalibrationGap
			gap = fmt.Sprintf("%.3f", gaps/n)
		}
	}
	fmt.Fprintf(w, "| %s | %.1f | %.1f | %.1f | %.1f | %s |\n", name, sum.FalsePct/n, sum.MissedPct/n, sum.Calls/n, sum.WaitHours/n, gap)
}
