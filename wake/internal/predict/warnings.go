package predict

import (
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// warningSources returns the sources of official warnings for a plan. It returns
// none if no rule reads warnings.
func (f *Fetcher) warningSources(p *decision.Plan) []forecast.Source {
	if !p.ReadsWarnings() {
		return nil
	}
	return f.Alerts.Sources(p.Source, p.Site)
}

// AddedMetrics returns the metrics that the fetcher adds to any source's forecast
// for a plan.
func (f *Fetcher) AddedMetrics(p *decision.Plan) rule.Metrics {
	if len(f.warningSources(p)) == 0 {
		return f.Client.Borrowed()
	}
	return f.Client.Borrowed() | rule.MetricsOf(rule.Warning)
}

// Fetch returns a forecast for a wake, with the official warnings that its rules
// read and what its station adds, and the upstream calls that it took. The caller
// sets the query's scope, which may serve other wakes too.
//
// If the forecast or the warnings cannot be had, the error says so. A wake that
// is watching a window then still gets the part that could be had, because either
// part alone can be enough to take the window back.
func (f *Fetcher) Fetch(
	ctx context.Context, p *decision.Plan, s *decision.State, q forecast.Query,
) (ready *Forecast, calls int, err error) {
	if p.Job != nil {
		return f.fetchJob(ctx, p, s, q)
	}
	if ready, calls, err = f.fetchWithWarnings(ctx, p, s, q); err == nil {
		ready = f.withStation(ctx, p, ready, &q)
	}
	return ready, calls, err
}

func (f *Fetcher) fetchWithWarnings(
	ctx context.Context, p *decision.Plan, s *decision.State, q forecast.Query,
) (ready *Forecast, calls int, err error) {
	ready, calls, err = f.fetchForecast(ctx, p, s, q)
	if q.Sources = f.warningSources(p); len(q.Sources) == 0 || err != nil && s.Status != spec.Watching {
		return ready, calls, err
	}
	q.Site = p.Site
	list, more, alertsErr := f.Alerts.fetch(ctx, q)
	calls += more
	switch {
	case alertsErr == nil && ready != nil:
		return f.withWarnings(ready, p, list), calls, err
	case alertsErr == nil:
		return f.withWarnings(f.Cache.Prepare(emptyForecast(p, s, list.FetchedAt), p.Timezone), p, list), calls, err
	case err != nil || !p.NeedsWarnings():
		return ready, calls, err
	}
	return ready, calls, alertsErr
}

// withWarnings returns the forecast with the warnings in its hours. The wakes that
// have the same warnings share it.
func (f *Fetcher) withWarnings(ready *Forecast, p *decision.Plan, list *alertList) *Forecast {
	return ready.version(version{alerts: fmt.Sprint(*list)}, func() *Forecast {
		merged := *ready.Fetched
		merged.Hours = list.Apply(merged.Hours)
		return f.Cache.Prepare(&merged, p.Timezone)
	})
}

// emptyForecast has the hours, with no values, that a watching wake's rules read
// from now on.
func emptyForecast(p *decision.Plan, s *decision.State, now time.Time) *forecast.Forecast {
	empty := &forecast.Forecast{Site: p.Site, Source: s.LastForecast.Source, Zone: s.LastForecast.Zone, FetchedAt: now}
	start, end := s.Current().Start, s.Latest().End.Add(timeutil.Hours(p.Needs.After))
	for start.After(now) {
		start = start.Add(-time.Hour)
	}
	for ; start.Before(end); start = start.Add(time.Hour) {
		empty.Hours = append(empty.Hours, rule.Hour{Start: start})
	}
	return empty
}
