package bench

import (
	"context"
	"errors"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	weekHours   = 168
	windowHours = 3
)

// reading is an hour as expr and the hand-written loop take it.
type reading struct{ Gust, Rain float64 }

// find searches a week whose only window is its last three hours. Every gust
// passes, so that neither rule is spared on any hour.
func find(ctx context.Context, z sizes) ([]row, error) {
	const want = weekHours - windowHours
	start := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	readings, hours := make([]reading, weekHours), make([]rule.Hour, weekHours)
	for i := range readings {
		readings[i].Gust = float64(10 + i%20)
		if i%windowHours == windowHours-1 && i < want {
			readings[i].Rain = 1
		}
		hours[i].Start = start.Add(time.Duration(i) * time.Hour)
		hours[i].Set(rule.WindGust, readings[i].Gust)
		hours[i].Set(rule.Precip, readings[i].Rain)
	}

	set, err := rule.ParseSet([]string{"wind_gust_kmh < 30", "precip_mm <= 0"})
	if err != nil {
		return nil, err
	}
	series, search := rule.NewSeries(hours, rule.Place{}), rule.Search{ForHours: windowHours, Earliest: start}
	ours := func() error {
		if w, _ := set.Find(series, search); !w.Start.Equal(hours[want].Start) {
			return errors.New("missed the window")
		}
		return nil
	}

	// At its best, expr has both rules in one typed program, and reuses its machine.
	program, err := expr.Compile("Gust < 30.0 && Rain <= 0.0", expr.Env(&reading{}), expr.AsBool())
	if err != nil {
		return nil, err
	}
	var machine vm.VM
	byExpr := func(r *reading) bool {
		holds, err := machine.Run(program, r)
		return err == nil && holds == true
	}

	f, err := race(ctx, z.rounds, nanoseconds,
		contender{"Set.Find", meanOf(z.loops, ours)},
		contender{"expr", meanOf(z.loops/10, func() error { return counted("hours", firstWindow(readings, byExpr), want) })},
		contender{"hand-written loop", meanOf(z.loops, func() error { return counted("hours", firstWindow(readings, byHand), want) })})
	if err != nil {
		return nil, err
	}
	return []row{{"Find a window in 168 hours, two rules, worst case", nanoseconds, f, []goal{
		atLeast("speed over expr's", ratio(f[1], f[0]), 30),
		noAllocation(ours),
	}}}, nil
}

func byHand(r *reading) bool { return r.Gust < 30 && r.Rain <= 0 }

func firstWindow(readings []reading, holds func(*reading) bool) int {
	run := 0
	for i := range readings {
		if run++; !holds(&readings[i]) {
			run = 0
		} else if run == windowHours {
			return i + 1 - windowHours
		}
	}
	return -1
}
