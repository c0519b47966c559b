package lookup

import (
	"context"
	"fmt"
	"sort"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

const day = 24 * time.Hour

// Everyday holds the metrics that every hourly lookup asks for. The rest may
// cost a source further requests.
const Everyday rule.Metrics = 1<<rule.Temperature | 1<<rule.FeelsLike | 1<<rule.DewPoint | 1<<rule.Humidity |
	1<<rule.WindSpeed | 1<<rule.WindGust | 1<<rule.WindDirection |
	1<<rule.Precip | 1<<rule.PrecipProbability | 1<<rule.PrecipType | 1<<rule.ThunderProbability | 1<<rule.Snow |
	1<<rule.CloudCover | 1<<rule.Visibility | 1<<rule.UVIndex | 1<<rule.Condition

// Hourly returns the forecast from the hour under way, with no gaps: an hour
// that the source leaves out has no values. It holds all that the source gives
// for one request, and at least the given number of hours if it reaches so far.
// extra names any metrics wanted besides [Everyday].
func (s *Service) Hourly(ctx context.Context, q Query, hours int, extra rule.Metrics) (Hourly, error) {
	if hours < 1 {
		return Hourly{}, badField("hours", "is %d; it must be at least 1", hours)
	}
	sources, err := plan[forecast.Source](s, &q, "forecasts")
	if err != nil {
		return Hourly{}, err
	}
	return firstAnswer(ctx, s, "hourly/"+q.Site.String(), sources, func(source forecast.Source) (Hourly, error) {
		f, err := s.forecast(ctx, source, q.Site, hours, extra)
		if err != nil {
			return Hourly{}, err
		}
		now := s.clock.Now()
		answer := Hourly{Origin: q.origin(source, f.Zone), IssuedAt: f.IssuedAt, Hours: since(f.Hours, now)}
		if len(answer.Hours) == 0 {
			return Hourly{}, unusable(source, "the forecast has no values from now on")
		}
		if info := source.Info(); info.Paged && !f.Complete && len(answer.Hours) >= hours {
			answer.Further = max(0, int(info.Horizon/time.Hour)-len(answer.Hours))
		}
		return answer, nil
	})
}

// forecast returns one source's forecast, with its gaps filled by empty hours.
func (s *Service) forecast(ctx context.Context, source forecast.Source, site forecast.Site, hours int, extra rule.Metrics) (*forecast.Forecast, error) {
	info := source.Info()
	from := s.clock.Now().Truncate(time.Hour)
	scope := forecast.Scope{Metrics: (Everyday | extra) & info.Metrics, From: from, Until: from.Add(info.Horizon)}
	key := fmt.Sprintf("%s/hourly/%s/%x", info.Name, site, uint64(scope.Metrics))
	if info.Paged {
		// Whole days, so that nearby requests share the pages that were paid for.
		days := (min(hours, MaxDays*24) + 23) / 24
		scope.Until = from.Add(min(time.Duration(days)*day, info.Horizon))
		key += fmt.Sprint("/", scope.Until.Unix())
	}
	return load(ctx, s.cache, key, func(expired *forecast.Forecast) (entry, error) {
		req := forecast.Request{Site: site, Scope: scope}
		if expired != nil && (expired.Complete || !expired.Scope.Until.Before(scope.Until)) {
			req.Previous = expired
		}
		fetched, err := s.client.Fetch(ctx, source, req)
		if err != nil {
			return entry{}, err
		}
		f, now := *fetched, s.clock.Now()
		f.Hours = fillGaps(f.Hours, from, from.Add(MaxDays*day))
		keep := min(max(keepWeather, f.Expires.Sub(now)), day)
		if !f.IssuedAt.IsZero() {
			keep = min(keep, f.IssuedAt.Add(day).Sub(now)) // by then the client would call it stale
		}
		return entry{value: &f, bytes: cap(f.Hours) * hourBytes, expires: now.Add(keep), forget: info.Keep}, nil
	})
}

// fillGaps returns the hours that overlap [from, until), with an empty one in
// each gap, up to the last that has a value. It keeps to the source's own
// grid, which in some zones is on the half hour.
func fillGaps(hours []rule.Hour, from, until time.Time) []rule.Hour {
	filled := make([]rule.Hour, 0, len(hours))
	next := from
	for _, h := range since(hours, from) {
		if h.Metrics() == 0 || !h.Start.Before(until) {
			continue
		}
		for gap := h.Start.Sub(next).Truncate(time.Hour); gap > 0; gap -= time.Hour {
			filled = append(filled, rule.Hour{Start: h.Start.Add(-gap)})
		}
		filled, next = append(filled, h), h.Start.Add(time.Hour)
	}
	return filled
}

// since returns the hours that end after t.
func since(hours []rule.Hour, t time.Time) []rule.Hour {
	return hours[sort.Search(len(hours), func(i int) bool { return hours[i].Start.Add(time.Hour).After(t) }):]
}
