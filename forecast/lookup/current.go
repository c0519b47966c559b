package lookup

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// staleAfter allows for a station that reports hourly and has missed a report.
const staleAfter = 150 * time.Minute

// Current returns the weather now. If all that any source has is an old
// report, it returns the first such, marked as stale.
func (s *Service) Current(ctx context.Context, q Query) (Current, error) {
	sources, err := plan[forecast.Source](s, &q, "current conditions")
	if err != nil {
		return Current{}, err
	}
	var old *Current
	question := "current/" + q.Site.String()
	answer, err := firstAnswer(ctx, s, question, sources, func(source forecast.Source) (Current, error) {
		c, err := s.current(ctx, source, q.Site, question)
		if err != nil {
			return Current{}, err
		}
		c.Origin = q.origin(source, c.Zone)
		if c.Stale = s.clock.Since(c.Time) > staleAfter; !c.Stale {
			return c, nil
		}
		if old == nil {
			old = &c
		}
		return Current{}, unusable(source, "its latest report is stale")
	})
	if err != nil && old != nil && ctx.Err() == nil {
		return *old, nil
	}
	return answer, err
}

func (s *Service) current(ctx context.Context, source forecast.Source, site forecast.Site, question string) (Current, error) {
	if observer, ok := source.(CurrentSource); ok {
		c, err := request(ctx, s, source, question, keepWeather, func(up *forecast.Upstream) (*Current, int, error) {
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
		return *c, nil
	}
	f, err := s.forecast(ctx, source, site, 1, 0)
	if err != nil {
		return Current{}, err
	}
	hours := since(f.Hours, s.clock.Now())
	if len(hours) == 0 || hours[0].Metrics() == 0 {
		return Current{}, unusable(source, "the forecast has no values for this hour")
	}
	c := Current{Origin: Origin{Zone: f.Zone}, Time: hours[0].Start, Values: hours[0]}
	if amount, ok := hours[0].Value(rule.Precip); ok {
		c.Precip, c.PrecipPeriod = &amount, time.Hour
	}
	return c, nil
}

// AirQuality returns the air quality now.
func (s *Service) AirQuality(ctx context.Context, q Query) (AirQuality, error) {
	sources, err := plan[AirQualitySource](s, &q, "air quality")
	if err != nil {
		return AirQuality{}, err
	}
	question := "air/" + q.Site.String()
	return firstAnswer(ctx, s, question, sources, func(source forecast.Source) (AirQuality, error) {
		cached, err := request(ctx, s, source, question, keepWeather, func(up *forecast.Upstream) (*AirQuality, int, error) {
			a, err := source.(AirQualitySource).AirQuality(ctx, up, q.Site)
			if err != nil {
				return nil, 0, err
			}
			for _, v := range []**float64{&a.USAQI, &a.EuropeanAQI, &a.PM25, &a.PM10, &a.Ozone, &a.NitrogenDioxide, &a.SulphurDioxide, &a.CarbonMonoxide} {
				*v = within(*v, 0, 1e6)
			}
			return a, itemBytes, nil
		})
		if err != nil {
			return AirQuality{}, err
		}
		a := *cached
		a.Origin, a.Stale = q.origin(source, a.Zone), s.clock.Since(a.Time) > staleAfter
		return a, nil
	})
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
