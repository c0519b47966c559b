package main

import (
	"fmt"
	"io"
	"math"

	"github.com/weatherwake/weatherwake/wake/backtest"
)

// The columns of a table.
const (
	sureHeld = iota
	surePooled
	sureCount
	sureShare
	gap
	lean
	falseWakes
	missed
	wait
	calls
	columnCount
)

var columns = [columnCount]struct{ heading, format string }{
	{"Sure wakes that held, %", "%.1f"}, {"Pooled, %", "%.1f"}, {"Sure wakes", "%.0f"}, {"Share that are sure, %", "%.1f"}, {"Gap", "%.3f"}, {"Stated less held", "%+.3f"},
	{"False, %", "%.1f"}, {"Missed, %", "%.1f"}, {"Wait, h", "%.1f"}, {"Calls", "%.1f"},
}

// figures is a row. NaN is a figure that there is none of.
type figures [columnCount]float64

func scoreFigures(s backtest.Score) figures {
	none := math.NaN()
	return figures{none, none, none, none, none, none, s.FalsePct, s.MissedPct, s.WaitHours, s.Calls}
}

func chosenFigures(r *backtest.Report) figures {
	var stated, sure, held, excess float64
	for _, b := range r.Reliability {
		n := float64(b.Wakes)
		if stated, excess = stated+n, excess+n*(b.Stated-b.Held); b.From >= target {
			sure, held = sure+n, held+n*b.Held
		}
	}
	f := scoreFigures(r.Chosen)
	f[sureHeld], f[sureCount], f[sureShare] = 100*held/sure, sure, 100*sure/float64(r.Chosen.Wakes)
	f[gap], f[lean] = math.Abs(excess/stated), excess/stated
	return f
}

// meanOf returns each figure's mean over the jobs that have it. There a job with
// five sure wakes weighs as much as one with 500, so the sure wakes are also pooled.
func meanOf(reports []*backtest.Report, of func(*backtest.Report) figures) (mean figures) {
	var count figures
	var held float64
	for _, r := range reports {
		f := of(r)
		if f[sureCount] > 0 {
			held += f[sureCount] * f[sureHeld]
		}
		for i, v := range f {
			if !math.IsNaN(v) {
				mean[i], count[i] = mean[i]+v, count[i]+1
			}
		}
	}
	for i := range mean {
		mean[i] /= count[i]
	}
	mean[sureCount] *= count[sureCount]
	mean[surePooled] = held / mean[sureCount]
	return mean
}

func heading(w io.Writer, first string) {
	names, rule := "| "+first+" |", "|---|"
	for _, c := range columns {
		names, rule = names+" "+c.heading+" |", rule+"---|"
	}
	fmt.Fprintf(w, "\n%s\n%s\n", names, rule)
}

func row(w io.Writer, name string, f figures) {
	fmt.Fprintf(w, "| %s |", name)
	for i, v := range f {
		if !math.IsNaN(v) {
			fmt.Fprintf(w, " "+columns[i].format, v)
		}
		fmt.Fprint(w, " |")
	}
	fmt.Fprintln(w)
}
