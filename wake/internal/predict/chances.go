package predict

import (
	"cmp"
	"time"

	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
)

// An hour's random draws depend on the forecast this far to either side.
const drawContext = 6 * time.Hour

type chanceKey struct {
	rules *decision.ParsedRules
	start int64
}

// hourRange is the hours of a forecast that start in [from, until).
type hourRange struct {
	forecast    *Forecast
	from, until time.Time
}

// Chance returns the chance that the plan's window from start holds. Wakes with
// the same rules share the answer.
func (f *Forecast) Chance(p *decision.Plan, start time.Time) float64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := chanceKey{p.ParsedRules, start.Unix()}
	if chance, ok := f.chances[key]; ok {
		return chance
	}
	if f.chances == nil {
		f.chances = map[chanceKey]float64{}
	}
	f.chances[key] = f.hoursToDraw(p, start).outcomes().Chance(p.Set, p.ForHours, start)
	return f.chances[key]
}

// Basis tells in words what the chances rest on.
func (f *Forecast) Basis() string { return cmp.Or(f.basis, f.model.Basis()) }

// hoursToDraw returns the hours for which a window needs random draws. A wake
// with a target confidence weighs many windows, so it draws the whole forecast.
// Any other wake needs a chance only for the window that it announces.
func (f *Forecast) hoursToDraw(p *decision.Plan, start time.Time) hourRange {
	first, end := f.Series.Bounds()
	if p.Confidence > 0 {
		return hourRange{f, first, end}
	}
	from := start.Add(-timeutil.Hours(p.Set.NeedsAt(p.ForHours, start, f.Location).Before) - drawContext)
	for from.After(first) && len(f.Series.Hours(from, from.Add(time.Hour))) == 0 {
		from = from.Add(-time.Hour) // or the end of a gap would pass for the forecast's start
	}
	return hourRange{f, from, start.Add(timeutil.Hours(p.ForHours+p.Needs.After) + drawContext)}
}

func (r hourRange) outcomes() *confidence.Outcomes {
	f := r.forecast
	draws, ok := f.cache.draws.Get(r)
	if !ok {
		series := rule.NewSeries(f.Series.Hours(r.from, r.until), placeOf(f.Fetched, f.Location))
		draws = f.model.Outcomes(series, confidence.MadeAt(f.Fetched)).Given(f.measured)
		f.cache.draws.Add(r, draws)
	}
	return draws
}
