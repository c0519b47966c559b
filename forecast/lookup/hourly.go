package lookup

import (
	"context"
	"fmt"
	"math/bits"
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
// for one request, and at least skip+hours hours if it reaches so far.
//
// wanted names the metrics that matter, which may go beyond [Everyday]. A source
// that lacks any, or ends within the first skip hours, is a last resort. One that
// ends later is not, so that reading on to its end does not change the source.
func (s *Service) Hourly(ctx context.Context, q Query, skip, hours int, wanted rule.Metrics) (Hourly, error) {
	if skip < 0 || hours < 1 {
		return Hourly{}, badField("hours", "is %d and skip %d; they must be at least 1 and 0", hours, skip)
	}
	skip, hours = min(skip, MaxDays*24), min(hours, MaxDays*24)
	sources, err := sourcesFor[forecast.Source](s, &q, "forecasts")
	if err != nil {
		return Hourly{}, err
	}
	sources = prefer(sources, func(info forecast.Info) bool {
		return wanted&^info.Metrics == 0 && info.Horizon >= time.Duration(skip)*time.Hour
	})
	return bestAnswer(ctx, s, "hourly/"+q.Site.String(), sources, func(source forecast.Source) (Hourly, shortfall, error) {
		f, err := s.forecast(ctx, source, q.Site, skip+hours, wanted)
		if err != nil {
			return Hourly{}, 0, err
		}
		now := s.clock.Now()
		answer := Hourly{Origin: q.complete(source, originOf(f)), IssuedAt: f.IssuedAt, Hours: since(f.Hours, now)}
		if len(answer.Hours) == 0 {
			return Hourly{}, 0, unusable(source, "the forecast has no values from now on")
		}
		if info := source.Info(); info.Paged && !f.Complete && len(answer.Hours) >= skip+hours && f.Scope.Until.Sub(now) < info.Horizon {
			answer.Further = max(0, int(info.Horizon/time.Hour)-len(answer.Hours))
		}
		if len(answer.Hours) <= skip {
			return answer, noValues - shortfall(len(answer.Hours)), nil
		}
		lacking := wanted &^ rule.MetricsIn(answer.Hours)
		return answer, shortfall(bits.OnesCount64(uint64(lacking))), nil
	})
}

// forecast returns one source's forecast, with its gaps filled by empty hours.
func (s *Service) forecast(
	ctx context.Context, source forecast.Source, site forecast.Site, hours int, extra rule.Metrics,
) (*forecast.Forecast, error) {
	info := source.Info()
	from := s.clock.Now().Truncate(time.Hour)
	scope := forecast.Scope{Metrics: (Everyday | extra) & info.Metrics, From: from, Until: from.Add(info.Horizon)}
	reaches := func(f *forecast.Forecast) bool { return f.Complete || !f.Scope.Until.Before(scope.Until) }
	var enough func(*forecast.Forecast) bool
	if info.Paged {
		// Whole days, so that nearby requests share the pages that were paid for.
		scope.Until, enough = from.Add(min(time.Duration((hours+23)/24)*day, info.Horizon)), reaches
	}
	key := fmt.Sprintf("%s/hourly/%s/%x", info.Name, site, uint64(scope.Metrics))
	return load(ctx, s.cache, key, enough, func(held *forecast.Forecast) (entry, error) {
		req := forecast.Request{Site: site, Scope: scope}
		readingOn := held != nil && info.Paged && s.clock.Since(held.FetchedAt) < keepWeather
		if readingOn || held != nil && reaches(held) {
			req.Previous = held
		}
		fetched, err := s.client.Fetch(ctx, source, req)
		if err != nil {
			return entry{}, err
		}
		f := *fetched
		f.Hours, f.Members = fillGaps(f.Hours, from, from.Add(MaxDays*day)), nil
		if readingOn {
			f.FetchedAt = held.FetchedAt // its first hours may be that old
		}
		keep := min(max(keepWeather, f.Expires.Sub(f.FetchedAt)), day)
		if !f.IssuedAt.IsZero() {
			keep = min(keep, f.IssuedAt.Add(day).Sub(f.FetchedAt)) // by then the client would call it stale
		}
		e := entry{value: &f, bytes: cap(f.Hours) * hourBytes, expires: f.FetchedAt.Add(keep)}
		if info.Keep > 0 {
			e.forget = max(1, info.Keep-s.clock.Since(f.FetchedAt))
		}
		return e, nil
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
	return hours[startingFrom(hours, t.Add(1-time.Hour)):]
}
