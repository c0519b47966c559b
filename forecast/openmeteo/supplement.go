package openmeteo

import (
	"context"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// supplement is an hourly product that has its own host, and so its own request.
type supplement struct {
	source    *Source
	endpoint  endpoint
	name      string
	credit    string
	days      int
	variables []variable
	uncovered string // what to say where it has no values
}

func (s *Source) supplements() []forecast.Source {
	sea := &supplement{
		source: s, endpoint: marineAPI, name: "open-meteo-marine", credit: credit, days: 8,
		uncovered: "no forecast of the sea for this site, which may be inland",
		variables: []variable{
			{"wave_height", rule.WaveHeight, "m", false},
			{"wave_period", rule.WavePeriod, "s", false},
			{"sea_level_height_msl", rule.SeaLevel, "m", false},
		},
	}
	air := &supplement{
		source: s, endpoint: airQualityAPI, name: "open-meteo-air-quality", credit: airCredit, days: 7,
		uncovered: "no forecast of air quality for this site",
		variables: []variable{
			{"pm2_5", rule.PM25, "μg/m³", false},
			{"us_aqi", rule.USAQI, "", false},
			{"european_aqi", rule.EuropeanAQI, "", false},
		},
	}
	return []forecast.Source{sea, air}
}

func (s *supplement) Info() forecast.Info {
	return forecast.Info{Name: s.name, Attribution: s.credit, Metrics: metricsOf(s.variables)}
}

func (s *supplement) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	f, err := feed.IfCovered(ctx, up, s.name, req.Site, func() (*forecast.Forecast, error) {
		scope, pastDays := scopeOf(req, up.Now())
		query := span(req.Site, pastDays, s.days)
		query.Set("hourly", names(s.variables))
		var r reply
		if err := get(ctx, s.source, up, s.endpoint, query, &r); err != nil {
			return nil, err
		}
		f, err := r.forecast(s.variables, nil)
		if err != nil {
			return nil, err
		}
		f.Scope = scope
		f.Scope.Metrics = metricsOf(s.variables)
		if rule.MetricsIn(f.Hours) == 0 {
			f.Warning = s.name + ": " + s.uncovered
		}
		return f, nil
	})
	if feed.Is(err, forecast.NoCoverage) {
		return nil, forecast.Errorf(forecast.NoCoverage, "%s", s.uncovered)
	}
	return f, err
}
