//go:build integration

package backtest_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

const (
	wholeDay  = 24 * time.Hour
	wakeEvery = 6 * time.Hour
	wakeLife  = 2 * wholeDay

	// One run from the start of an archive has too few wakes in a week to show a
	// gap. So each stretch of this length gets a model learned afresh on the days
	// just before it, and the stretches are scored together.
	stretch = 14 * wholeDay
)

// printLearningCurve prints the mean gap over the jobs after some days of learning.
func printLearningCurve(ctx context.Context, a *archive.Archive, jobs []job) error {
	lengths := []int{0, 7, 14, 30, 90}
	first, last := a.Span()
	from := first.Truncate(wholeDay).Add(time.Duration(1+slices.Max(lengths)) * wholeDay)
	var registered []time.Time
	for at := from; at.Add(wakeLife).Before(last); at = at.Add(wakeEvery) {
		registered = append(registered, at)
	}
	if len(registered) == 0 {
		return nil // the archive is too short
	}
	fmt.Print("\n| Days learned | Gap |\n|---|---|\n")
	for _, days := range lengths {
		var models []*confidence.Model
		for start := from; start.Before(last.Add(stretch)); start = start.Add(stretch) {
			models = append(models, learnBetween(a, start.AddDate(0, 0, -days), start))
		}
		mean := 0.0
		for _, j := range jobs {
			gap, err := gapOf(ctx, a, j, registered, func(at time.Time) *confidence.Model { return models[at.Sub(from)/stretch] })
			if err != nil {
				return err
			}
			mean += gap / float64(len(jobs))
		}
		fmt.Printf("| %d | %.3f |\n", days, mean)
	}
	return nil
}

func fetch(a *archive.Archive, at time.Time) *forecast.Forecast {
	is := a.At(a.Latest(at))
	return &forecast.Forecast{Hours: is.Hours, Members: is.Members, Site: is.Site, IssuedAt: is.IssuedAt, FetchedAt: at}
}

func learnBetween(a *archive.Archive, from, until time.Time) *confidence.Model {
	var learner confidence.Learner
	outside := func(o forecast.Observation) bool { return o.Hour.Start.Before(from) || o.Hour.Start.After(until) }
	measured := slices.DeleteFunc(a.Observations(), outside)
	for at := from; !at.After(until); at = at.Add(wakeEvery) {
		learner.AddObservations(measured, at)
		learner.AddForecast(fetch(a, at), 0)
	}
	return learner.Model("learned")
}

type modelAt = func(time.Time) *confidence.Model

func gapOf(ctx context.Context, a *archive.Archive, j job, registered []time.Time, modelAt modelAt) (float64, error) {
	rules, err := rule.ParseSet(j.rules)
	if err != nil {
		return 0, err
	}
	var latest *forecast.Forecast
	replay := wake.Replay{Spec: j.spec(), Calibration: confidence.Default(), CalibrationAt: modelAt}
	replay.Forecast = func(at time.Time) *forecast.Forecast {
		if latest == nil || !latest.FetchedAt.Equal(at) {
			latest = fetch(a, at)
		}
		return latest
	}
	replay.Spec.Site, replay.Spec.Station = a.At(0).Site, "truth"
	results, err := replay.Run(ctx, registered)
	happened, _ := a.Truth(0)
	truth := rule.NewSeries(happened, rule.Place{})
	var excess, scored float64
	for _, r := range results {
		if r.Window == nil {
			continue
		}
		switch rules.Judge(truth, r.Window.Start, j.forHours) {
		case rule.Holds:
			excess, scored = excess+*r.Confidence-1, scored+1
		case rule.Fails:
			excess, scored = excess+*r.Confidence, scored+1
		case rule.Missing, rule.Unreached:
		}
	}
	return math.Abs(excess / scored), err
}
