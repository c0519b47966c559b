package openmeteo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

var previousRunsAPI = endpoint{"previous-runs-api", "/v1/forecast"}

// previousMetrics are those that the service keeps from earlier runs and that a
// station measures. It keeps gusts from some of its models only.
var previousMetrics = rule.MetricsOf(rule.Temperature, rule.DewPoint, rule.Humidity,
	rule.WindSpeed, rule.WindDirection, rule.WindGust, rule.Precip)

// PastForecasts implements archive.PastSource, for up to 7 days ahead, with the
// models that a fetch asks for. Most models' runs are kept from January 2024.
func (s *Source) PastForecasts(
	ctx context.Context, up *forecast.Upstream, site forecast.Site, from, until time.Time, days int,
) ([]forecast.Forecast, error) {
	byDay := make([][]variable, days)
	for _, v := range observed {
		for day := 0; day < days && previousMetrics.Has(v.metric); day++ {
			earlier := v
			earlier.name = fmt.Sprintf("%s_previous_day%d", v.name, day+1)
			byDay[day] = append(byDay[day], earlier)
		}
	}
	query := about(site, "GMT")
	setModels(query, s.modelsAt(site))
	query.Set("hourly", names(slices.Concat(byDay...)))
	// The first reply for a site is in local time, whose days begin up to 14 hours off.
	query.Set("start_date", from.UTC().AddDate(0, 0, -1).Format(time.DateOnly))
	query.Set("end_date", until.UTC().AddDate(0, 0, 1).Format(time.DateOnly))
	r, zone, err := s.getHourly(ctx, up, previousRunsAPI, forecast.Request{Site: site}, query)
	if err != nil {
		return nil, err
	}
	forecasts := make([]forecast.Forecast, days)
	for day, variables := range byDay {
		f, err := r.forecast(variables, s.modelsAt(site))
		if err != nil {
			return nil, err
		}
		f.Zone = zone
		forecasts[day] = *f
	}
	return forecasts, nil
}
