package openmeteo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
)

var (
	_ lookup.CurrentSource    = (*Source)(nil)
	_ lookup.HistorySource    = (*Source)(nil)
	_ lookup.AirQualitySource = (*Source)(nil)
)

// originOf describes a reply in local time from the service's own choice of model.
func originOf(ctx context.Context, up *forecast.Upstream, site forecast.Site, r *reply) lookup.Origin {
	return lookup.Origin{Zone: rememberZone(ctx, up, site, r), Attribution: creditFor(site, bestMatch)}
}

// getCurrent asks for the current section of a product, in local time.
func (s *Source) getCurrent(
	ctx context.Context, up *forecast.Upstream, e endpoint, site forecast.Site, variables string,
) (*reply, time.Time, error) {
	query := about(site, "auto")
	query.Set("current", variables)
	r := new(reply)
	if err := get(ctx, s, up, e, query, r); err != nil {
		return nil, time.Time{}, err
	}
	at, err := r.now()
	if err == nil && at.IsZero() {
		err = feed.Malformed("it has no current values")
	}
	return r, at, err
}

// Current implements [lookup.CurrentSource]. The values are a model's, not observed.
func (s *Source) Current(ctx context.Context, up *forecast.Upstream, site forecast.Site) (*lookup.Current, error) {
	r, at, err := s.getCurrent(ctx, up, forecastAPI, site, names(observed))
	if err != nil {
		return nil, err
	}
	now := &lookup.Current{Origin: originOf(ctx, up, site, r), Time: at}
	for _, v := range observed {
		value, err := v.values(r.Current, r.CurrentUnits, 1)
		switch {
		case err != nil:
			return nil, err
		case v.metric == rule.Condition:
			now.Values.SetCategory(rule.Condition, codes[value[0]].condition)
			now.Summary = codes[value[0]].words
		default:
			now.Values.Set(v.metric, value[0])
		}
	}
	seconds, err := field[int32](r.Current, "interval")
	if err != nil {
		return nil, err
	}
	if seconds > 0 { // an amount means nothing without its period, which is usually 15 minutes
		now.Precip, now.PrecipPeriod = feed.Value(&now.Values, rule.Precip), time.Duration(seconds)*time.Second
	}
	return now, nil
}

// AirQuality implements [lookup.AirQualitySource].
func (s *Source) AirQuality(ctx context.Context, up *forecast.Upstream, site forecast.Site) (*lookup.AirQuality, error) {
	air := new(lookup.AirQuality)
	fields := map[string]**float64{
		"us_aqi": &air.USAQI, "european_aqi": &air.EuropeanAQI, "pm2_5": &air.PM25, "pm10": &air.PM10, "ozone": &air.Ozone,
		"nitrogen_dioxide": &air.NitrogenDioxide, "sulphur_dioxide": &air.SulphurDioxide, "carbon_monoxide": &air.CarbonMonoxide,
	}
	variables := slices.Sorted(maps.Keys(fields))
	r, at, err := s.getCurrent(ctx, up, airQualityAPI, site, strings.Join(variables, ","))
	if err != nil {
		return nil, err
	}
	air.Time, air.Zone, air.Attribution = at, rememberZone(ctx, up, site, r), airCredit
	for _, name := range variables {
		v := variable{name: name, metric: rule.PM25, unit: "μg/m³"}
		if strings.HasSuffix(name, "_aqi") {
			v = variable{name: name, metric: rule.USAQI}
		}
		value, err := v.values(r.Current, r.CurrentUnits, 1)
		if err != nil {
			return nil, err
		}
		if value[0] >= 0 {
			*fields[name] = &value[0]
		}
	}
	return air, nil
}

// History implements [lookup.HistorySource]. It is a reanalysis, not station data.
func (s *Source) History(
	ctx context.Context, up *forecast.Upstream, site forecast.Site, from, until time.Time,
) (*lookup.Hourly, error) {
	// The dates may be read as local ones, so they allow for any offset, as far as
	// the archive goes.
	date := func(t time.Time) string { return t.UTC().Format(time.DateOnly) }
	query := about(site, "GMT")
	query.Set("start_date", max(date(from.Add(-12*time.Hour)), "1940-01-01"))
	query.Set("end_date", min(date(until.Add(14*time.Hour)), date(up.Now())))
	query.Set("hourly", names(archived))
	r, zone, err := s.getHourly(ctx, up, archiveAPI, forecast.Request{Site: site}, query)
	if err != nil {
		return nil, err
	}
	past, err := r.forecast(archived, nil)
	if err != nil {
		return nil, err
	}
	return &lookup.Hourly{Origin: lookup.Origin{Zone: zone}, Hours: past.Hours}, nil
}

var _ lookup.DailySource = (*Source)(nil)

// daily are the numbers of a day, in the order of [figuresOf].
var daily = []variable{
	{name: "temperature_2m_max", metric: rule.Temperature, unit: "°C"},
	{name: "temperature_2m_min", metric: rule.Temperature, unit: "°C"},
	{name: "precipitation_sum", metric: rule.Precip, unit: "mm"},
	{name: "precipitation_probability_max", metric: rule.PrecipProbability, unit: "%"},
	{name: "wind_speed_10m_max", metric: rule.WindSpeed, unit: "km/h"},
	{name: "wind_gusts_10m_max", metric: rule.WindGust, unit: "km/h"},
	{name: "wind_direction_10m_dominant", metric: rule.WindDirection, unit: "°"},
	{name: "uv_index_max", metric: rule.UVIndex},
}

func figuresOf(d *lookup.Day) []**float64 {
	return []**float64{&d.High, &d.Low, &d.Precip, &d.PrecipProbability, &d.WindSpeed, &d.WindGust, &d.WindDirection, &d.UVIndex}
}

// Daily implements [lookup.DailySource].
func (s *Source) Daily(ctx context.Context, up *forecast.Upstream, site forecast.Site, days int) (*lookup.Daily, error) {
	query := about(site, "auto")
	query.Set("forecast_days", strconv.Itoa(min(days, forecastDays)))
	query.Set("daily", names(daily)+",weather_code,sunrise,sunset")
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
	rises, errRise := field[feed.List[stamp]](r.Daily, "sunrise")
	sets, errSet := field[feed.List[stamp]](r.Daily, "sunset")
	weather, errCode := numbers(r.Daily, "weather_code", len(starts))
	if err := cmp.Or(errRise, errSet, errCode); err != nil {
		return nil, err
	}
	nulls := make([]stamp, len(starts))
	rises, sets = append(rises, nulls...), append(sets, nulls...)
	days := make([]lookup.Day, len(starts))
	for i, start := range starts {
		// The reply's own offset gives the date. The zone's would be a day out after
		// the clocks go back.
		days[i].Date = start.Add(r.offset()).Format(time.DateOnly)
		days[i].Sunrise, days[i].Sunset = sunEvents(start, rises[i].instant(r.offset()), sets[i].instant(r.offset()))
		days[i].Condition, days[i].Summary = codes[weather[i]].condition, codes[weather[i]].words
	}
	for n, v := range daily {
		values, err := v.values(r.Daily, r.DailyUnits, len(days))
		if err != nil {
			return nil, err
		}
		for i, value := range values {
			*figuresOf(&days[i])[n] = feed.Plausible(v.metric, value)
		}
	}
	return days, nil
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
