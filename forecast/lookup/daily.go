package lookup

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// Daily returns every day that a source forecasts, from the one under way.
// days (1 to [MaxDays]) is how many are needed: a source that cannot reach so
// far is a last resort. So is a forecast made over a day ago, which is marked as
// stale.
//
// The dates are the site's own, whatever the query's Timezone, unless nothing
// else tells the site's zone.
func (s *Service) Daily(ctx context.Context, q Query, days int) (Daily, error) {
	if days < 1 || days > MaxDays {
		return Daily{}, badField("days", "is %d; it must be from 1 to %d", days, MaxDays)
	}
	sources, err := sourcesFor[forecast.Source](s, &q, "forecasts")
	if err != nil {
		return Daily{}, err
	}
	sources = prefer(sources, func(info forecast.Info) bool { return info.Horizon >= time.Duration(days-1)*day })
	key := "daily/" + q.Site.String()
	return bestAnswer(ctx, s, key, sources, func(source forecast.Source) (Daily, shortfall, error) {
		daily, err := s.daily(ctx, source, q, key)
		if err != nil {
			return Daily{}, 0, err
		}
		now := s.clock.Now()
		first := slices.IndexFunc(daily.Days, func(d Day) bool { return d.End.After(now) })
		if first < 0 {
			return Daily{}, 0, unusable(source, "the forecast is stale: it has no day from today on")
		}
		age := now.Sub(daily.Days[0].End) // at least, as that day was under way when it was made
		coming := daily.Days[first:min(len(daily.Days), first+MaxDays)]
		answer := Daily{Origin: q.origin(source, daily.Origin, daily.AsOf), Days: coming, Stale: age > day}
		switch {
		case !slices.ContainsFunc(answer.Days, known):
			return answer, noValues, nil
		case answer.Stale:
			return answer, shortfall(age), nil
		default:
			return answer, shortfall(max(0, days-len(answer.Days))), nil
		}
	})
}

// known reports whether anything is said of the day's weather.
func known(d Day) bool {
	return d.Condition != "" || cmp.Or(d.High, d.Low, d.Precip, d.PrecipProbability, d.WindSpeed, d.WindGust, d.UVIndex) != nil
}

// daily returns one source's days, in a slice of their own.
func (s *Service) daily(ctx context.Context, source forecast.Source, q Query, key string) (Daily, error) {
	forecaster, ok := source.(DailySource)
	if !ok {
		f, err := s.forecast(ctx, source, q.Site, MaxDays*24, 0)
		if err != nil {
			return Daily{}, err
		}
		hourly := Hourly{Origin: originOf(f), Hours: since(f.Hours, s.clock.Now())}
		hourly.Zone = feed.Zone(q.Zone, f.Zone, q.Timezone)
		return Daily{Origin: hourly.Origin, Days: hourly.Days(q.Site)}, nil
	}
	cached, fetchedAt, err := request(ctx, s, source, key, keepWeather, func(up *forecast.Upstream) (*Daily, int, error) {
		daily, err := forecaster.Daily(ctx, up, q.Site, MaxDays)
		if err != nil {
			return nil, 0, err
		}
		return daily, 2 * len(daily.Days) * itemBytes, nil
	})
	if err != nil {
		return Daily{}, err
	}
	daily := Daily{Origin: cached.Origin, Days: slices.Clone(cached.Days)}
	daily.Zone, daily.AsOf = feed.Zone(cached.Zone, q.Zone, q.Timezone), fetchedAt
	for i := range daily.Days {
		if err := daily.Days[i].complete(daily.Location()); err != nil {
			return Daily{}, unusable(source, "the reply has a bad date: %w", err)
		}
	}
	return daily, nil
}

// complete fills in a day's bounds, and drops what cannot be true.
func (d *Day) complete(zone *time.Location) error {
	date, err := time.Parse(time.DateOnly, d.Date)
	if err != nil {
		return err
	}
	if d.Start.IsZero() || d.End.IsZero() {
		d.Start, d.End = midnight(date, zone), midnight(date.Add(day), zone)
	}
	if feed.Polar(d.Sunrise, d.Sunset) {
		d.Sunrise, d.Sunset = time.Time{}, time.Time{}
	}
	d.Precip = within(d.Precip, 0, feed.WettestDay)
	d.High, d.Low = plausible(rule.Temperature, d.High), plausible(rule.Temperature, d.Low)
	d.WindSpeed, d.WindGust = plausible(rule.WindSpeed, d.WindSpeed), plausible(rule.WindGust, d.WindGust)
	d.WindDirection = plausible(rule.WindDirection, d.WindDirection)
	d.PrecipProbability = plausible(rule.PrecipProbability, d.PrecipProbability)
	d.UVIndex = plausible(rule.UVIndex, d.UVIndex)
	return nil
}
