package openmeteo

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
)

var _ lookup.DailySource = (*Source)(nil)

var (
	high      = variable{name: "temperature_2m_max", metric: rule.Temperature, unit: "°C"}
	low       = variable{name: "temperature_2m_min", metric: rule.Temperature, unit: "°C"}
	total     = variable{name: "precipitation_sum", metric: rule.Precip, unit: "mm"}
	chance    = variable{name: "precipitation_probability_max", metric: rule.PrecipProbability, unit: "%"}
	wind      = variable{name: "wind_speed_10m_max", metric: rule.WindSpeed, unit: "km/h"}
	gust      = variable{name: "wind_gusts_10m_max", metric: rule.WindGust, unit: "km/h"}
	direction = variable{name: "wind_direction_10m_dominant", metric: rule.WindDirection, unit: "°"}
	uv        = variable{name: "uv_index_max", metric: rule.UVIndex}
	worst     = variable{name: "weather_code", metric: rule.Condition}

	daily = []variable{high, low, total, chance, wind, gust, direction, uv, worst}
)

// Daily implements [lookup.DailySource].
func (s *Source) Daily(ctx context.Context, up *forecast.Upstream, site forecast.Site, days int) (*lookup.Daily, error) {
	query := about(site, "auto")
	query.Set("forecast_days", strconv.Itoa(min(days, forecastDays)))
	query.Set("daily", names(daily)+",sunrise,sunset")
	r := new(reply)
	if err := get(ctx, s, up, forecastAPI, query, r); err != nil {
		return nil, err
	}
	found, err := r.days()
	if err != nil {
		return nil, err
	}
	return &lookup.Daily{Origin: originOf(ctx, up, site, r), Days: found}, nil
}

func (r *reply) days() ([]lookup.Day, error) {
	starts, err := r.times(r.Daily)
	if err != nil {
		return nil, err
	}
	rises, errRise := column[stamp](r.Daily, "sunrise", len(starts))
	sets, errSet := column[stamp](r.Daily, "sunset", len(starts))
	if err := cmp.Or(errRise, errSet); err != nil {
		return nil, err
	}
	days := make([]lookup.Day, len(starts))
	for i, start := range starts {
		// The reply's own offset gives the date. The zone's would be a day out after
		// the clocks go back.
		days[i].Date = start.Add(r.offset()).Format(time.DateOnly)
		days[i].Sunrise, days[i].Sunset = sunEvents(start, rises[i].instant(r.offset()), sets[i].instant(r.offset()))
	}
	for _, v := range daily {
		values, err := column[*float64](r.Daily, v.name, len(days))
		if err != nil {
			return nil, err
		}
		for i, value := range values {
			if err := setFigure(&days[i], v.in(r.DailyUnits), value); err != nil {
				return nil, err
			}
		}
	}
	return days, nil
}

func setFigure(d *lookup.Day, v variable, value *float64) error {
	var h rule.Hour // which knows what is plausible
	if err := v.set(&h, value); err != nil {
		return err
	}
	figure := feed.Value(&h, v.metric)
	switch v.name {
	case high.name:
		d.High = figure
	case low.name:
		d.Low = figure
	case chance.name:
		d.PrecipProbability = figure
	case wind.name:
		d.WindSpeed = figure
	case gust.name:
		d.WindGust = figure
	case direction.name:
		d.WindDirection = figure
	case uv.name:
		d.UVIndex = figure
	case worst.name:
		d.Condition, d.Summary = meaningOf(value).condition, meaningOf(value).words
	case total.name:
		mm, err := feed.Convert(v.metric, value, v.unit)
		d.Precip = feed.DayTotal(mm)
		return err
	}
	return nil
}

// sunEvents drops the stand-ins for a sun that does not rise or set, among them
// the times in 1970 that the service formerly sent.
func sunEvents(dayStart, rise, set time.Time) (sunrise, sunset time.Time) {
	if feed.Polar(rise, set) {
		return time.Time{}, time.Time{}
	}
	if rise.Sub(dayStart).Abs() < 2*feed.Day {
		sunrise = rise
	}
	if set.Sub(dayStart).Abs() < 2*feed.Day {
		sunset = set
	}
	return sunrise, sunset
}
