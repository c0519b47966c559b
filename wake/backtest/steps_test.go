package backtest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

func TestEveryStartIsScored(t *testing.T) {
	// Of the eight starts, the forecast shows the first four, and the last six hold.
	a := archiveOf(t, gusts(0, "WW......"), issued(0, "....WWWW"), issued(8, "."))
	r := run(t, backtest.Config{Archive: a, Spec: wake.Spec{Rules: calm, WithinHours: 8}})
	f := &forecast.Forecast{Hours: a.At(0).Hours, Site: a.At(0).Site, FetchedAt: at(0)}
	rules, err := rule.ParseSet(calm)
	if err != nil {
		t.Fatal(err)
	}
	brier := 0.0
	for start, held := range []float64{0, 0, 1, 1, 1, 1, 1, 1} {
		brier += math.Pow(confidence.Default().Predict(f, nil).Chance(rules, 1, at(float64(start)))-held, 2) / 8
	}
	want := []backtest.Step{{Name: "raw", Cases: 8, Brier: brier, Skill: 1 - brier/(0.75*0.25), MissedPct: 66.667, FalsePct: 50}}
	if diff := cmp.Diff(want, r.Steps, cmpopts.EquateApprox(0, 0.001)); diff != "" {
		t.Error(diff)
	}
}

func TestModelsAreScoredAloneBlendedAndCorrected(t *testing.T) {
	// The station is 4 °C colder than two models agree, and each has an error of its own.
	random := rand.New(rand.NewPCG(1, 2))
	celsius := func(hour int, off float64) rule.Hour {
		h := rule.Hour{Start: at(float64(hour))}
		h.Set(rule.Temperature, 12+8*math.Sin(float64(hour)/5)+off)
		return h
	}
	var truth []rule.Hour
	var issuances []archive.Issuance
	for hour := range 20 * 24 {
		truth = append(truth, celsius(hour, random.NormFloat64()/2-4))
		if hour%12 > 0 {
			continue
		}
		for _, model := range []string{"one", "two"} {
			is, off := issued(hour, ""), 3*random.NormFloat64()
			is.Source = model
			for lead := range 24 {
				is.Hours = append(is.Hours, celsius(hour+lead, off))
			}
			issuances = append(issuances, is)
		}
	}
	spec := wake.Spec{Rules: []string{"temperature_c < 8"}, WithinHours: 12}
	steps := run(t, backtest.Config{Archive: archiveOf(t, truth, issuances...), Spec: spec, Learn: true, Every: 12 * time.Hour}).Steps
	var names []string
	for _, s := range steps {
		names = append(names, fmt.Sprint(s.Name, " ", s.Model, " ", s.Cases))
	}
	if diff := cmp.Diff([]string{"raw one 468", "raw two 468", "blended  468", "corrected  468"}, names); diff != "" {
		t.Fatal(diff)
	}
	if blended := steps[2]; blended.Brier > max(steps[0].Brier, steps[1].Brier) || steps[3].Brier > blended.Brier/2 {
		t.Errorf("each step should gain: %+v", steps)
	}
}
