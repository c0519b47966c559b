package predict

import (
	"cmp"
	"time"

	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
)

// Prediction returns the weather that might follow the forecast. Its draws are far
// larger than the forecast, so they are kept only for the forecasts last asked.
func (f *Forecast) Prediction() *confidence.Prediction {
	prediction, ok := f.cache.predictions.Get(f)
	if !ok {
		prediction = f.model.Predict(f.input, f.Location, f.measured...)
		f.cache.predictions.Add(f, prediction)
	}
	return prediction
}

type chanceKey struct {
	rules *decision.ParsedRules
	start int64
}

// Chance returns the chance that the plan's window from start holds. Wakes with
// the same rules share the answer.
func (f *Forecast) Chance(p *decision.Plan, start time.Time) float64 {
	if f.job != nil {
		return f.job.chance(start)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	key := chanceKey{p.ParsedRules, start.Unix()}
	if chance, ok := f.chances[key]; ok {
		return chance
	}
	if f.chances == nil {
		f.chances = map[chanceKey]float64{}
	}
	prediction := f.Prediction()
	f.chances[key] = prediction.ChanceOf(p.Set, rule.DrawSet{}) // unless the forecast has that start

	// The next starts are likely to be asked for too, and read mostly the same hours.
	read := p.ForHours + p.Set.NeedsAt(p.ForHours, start, f.Location).Before + p.Needs.After
	next := rule.Search{ForHours: p.ForHours, Earliest: start, Deadline: start.Add(timeutil.Hours(p.ForHours + read - 1))}
	for start, held := range prediction.HeldEach(p.Set, next) {
		f.chances[chanceKey{p.ParsedRules, start.Unix()}] = prediction.ChanceOf(p.Set, held)
	}
	return f.chances[key]
}

// ChanceOfAny returns the chance that at least one window of a search holds.
func (f *Forecast) ChanceOfAny(p *decision.Plan, q rule.Search) float64 {
	if f.job != nil {
		return f.job.chanceOfAny(q.Earliest, q.Deadline)
	}
	return f.Prediction().ChanceOfAny(p.Set, q)
}

// StatedChanceOfAny is [Forecast.ChanceOfAny] as users are shown it. It is nil if no
// chance can be stated, or if the forecast cannot judge any of the windows: a lack
// of data is no evidence of bad weather.
func (f *Forecast) StatedChanceOfAny(p *decision.Plan, q rule.Search) *float64 {
	if !f.judgesAny(p, q) {
		return nil
	}
	return p.Stated(f.ChanceOfAny(p, q))
}

// judgesAny reports whether the forecast has the values for some window.
func (f *Forecast) judgesAny(p *decision.Plan, q rule.Search) bool {
	if f.job != nil {
		return f.job.judgesAny(q)
	}
	start, end := f.Series.Bounds()
	last := timeutil.Earlier(end, q.Deadline).Add(-timeutil.Hours(q.ForHours))
	for ; !start.After(last); start = start.Add(time.Hour) {
		if !start.Before(q.Earliest) && p.Set.Judgeable(f.Series, start, q.ForHours) {
			return true
		}
	}
	return false
}

// Basis tells in words what the chances rest on.
func (f *Forecast) Basis() string {
	basis := cmp.Or(f.basis, f.model.Basis())
	if f.Uncorrected != nil {
		basis += " The hours are corrected to that station."
	}
	return basis
}
