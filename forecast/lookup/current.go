package lookup

import (
	"context"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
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
		c, err := s.current(ctx, source, q.Site, key)
		if err != nil {
			return Current{}, 0, err
		}
		short := s.staleness(c.Time)
		c.Origin, c.Stale = q.origin(source, c.Origin, c.AsOf), short > 0
		if c.Values.Metrics() == 0 && c.Precip == nil {
			short = noValues
		}
		return c, short, nil
	})
}

func (s *Service) current(ctx context.Context, source forecast.Source, site forecast.Site, key string) (Current, error) {
	if observer, ok := source.(CurrentSource); ok {
		cached, fetchedAt, err := request(ctx, s, source, key, keepWeather, func(up *forecast.Upstream) (*Current, int, error) {
			c, err := observer.Current(ctx, up, site)
			if err != nil {
				return nil, 0, err
			}
			c.Precip = plausible(rule.Precip, c.Precip)
			return c, itemBytes, nil
		})
		if err != nil {
			return Current{}, err
		}
		c := *cached
		c.AsOf = fetchedAt
		return c, nil
	}
	f, err := s.forecast(ctx, source, site, 1, 0)
	if err != nil {
		return Current{}, err
	}
	hours := since(f.Hours, s.clock.Now())
	if len(hours) == 0 || hours[0].Metrics() == 0 {
		return Current{}, unusable(source, "the forecast has no values for this hour")
	}
	c := Current{Origin: originOf(f), Time: hours[0].Start, Values: hours[0]}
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
		cached, fetchedAt, err := request(ctx, s, source, key, keepWeather, func(up *forecast.Upstream) (*AirQuality, int, error) {
			a, err := source.(AirQualitySource).AirQuality(ctx, up, q.Site)
			if err != nil {
				return nil, 0, err
			}
			for _, v := range a.figures() {
				*v = within(*v, 0, 1e6)
			}
			return a, itemBytes, nil
		})
		if err != nil {
			return AirQuality{}, 0, err
		}
		a, short := *cached, s.staleness(cached.Time)
		a.Origin, a.Stale = q.origin(source, a.Origin, fetchedAt), short > 0
		if !slices.ContainsFunc(a.figures(), func(v **float64) bool { return *v != nil }) {
			short = noValues
		}
		return a, short, nil
	})
}

func (a *AirQuality) figures() []**float64 {
	return []**float64{&a.USAQI, &a.EuropeanAQI, &a.PM25, &a.PM10, &a.Ozone, &a.NitrogenDioxide, &a.SulphurDioxide, &a.CarbonMonoxide}
}

// plausible returns v, or nil if m cannot take that value, as with the markers
// that services send for no data.
func plausible(m rule.Metric, v *float64) *float64 {
	info := m.Info()
	return within(v, info.Min, info.Max)
}

func within(v *float64, least, most float64) *float64 {
	if v != nil && *v >= least && *v <= most {
		return v
	}
	return nil
}
