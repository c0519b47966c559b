package explain

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/webhook"
)

// Chart is a forecast as a wake's rules see it, for drawing.
type Chart struct {
	Zone      *time.Location
	FetchedAt time.Time
	Traces    []rule.Trace
}

// Chart traces a condition over the hours in [from, until) of the forecast that
// was kept from a source. If none was kept, the chart is empty.
func (e *Explainer) Chart(ctx context.Context, c webhook.Condition, owner, source string, from, until time.Time) (Chart, error) {
	parsed, err := e.Rules.Parse(c.Rules, c.ForHours)
	if err != nil {
		return Chart{}, err
	}
	site := decision.Site{Lat: c.Location.Latitude, Lng: c.Location.Longitude}
	p := &decision.Plan{Terms: decision.Terms{Site: site, ForHours: c.ForHours, Timezone: c.Timezone, Owner: owner, Station: c.Station}, ParsedRules: parsed}
	if f := e.NewBatch().keptForecast(ctx, p, source); f != nil {
		return chartOf(f, p, from, until), nil
	}
	return Chart{}, nil
}

func chartOf(f *predict.Forecast, p *decision.Plan, from, until time.Time) Chart {
	_, end := f.Series.Bounds()
	chart := Chart{Zone: f.Location, FetchedAt: f.FetchedAt}
	for _, r := range p.Set.Rules() {
		chart.Traces = append(chart.Traces, r.Trace(f.Series, from, timeutil.Earlier(until, end), p.ForHours))
	}
	return chart
}
