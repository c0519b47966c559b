package predict

import (
	"math"
	"time"

	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
)

// SearchChances gives the chances of one plan's windows within a search, all
// from one set of random draws. It is a [decision.Chances].
type SearchChances struct {
	*Forecast
	plan     *decision.Plan
	search   rule.Search
	outcomes *confidence.Outcomes
}

// ChancesWithin draws the hours that the search can read.
func (f *Forecast) ChancesWithin(p *decision.Plan, q rule.Search) *SearchChances {
	hours := f.hoursToDraw(p, timeutil.RoundUp(q.Earliest, time.Hour).Add(-time.Hour))
	hours.until = timeutil.Later(hours.until, timeutil.RoundUp(q.Deadline, time.Hour).Add(timeutil.Hours(p.Needs.After)+drawContext))
	return &SearchChances{Forecast: f, plan: p, search: q, outcomes: hours.outcomes()}
}

// Chance returns the chance that the search's window from start holds.
func (c *SearchChances) Chance(p *decision.Plan, start time.Time) float64 {
	return c.outcomes.Chance(p.Set, p.ForHours, start)
}

// OfAny returns the chance that some window of the search holds, as users are
// shown it. It is nil if no chance can be stated, or if the forecast cannot
// judge any of the windows: a lack of data is no evidence of bad weather.
func (c *SearchChances) OfAny() *float64 {
	if c.plan.NoChance || !c.judgesAny() {
		return nil
	}
	return new(math.Round(c.outcomes.ChanceOfAny(c.plan.Set, c.search)*1000) / 1000)
}

// judgesAny reports whether the forecast has the values for some window.
func (c *SearchChances) judgesAny() bool {
	start, end := c.Series.Bounds()
	for last := timeutil.Earlier(end, c.search.Deadline).Add(-timeutil.Hours(c.search.ForHours)); !start.After(last); start = start.Add(time.Hour) {
		if !start.Before(c.search.Earliest) && c.plan.Set.Judgeable(c.Series, start, c.search.ForHours) {
			return true
		}
	}
	return false
}

// Lacks warns if the forecast lacks a metric or the past hours that the rules need.
func (f *Forecast) Lacks(p *decision.Plan, now time.Time) (warnings []string) {
	if lacking := p.Lacking(&f.Forecast, now); lacking != "" {
		return []string{"No window can be announced from this forecast: " + lacking + "."}
	}
	return nil
}
