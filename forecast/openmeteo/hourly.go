package openmeteo

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	forecastDays = 16
	marineDays   = 8
	maxPastDays  = 92
)

var (
	// observed is what the forecast, its current section and the archive all have.
	observed = []variable{
		{"temperature_2m", rule.Temperature, "°C", false},
		{"apparent_temperature", rule.FeelsLike, "°C", false},
		{"dew_point_2m", rule.DewPoint, "°C", false},
		{"relative_humidity_2m", rule.Humidity, "%", false},
		{"cloud_cover", rule.CloudCover, "%", false},
		{"wind_speed_10m", rule.WindSpeed, "km/h", false},
		{"wind_direction_10m", rule.WindDirection, "°", false},
		{"wind_gusts_10m", rule.WindGust, "km/h", true},
		{"precipitation", rule.Precip, "mm", true},
		{"weather_code", rule.Condition, "", true}, // after the amount: see setWeather
	}
	withAmounts = slices.Concat(observed, []variable{
		{"snowfall", rule.Snow, "cm", true},
		{"et0_fao_evapotranspiration", rule.ET0, "mm", true},
	})
	archived = slices.Concat(withAmounts, []variable{
		{"soil_temperature_0_to_7cm", rule.SoilTemperature, "°C", false},
	})
	land = slices.Concat(withAmounts, []variable{
		{"precipitation_probability", rule.PrecipProbability, "%", true},
		{"visibility", rule.Visibility, "m", false},
		{"uv_index", rule.UVIndex, "", true},
		{"wind_speed_80m", rule.WindSpeed80m, "km/h", false},
		{"wind_speed_120m", rule.WindSpeed120m, "km/h", false},
		{"soil_temperature_6cm", rule.SoilTemperature, "°C", false},
	})
	waves = []variable{
		{"wave_height", rule.WaveHeight, "m", false},
		{"wave_period", rule.WavePeriod, "s", false},
	}
)

// Fetch implements [forecast.Source]. It asks for every metric on land, to the
// horizon, so that one reply serves all the wakes on a site.
func (s *Source) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (_ *forecast.Forecast, err error) {
	defer func() { err = s.key.Hide(err) }()
	if needsWaves(req) {
		if err := marineAPI.waiting(ctx, up); err != nil {
			return nil, err // before a request is spent on the land's values
		}
	}
	scope, pastDays := landScope(req, up.Now())
	r, zone, err := s.getHourly(ctx, up, forecastAPI, req.Site, landQuery(req.Site, pastDays))
	if err != nil {
		return nil, err
	}
	f, err := r.forecast(req.Site, zone, scope, pastDays, up.Now())
	if err != nil || !needsWaves(req) {
		return f, err
	}
	f.Scope.Metrics, f.Scope.From, f.GridCell = rule.AllMetrics, scope.From, "" // the sea has a grid of its own
	if err := s.addWaves(ctx, up, span(req.Site, pastDays, marineDays), f); err != nil {
		return nil, err
	}
	return f, nil
}

func needsWaves(req forecast.Request) bool { return req.Metrics&metricsOf(waves) != 0 }

// landScope returns what a reply to the request will answer for.
func landScope(req forecast.Request, now time.Time) (scope forecast.Scope, pastDays int) {
	scope = forecast.Scope{
		Metrics: rule.AllMetrics &^ metricsOf(waves),
		From:    now.Truncate(time.Hour),
		Until:   now.Add(feed.Unbounded),
	}
	if !req.From.IsZero() && req.From.Before(scope.From) {
		pastDays = int(min(math.Ceil(scope.From.Sub(req.From).Hours()/24), maxPastDays))
		scope.From = scope.From.Add(-time.Duration(pastDays) * feed.Day)
	}
	return scope, pastDays
}

func landQuery(site forecast.Site, pastDays int) url.Values {
	query := span(site, pastDays, forecastDays)
	query.Set("hourly", names(land))
	query.Set("current", "temperature_2m") // for its time, which dates the reply
	return query
}

// forecast reads the reply to a [landQuery].
func (r *reply) forecast(site forecast.Site, zone string, scope forecast.Scope, pastDays int, now time.Time) (*forecast.Forecast, error) {
	hours, err := r.hours(land)
	if err != nil {
		return nil, err
	}
	made, err := r.made(pastDays)
	if err != nil {
		return nil, err
	}
	f := &forecast.Forecast{Hours: hours, Zone: zone, Elevation: r.Elevation, GridCell: r.gridCell(site), Scope: scope}
	if now.Sub(made) > 2*time.Hour && !made.IsZero() {
		f.IssuedAt = made // an old copy, whose forecast is at least this old
	}
	if hours[0].Start.Before(scope.From) {
		f.Scope.From = hours[0].Start // today's earlier hours come unasked
	}
	return f, nil
}

// gridCell names the reply's cell, or returns "" if the reply does not place it
// near the site. The service corrects temperatures for the site's own height, so
// the name includes that to 10 metres, or less than 0.1 °C.
func (r *reply) gridCell(site forecast.Site) string {
	const near = 0.15 // degrees
	if r.Latitude == nil || r.Longitude == nil || r.Elevation == nil || math.Hypot(*r.Latitude-site.Lat, *r.Longitude-site.Lng) > near {
		return ""
	}
	return fmt.Sprintf("%v,%v,%.0f", *r.Latitude, *r.Longitude, math.Floor(*r.Elevation/10)*10)
}

// made returns the latest that a forecast can have been made, or zero if nothing
// tells. With no current section, the days asked for are counted from the one on
// which it was made. A reply with other days was not counted so.
func (r *reply) made(pastDays int) (time.Time, error) {
	times, errTimes := r.times(r.Hourly)
	at, errNow := r.now()
	switch err := cmp.Or(errTimes, errNow); {
	case err != nil:
		return time.Time{}, err
	case !at.Before(times[0]):
		return at, nil
	case len(times) == (pastDays+forecastDays)*24:
		return times[0].Add(time.Duration(pastDays+1) * feed.Day), nil
	default:
		return time.Time{}, nil
	}
}

func span(site forecast.Site, pastDays, days int) url.Values {
	query := about(site, "GMT")
	query.Set("forecast_days", strconv.Itoa(days))
	if pastDays > 0 {
		query.Set("past_days", strconv.Itoa(pastDays))
	}
	return query
}

// getHourly returns a reply stamped on whole UTC hours, and the site's zone. Only
// a reply in local time names the zone, so that is asked for until it is known.
func (s *Source) getHourly(ctx context.Context, up *forecast.Upstream, e endpoint, site forecast.Site, query url.Values) (*reply, string, error) {
	zone := up.Recall(ctx, zoneKey(site))
	if zone == "" {
		query.Set("timezone", "auto")
		local := new(reply)
		if err := get(ctx, s, up, e, query, local); err != nil {
			return nil, "", err
		}
		if zone = rememberZone(ctx, up, site, local); local.offset()%time.Hour == 0 {
			return local, zone, nil
		}
	}
	query.Set("timezone", "GMT")
	r := new(reply)
	return r, zone, get(ctx, s, up, e, query, r)
}

func zoneKey(site forecast.Site) string { return "zone:" + feed.Point(site) }

// rememberZone returns the zone of a reply that was asked for in local time.
func rememberZone(ctx context.Context, up *forecast.Upstream, site forecast.Site, local *reply) string {
	zone := feed.Zone(local.Timezone)
	if zone != "" {
		up.Remember(ctx, zoneKey(site), zone, 30*feed.Day)
	}
	return zone
}

func (s *Source) addWaves(ctx context.Context, up *forecast.Upstream, query url.Values, f *forecast.Forecast) error {
	query.Set("hourly", names(waves))
	var r reply
	if err := get(ctx, s, up, marineAPI, query, &r); feed.Is(err, forecast.NoCoverage) {
		f.Warning = "Open-Meteo has no wave forecast for this site, which may be inland"
		return nil
	} else if err != nil {
		return err
	}
	sea, err := r.hours(waves)
	for _, h := range sea {
		i, found := slices.BinarySearchFunc(f.Hours, h.Start, func(h rule.Hour, t time.Time) int { return h.Start.Compare(t) })
		for _, v := range waves {
			if value, ok := h.Value(v.metric); ok && found {
				f.Hours[i].Set(v.metric, value)
			}
		}
	}
	return err
}

// hours returns an hour, at least one, for each stamp. What looks back is taken
// from the next stamp, so the last hour lacks it.
func (r *reply) hours(variables []variable) ([]rule.Hour, error) {
	times, err := r.times(r.Hourly)
	if err != nil {
		return nil, err
	}
	hours := make([]rule.Hour, len(times))
	for i, t := range times {
		// In a zone such as +05:30, values for whole UTC hours are stamped with whole
		// local ones. Putting back the odd minutes gives the time that they are for.
		if whole := t.Add(r.offset() % time.Hour); whole.Minute() == 0 {
			t = whole
		}
		hours[i].Start = t
	}
	for _, v := range variables {
		values, err := column[*float64](r.Hourly, v.name, len(hours))
		if err != nil {
			return nil, err
		}
		v = v.in(r.HourlyUnits)
		for i := range hours {
			var atEnd *float64
			if i+1 < len(hours) && times[i+1].Sub(times[i]) == time.Hour {
				atEnd = values[i+1]
			}
			switch {
			case v.metric == rule.Condition:
				setWeather(&hours[i], values[i], atEnd)
			case v.looksBack:
				err = v.set(&hours[i], atEnd)
			default:
				err = v.set(&hours[i], values[i])
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return trimPadding(hours), nil
}

// trimPadding drops the nulls with which a reply is filled out past the end of the
// models. Those hours lie beyond the forecast, where "missing ok" must not pass.
// Every model has temperatures, so they show where that is.
func trimPadding(hours []rule.Hour) []rule.Hour {
	if slices.ContainsFunc(hours, func(h rule.Hour) bool { return h.Metrics().Has(rule.Temperature) }) {
		for hours[len(hours)-1].Metrics() == 0 {
			hours = hours[:len(hours)-1]
		}
	}
	return hours
}
