package backtest

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
)

// scoreEvery is the time between the forecasts whose every start is scored.
const scoreEvery = 6 * time.Hour

// Step scores the chances after one step from a model's forecast to the stated
// chance. Its cases are every start that a wake could have chosen from, and not only
// those that were announced. All the steps of a report have the same cases.
type Step struct {
	// Name is "raw" for one model with the built-in errors, "blended" for all the
	// models with equal weights, and "corrected" or "calibrated" for what was learned.
	Name  string `json:"name"`
	Model string `json:"model,omitempty"` // of a raw step, if there are several
	Cases int    `json:"cases"`

	// Brier is the mean square of the chance less what happened, taken as 0 or 1. It
	// is 0 if perfect. Skill is 1 less its ratio to that of always stating the share of
	// cases that held: 1 if perfect, and 0 for knowing no more than that.
	Brier float64 `json:"brier"`
	Skill float64 `json:"skill"`

	// These are of the hours that windows are found in, whatever the chance.
	MissedPct float64 `json:"missed_pct"` // of the windows that held: those not shown
	FalsePct  float64 `json:"false_pct"`  // of the windows shown: those that failed
}

// stepCases is what one step said of each case.
type stepCases struct {
	Step
	chances []float32 // NaN where its forecast could not judge the window
	shown   []bool
}

// scoreSteps returns nothing if no chance can be stated for the rules.
func (t *trial) scoreSteps(ctx context.Context, months []*month) ([]Step, error) {
	if t.Brief || t.isJob() || len(t.Calibration.Unmodelled(t.rules)) > 0 {
		return []Step{}, nil
	}
	steps, source := t.steps(), t.source()
	learner := t.learning(source)
	var held []bool
	var next time.Time
	for _, m := range months {
		truth := t.truthFor(m)
		for _, at := range m.registered {
			if at.Before(next) {
				continue
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			next = at.Add(scoreEvery)
			model := m.model
			if t.Learn {
				model = learner.modelAt(at)
			}
			f := source.forecast(at)
			q := rule.Search{ForHours: t.Spec.ForHours, Earliest: at.Add(hours(t.Spec.MinNoticeHours)), Deadline: at.Add(t.within)}
			starts := t.scorableStarts(truth, f, q)
			for _, start := range starts {
				held = append(held, t.rules.Judge(truth, start, q.ForHours) == rule.Holds)
			}
			for _, step := range steps {
				step.add(t, f, model, q, starts)
			}
		}
	}
	return scoreOnCommonCases(steps, held), nil
}

// steps returns those that the archive and the configuration have.
func (t *trial) steps() (steps []*stepCases) {
	add := func(name, model string) { steps = append(steps, &stepCases{Step: Step{Name: name, Model: model}}) }
	if models := t.Archive.Models(); len(models) > 1 {
		for _, model := range models {
			add("raw", model)
		}
		add("blended", "")
	} else {
		add("raw", "")
	}
	switch {
	case t.Learn:
		add("corrected", "")
	case t.CrossValidate || t.Calibration != confidence.Default():
		add("calibrated", "")
	}
	return steps
}

// scorableStarts returns the starts that the forecast reaches and the truth can judge.
func (t *trial) scorableStarts(truth *rule.Series, f *forecast.Forecast, q rule.Search) (starts []time.Time) {
	for _, h := range f.Hours {
		if h.Start.Before(q.Earliest) || h.Start.Add(hours(q.ForHours)).After(q.Deadline) {
			continue
		}
		if v := t.rules.Judge(truth, h.Start, q.ForHours); v == rule.Holds || v == rule.Fails {
			starts = append(starts, h.Start)
		}
	}
	return starts
}

func (s *stepCases) add(t *trial, f *forecast.Forecast, learned *confidence.Model, q rule.Search, starts []time.Time) {
	model := learned
	if s.Name == "raw" || s.Name == "blended" {
		model = confidence.Default()
	}
	if s.Model != "" {
		f = memberAlone(f, s.Model)
	}
	prediction := model.Predict(f, t.place.Zone)
	expected := prediction.Forecast()
	if s.Name == "corrected" {
		expected = rule.NewSeries(prediction.Expected(), t.place)
	}
	chances := map[int64]float64{}
	for start, held := range prediction.HeldEach(t.rules, q) {
		chances[start.Unix()] = prediction.ChanceOf(t.rules, held)
	}
	for _, start := range starts {
		chance := math.NaN()
		if t.rules.Judgeable(expected, start, q.ForHours) {
			chance = chances[start.Unix()]
		}
		s.chances = append(s.chances, float32(chance))
		s.shown = append(s.shown, t.rules.Judge(expected, start, q.ForHours) == rule.Holds)
	}
}

// memberAlone returns one model's part of a forecast, after the blend's past hours.
func memberAlone(f *forecast.Forecast, model string) *forecast.Forecast {
	alone := *f
	alone.Hours, alone.Members = nil, nil
	for _, m := range f.Members {
		if m.Model == model && len(m.Hours) > 0 {
			past := slices.IndexFunc(f.Hours, func(h rule.Hour) bool { return !h.Start.Before(m.Hours[0].Start) })
			alone.Hours = slices.Concat(f.Hours[:max(0, past)], m.Hours)
		}
	}
	return &alone
}

// scoreOnCommonCases leaves out a model that could judge under a third of the
// cases, since it would leave the others too few.
func scoreOnCommonCases(steps []*stepCases, held []bool) []Step {
	unjudged := func(chance float32) bool { return math.IsNaN(float64(chance)) }
	steps = slices.DeleteFunc(steps, func(s *stepCases) bool {
		return s.Model != "" && 3*len(slices.DeleteFunc(slices.Clone(s.chances), unjudged)) < len(held)
	})
	var common []int
	for i := range held {
		if !slices.ContainsFunc(steps, func(s *stepCases) bool { return unjudged(s.chances[i]) }) {
			common = append(common, i)
		}
	}
	scored := []Step{}
	for _, s := range steps {
		if len(common) > 0 {
			scored = append(scored, s.score(common, held))
		}
	}
	return scored
}

func (s *stepCases) score(cases []int, held []bool) Step {
	var came, shown, both int
	squares := 0.0
	for _, i := range cases {
		miss := float64(s.chances[i])
		if held[i] {
			came, miss = came+1, 1-miss
		}
		if s.shown[i] {
			shown++
		}
		if s.shown[i] && held[i] {
			both++
		}
		squares += miss * miss
	}
	step, n := s.Step, float64(len(cases))
	step.Cases, step.Brier = len(cases), math.Round(1e5*squares/n)/1e5
	if rate := float64(came) / n; rate > 0 && rate < 1 {
		step.Skill = round(1 - squares/n/(rate*(1-rate)))
	}
	step.MissedPct, step.FalsePct = percent(came-both, max(1, came)), percent(shown-both, max(1, shown))
	return step
}
