// Package predict turns a site's forecast, station and warnings into what a
// decision reads. Wakes share the work: parsed rules, hourly series and chances.
package predict

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// Fetcher gets prepared forecasts from the sources that suit a plan.
type Fetcher struct {
	Client *forecast.Client
	Cache  *Forecasts
	Alerts *AlertReader
	Clock  clockwork.Clock

	Stations Stations // nil if no station adds to forecasts
}

// Scope returns all that a wake's rules could read.
func Scope(p *decision.Plan, s *decision.State, now time.Time) forecast.Scope {
	from, until := p.HoursRead(s, now)
	return forecast.Scope{Metrics: p.Needs.Metrics, From: from, Until: until}
}

// fetchForecast gets the forecast alone, from the first source that suits. If only a
// supplement fails, a watching wake gets the rest with the error.
func (f *Fetcher) fetchForecast(
	ctx context.Context, p *decision.Plan, s *decision.State, q forecast.Query,
) (ready *Forecast, calls int, err error) {
	if q.Sources, err = f.Sources(p); err != nil {
		return nil, 0, err
	}
	added := f.AddedMetrics(p)
	q.Site, q.Suits = p.Site, func(held rule.Metrics) bool { return p.CanJudge(held | added) }
	if len(q.Sources) > 1 {
		q.Reaches = func(fetched *forecast.Forecast) bool {
			ready := f.Cache.shared(fetched, p.Timezone)
			if p.Station != "" { // the station may have the past hours that this source lacks
				ready = f.withStation(ctx, p, ready, &q)
			}
			series, now := ready.Series, record.Now(f.Clock)
			return p.Covers(s, series, now) && (!q.Preview || answersPreview(p, series, horizonAfter(q.Sources, fetched.Source), now))
		}
	}
	fetched, calls, err := f.Client.Forecast(ctx, q)
	if err != nil && (fetched == nil || s.Status != spec.Watching) {
		return nil, calls, err
	}
	if p.NeedsZone() && p.Timezone == "" {
		if _, err := forecast.LoadZone(fetched.Zone); err != nil {
			return nil, calls, forecast.Errorf(forecast.Permanent,
				"%s gave no time zone for the site, and the wake reads local time; register again with timezone", fetched.Source)
		}
	}
	return f.Cache.shared(fetched, p.Timezone), calls, err
}

// answersPreview reports whether a forecast shows a window, or has all the hours
// in which a source with the given horizon might show one. A check needs only the
// hours within the lead, but a preview speaks for all up to the deadline.
func answersPreview(p *decision.Plan, series *rule.Series, horizon time.Duration, now time.Time) bool {
	search := p.Search(now)
	if _, found := p.Set.Find(series, search); found {
		return true
	}
	if horizon > 0 {
		search.Deadline = timeutil.Earlier(search.Deadline, now.Add(horizon-timeutil.Hours(p.Needs.After)))
	}
	return len(p.Set.Unreached(series, search)) == 0
}

// horizonAfter returns the longest horizon of the sources after the one named.
func horizonAfter(sources []forecast.Source, name string) (horizon time.Duration) {
	for _, s := range slices.Backward(sources) {
		if s.Info().Name == name {
			break
		}
		horizon = max(horizon, s.Info().Horizon)
	}
	return horizon
}

// Kept returns the last forecast that was fetched from a source for the plan's
// site, or nil if none can be read. It makes no upstream call.
func (f *Fetcher) Kept(ctx context.Context, p *decision.Plan, source string) *Forecast {
	fetched, _ := f.Client.Kept(ctx, source, p.Site)
	if fetched == nil {
		return nil
	}
	ready := f.Cache.Prepare(fetched, p.Timezone)
	if list := f.Alerts.kept(ctx, f.warningSources(p), p.Site); list != nil {
		ready = f.withWarnings(ready, p, list)
	}
	return f.withStation(ctx, p, ready, nil)
}

// Sources returns the sources to try for a plan, in order.
func (f *Fetcher) Sources(p *decision.Plan) ([]forecast.Source, error) {
	candidates, err := f.Client.Candidates(p.Source, p.Site)
	if err != nil {
		return nil, err
	}
	added := f.AddedMetrics(p)
	if p.NeedsWarnings() && !added.Has(rule.Warning) {
		return nil, forecast.Errorf(forecast.NoCoverage,
			"no source has official warnings for this site; nws has them in the United States, and google in some other countries")
	}
	var reasons []string
	candidates = slices.DeleteFunc(candidates, func(s forecast.Source) bool {
		reason := whyUnsuited(s.Info(), added, p)
		reasons = append(reasons, reason)
		return reason != ""
	})
	if len(candidates) == 0 {
		return nil, forecast.Errorf(forecast.Permanent, "%s", strings.Join(reasons, "; "))
	}
	return candidates, nil
}

// whyUnsuited tells why a source cannot serve a plan, or returns "".
func whyUnsuited(info forecast.Info, added rule.Metrics, p *decision.Plan) string {
	if rules := p.Set.UnjudgedWith(info.Metrics|added, info.Custom); len(rules) > 0 {
		return fmt.Sprintf("%s cannot judge %q, as it lacks the metric (name another source, or add `missing ok`)", info.Name, rules[0])
	}
	if p.NeedsZone() && p.Timezone == "" && !info.Zones {
		return info.Name + " gives no time zone, which a rule on local time or notify_between needs (set timezone)"
	}
	if reach := timeutil.Hours(p.MinNoticeHours + p.ForHours + p.Needs.After); info.Horizon > 0 && reach > info.Horizon {
		return fmt.Sprintf("%s forecasts %.0f hours ahead, and this wake needs %.0f", info.Name, info.Horizon.Hours(), reach.Hours())
	}
	return ""
}

// Attribution returns the credit for what a plan reads from the named source, or ""
// if the client has no such source.
func (f *Fetcher) Attribution(p *decision.Plan, source string) string {
	if p.ParsedRules == nil { // the wake cannot be read
		return ""
	}
	return f.Client.Attribution(source, p.Site, p.Needs.Metrics)
}

// LikelySource describes the source that a wake's next check will probably use:
// the one that answered last, or else the first to try. It is zero if none suits.
func (f *Fetcher) LikelySource(p *decision.Plan, s *decision.State) forecast.Info {
	if info, ok := f.Client.Info(s.LastForecast.Source); ok {
		return info
	}
	if sources, err := f.Sources(p); err == nil {
		return sources[0].Info()
	}
	return forecast.Info{}
}
