package rule_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// randomJob has up to four steps, each on a world of its own with the same hours.
func randomJob(seed uint64) (job rule.Job, all []*rule.Series, deadline int) {
	rng := rand.New(rand.NewPCG(seed, 2))
	for range 2 + rng.IntN(3) {
		gusts := make([]float64, 14+rng.IntN(20))
		for i := range gusts {
			gusts[i] = pick(rng, 10, 10, 10, 10, 10, 20, 40, 50, math.NaN())
		}
		text := pick(rng, "wind_gust_kmh < 30", "wind_gust_kmh < 15 during start-1h..end", "mean wind_gust_kmh < 20")
		rules, _ := rule.ParseSet([]string{text})
		step := rule.Step{Rules: rules, ForHours: 1 + rng.IntN(4), MinWait: rng.IntN(3), Alongside: rng.IntN(4) == 0}
		step.MaxWait = step.MinWait + pick(rng, 0, 1, 5)
		job, all = append(job, step), append(all, series(columns{rule.WindGust: gusts}))
	}
	return job, all, 10 + rng.IntN(30)
}

// firstPlan tries every combination of starts in order, from those that are chosen.
func firstPlan(job rule.Job, deadline int, allowed func(step, hour int) bool, chosen ...int) []time.Time {
	step := len(chosen) - 1
	hour := chosen[step]
	if hour+job[step].ForHours > deadline || !allowed(step, hour) {
		return nil
	}
	if step == len(job)-1 {
		var starts []time.Time
		for _, hour := range chosen {
			starts = append(starts, at(hour))
		}
		return starts
	}
	next := job[step+1]
	from, to := hour+job[step].ForHours+next.MinWait, hour+job[step].ForHours+next.MaxWait
	if next.Alongside {
		from, to = hour, hour
	}
	for ; from <= to; from++ {
		if starts := firstPlan(job, deadline, allowed, append(slices.Clip(chosen), from)...); starts != nil {
			return starts
		}
	}
	return nil
}

func TestThePlannerAgreesWithBruteForce(t *testing.T) {
	planned, explained, moved := 0, 0, 0
	for seed := range uint64(600) {
		job, all, deadline := randomJob(seed)
		planner := job.Planner(all, at(deadline))
		verdict := func(step, hour int) rule.Verdict {
			return job[step].Rules.Judge(all[step], at(hour), job[step].ForHours)
		}
		holds := func(step, hour int) bool { return verdict(step, hour) == rule.Holds }
		held := func(step int, start time.Time) rule.DrawSet {
			return rule.DrawSet{map[bool]uint64{true: 1}[holds(step, int(start.Sub(tuesday).Hours()))]}
		}
		var runs []rule.Window
		for hour := range min(deadline, 14) {
			want := firstPlan(job, deadline, holds, hour)
			possible := firstPlan(job, deadline, func(step, hour int) bool { return verdict(step, hour) != rule.Fails }, hour) != nil
			if got := planner.Plan(at(hour)); !slices.Equal(got, want) || (planner.Judge(at(hour)) != rule.Fails) != possible {
				t.Fatalf("seed %d, from %d: %v and %v, want %v", seed, hour, got, planner.Judge(at(hour)), want)
			}
			if planner.HeldInAny(at(hour), at(hour), held).Has(0) != (want != nil) {
				t.Fatalf("seed %d, from %d: the draws disagree with %v", seed, hour, want)
			}
			replanned := planner.Replan(rule.Progress{Starts: []time.Time{at(hour)}, Now: at(0)})
			if (replanned != nil) != possible || (want != nil && !slices.Equal(replanned, want)) {
				t.Fatalf("seed %d, from %d: replanned as %v, want %v", seed, hour, replanned, want)
			}
			if moved += len(replanned); want != nil && runs == nil {
				runs = slices.Collect(planner.Runs(at(0)))
				if planned++; runs[0].Start != at(hour) || !planner.HeldInAny(at(0), at(deadline), held).Has(0) {
					t.Fatalf("seed %d: the runs are %v, want the first from %d", seed, runs, hour)
				}
			}
		}
		if step, miss, ok := planner.Explain(at(0)); ok {
			if explained++; runs != nil || holds(step, int(miss.Start.Sub(tuesday).Hours())) {
				t.Fatalf("seed %d: step %d is blamed: %s", seed, step, miss.Summary)
			}
		}
	}
	if planned < 100 || explained < 30 || moved == 0 {
		t.Errorf("only %d jobs had a plan, and %d an explanation", planned, explained)
	}
}

func TestAStepAtASiteWhoseHoursBeginAtHalfPastNeedsAllThatItTouches(t *testing.T) {
	calm := rule.Step{Rules: parse(t, "wind_gust_kmh < 30"), ForHours: 1, Alongside: true}
	other := rule.NewSeries(hoursFrom(tuesday.Add(-30*time.Minute), columns{rule.WindGust: {9, 50, 9, 9, 50}}), rule.Place{})
	planner := rule.Job{calm, calm}.Planner([]*rule.Series{series(columns{rule.WindGust: make([]float64, 5)}), other}, at(5))
	if got := slices.Collect(planner.Runs(at(0))); !slices.Equal(got, []rule.Window{{at(2), at(3), at(3)}}) {
		t.Errorf("got %v", got)
	}
}
