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

// staleAfter allows for a station that reports hourly and has missed a report.
const staleAfter = 150 * time.Minute

// Current returns the weather now. If all that any source has is an old
// report, it returns the newest such, marked as stale.
func (s *Service) Current(ctx context.Context, q Query) (Current, error) {
	sources, err := sourcesFor[forecast.Source](s, &q, "current conditions")
	if err != nil {
		return Current{}, err
	}
	key := "current/" + q.Site.String()
	return bestAnswer(ctx, s, key, sources, func(source forecast.Source) (Current, shortfall, error) {
		c, err := s.current(ctx, source, q, key)
		short := s.staleness(c.Time)
		c.Precip, c.Stale = plausible(rule.Precip, c.Precip), short > 0
		if c.Values.Metrics() == 0 && c.Precip == nil {
			short = noValues
		}
		return c, short, err
	})
}

func (s *Service) current(ctx context.Context, source forecast.Source, q Query, key string) (Current, error) {
	if observer, ok := source.(CurrentSource); ok {
		return request(ctx, s, source, q, key, keepWeather, func(up *forecast.Upstream) (*Current, error) {
			return observer.Current(ctx, up, q.Site)
		})
	}
	f, err := s.forecast(ctx, source, q.Site, 1, 0)
	if err != nil {
		return Current{}, err
	}
	hours := since(f.Hours, s.clock.Now())
	if len(hours) == 0 || hours[0].Metrics() == 0 {
		return Current{}, unusable(source, "the forecast has no values for this hour")
	}
	c := Current{Origin: q.complete(source, originOf(f)), Time: hours[0].Start, Values: hours[0]}
	if amount, ok := hours[0].Value(rule.Precip); ok {
		c.Precip, c.PrecipPeriod = &amount, time.Hour
	}
	return c, nil
}

// AirQuality returns the air quality now.
func (s *Service) AirQuality(ctx context.Context, q Query) (AirQuality, error) {
	sources, err := sourcesFor[AirQualitySource](s, &q, "air quality")
	if err != nil {
		return AirQuality{}, err
	}
	key := "air/" + q.Site.String()
	return bestAnswer(ctx, s, key, sources, func(source forecast.Source) (AirQuality, shortfall, error) {
		a, err := request(ctx, s, source, q, key, keepWeather, func(up *forecast.Upstream) (*AirQuality, error) {
			return source.(AirQualitySource).AirQuality(ctx, up, q.Site)
		})
		a.Stale = s.staleness(a.Time) > 0
		short := noValues
		for _, v := range []**float64{
			&a.USAQI, &a.EuropeanAQI, &a.PM25, &a.PM10, &a.Ozone, &a.NitrogenDioxide, &a.SulphurDioxide, &a.CarbonMonoxide,
		} {
			if *v != nil && **v >= 0 {
				short = s.staleness(a.Time)
			} else {
				*v = nil
			}
		}
		return a, short, err
	})
}

// plausible returns v, or nil if m cannot take that value, as with the markers
// that services send for no data.
func plausible(m rule.Metric, v *float64) *float64 {
	if v == nil {
		return nil
	}
	return feed.Plausible(m, *v)
}

// Alerts returns the warnings that have not ended, the most severe first. An
// empty list means that a source covers the site and has none. No coverage and
// a failed request are errors.
func (s *Service) Alerts(ctx context.Context, q Query) (Alerts, error) {
	sources, err := sourcesFor[AlertSource](s, &q, "alerts")
	if err != nil {
		return Alerts{}, err
	}
	key := "alerts/" + q.Site.String()
	return bestAnswer(ctx, s, key, sources, func(source forecast.Source) (Alerts, shortfall, error) {
		found, err := request(ctx, s, source, q, key, keepWeather, func(up *forecast.Upstream) (*Alerts, error) {
			return source.(AlertSource).Alerts(ctx, up, q.Site)
		})
		now := s.clock.Now()
		found.Alerts = slices.DeleteFunc(slices.Clone(found.Alerts), func(a Alert) bool { return !a.Ends.IsZero() && !a.Ends.After(now) })
		slices.SortStableFunc(found.Alerts, func(a, b Alert) int {
			return cmp.Or(cmp.Compare(b.Severity, a.Severity), a.Onset.Compare(b.Onset))
		})
		if age := now.Sub(found.Updated); !found.Updated.IsZero() && age > staleAfter {
			found.Age = age
		}
		return found, 0, err
	})
}
