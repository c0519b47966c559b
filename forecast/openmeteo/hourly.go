package openmeteo

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	forecastDays = 16
	maxPastDays  = 92

	// A reply that was made longer ago than this is a copy from some cache.
	oldCopyAfter = 2 * time.Hour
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
	snowfall = variable{"snowfall", rule.Snow, "cm", true}
	et0      = variable{"et0_fao_evapotranspiration", rule.ET0, "mm", true}
	archived = slices.Concat(observed, []variable{snowfall, et0, {"soil_temperature_0_to_7cm", rule.SoilTemperature, "°C", false}})

	// everyday is in every forecast, so that one reply serves most wakes on a site.
	everyday = slices.Concat(observed, []variable{
		snowfall,
		{"precipitation_probability", rule.PrecipProbability, "%", true},
		{"visibility", rule.Visibility, "m", false},
	})

	// onRequest is asked for only where it is read, as each variable weighs once for each model.
	onRequest = []variable{
		et0,
		{"uv_index", rule.UVIndex, "", true},
		{"wind_speed_80m", rule.WindSpeed80m, "km/h", false},
		{"wind_speed_120m", rule.WindSpeed120m, "km/h", false},
		{"soil_temperature_6cm", rule.SoilTemperature, "°C", false},
		{"shortwave_radiation", rule.SolarRadiation, "W/m²", true},
		{"surface_temperature", rule.SurfaceTemperature, "°C", false},
		{"snow_depth", rule.SnowDepth, "m", false},
		{"pressure_msl", rule.Pressure, "hPa", false},
	}
)

// Fetch implements [forecast.Source].
func (s *Source) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	q := s.questionFor(req, up.Now())
	r, zone, err := s.getHourly(ctx, up, forecastAPI, req, q.query(req.Site))
	if err != nil {
		return nil, err
	}
	return q.answer(r, req.Site, zone)
}

// question is what is asked of the forecast host, about one site or several.
type question struct {
	now       time.Time
	scope     forecast.Scope
	pastDays  int
	models    []string
	variables []variable
}

func (s *Source) questionFor(req forecast.Request, now time.Time) question {
	q := question{now: now, models: s.modelsAt(req.Site), variables: slices.Clone(everyday)}
	q.scope, q.pastDays = scopeOf(req, now)
	for _, v := range onRequest {
		if req.Metrics.Has(v.metric) {
			q.variables = append(q.variables, v)
		}
	}
	q.scope.Metrics = metricsOf(q.variables)
	return q
}

// scopeOf returns the times that a reply to the request will answer for.
func scopeOf(req forecast.Request, now time.Time) (scope forecast.Scope, pastDays int) {
	scope = forecast.Scope{From: now.Truncate(time.Hour), Until: now.Add(feed.Unbounded)}
	if !req.From.IsZero() && req.From.Before(scope.From) {
		pastDays = int(min(math.Ceil(scope.From.Sub(req.From).Hours()/24), maxPastDays))
		scope.From = scope.From.Add(-time.Duration(pastDays) * feed.Day)
	}
	return scope, pastDays
}

func (q question) query(site forecast.Site) url.Values {
	query := span(site, q.pastDays, forecastDays)
	query.Set("hourly", names(q.variables))
	query.Set("current", "temperature_2m") // for its time, which dates the reply
	setModels(query, q.models)
	return query
}

// answer reads the reply about one site.
func (q question) answer(r *reply, site forecast.Site, zone string) (*forecast.Forecast, error) {
	f, err := r.forecast(q.variables, q.models)
	if err != nil {
		return nil, err
	}
	made, err := q.made(r)
	if err != nil {
		return nil, err
	}
	f.Zone, f.Scope = zone, q.scope
	if q.now.Sub(made) > oldCopyAfter {
		f.IssuedAt = made // its forecast is at least this old
	}
	hours := f.Hours
	if len(f.Members) > 0 {
		hours = f.Members[0].Hours
	} else {
		f.GridCell = r.gridCell(site) // a reply names only its first model's cell
	}
	f.Scope.From = timeutil.Earlier(f.Scope.From, hours[0].Start) // today's earlier hours come unasked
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
func (q question) made(r *reply) (time.Time, error) {
	at, err := r.now()
	if err != nil || q.now.Sub(at) <= oldCopyAfter {
		return at, err
	}
	times, err := r.times(r.Hourly)
	switch {
	case err != nil:
		return time.Time{}, err
	case !at.Before(times[0]):
		return at, nil
	case len(times) == (q.pastDays+forecastDays)*24:
		return times[0].Add(time.Duration(q.pastDays+1) * feed.Day), nil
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
func (s *Source) getHourly(
	ctx context.Context, up *forecast.Upstream, e endpoint, req forecast.Request, query url.Values,
) (*reply, string, error) {
	zone := knownZone(ctx, up, req)
	if zone == "" {
		query.Set("timezone", "auto")
		local := new(reply)
		if err := get(ctx, s, up, e, query, local); err != nil {
			return nil, "", err
		}
		zone = rememberZone(ctx, up, req.Site, local)
		if local.offset()%time.Hour == 0 {
			return local, zone, nil
		}
	}
	query.Set("timezone", "GMT")
	r := new(reply)
	return r, zone, get(ctx, s, up, e, query, r)
}

func zoneKey(site forecast.Site) string { return "zone:" + feed.Point(site) }

// knownZone returns the site's zone, or "". Its last forecast spares a read of the store.
func knownZone(ctx context.Context, up *forecast.Upstream, req forecast.Request) string {
	if req.Previous != nil && req.Previous.Zone != "" {
		return req.Previous.Zone
	}
	return up.Recall(ctx, zoneKey(req.Site))
}

// rememberZone returns the zone of a reply that was asked for in local time.
func rememberZone(ctx context.Context, up *forecast.Upstream, site forecast.Site, local *reply) string {
	zone := feed.Zone(local.Timezone)
	if zone != "" {
		up.Remember(ctx, zoneKey(site), zone, 30*feed.Day)
	}
	return zone
}

// hoursAt returns an hour, at least one, for each of the reply's times. What looks
// back is taken from the next stamp, so the last hour lacks it.
func (r *reply) hoursAt(times []time.Time, variables []variable) ([]rule.Hour, error) {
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
		values, err := v.values(r.Hourly, r.HourlyUnits, len(times))
		if err != nil {
			return nil, err
		}
		for i := range hours {
			atEnd := math.NaN()
			if i+1 < len(hours) && times[i+1].Unix()-times[i].Unix() == 3600 {
				atEnd = values[i+1]
			}
			switch {
			case v.metric == rule.Condition:
				setWeather(&hours[i], values[i], atEnd)
			case v.looksBack:
				hours[i].Set(v.metric, atEnd)
			default:
				hours[i].Set(v.metric, values[i])
			}
		}
	}
	for i := range hours {
		raiseGust(&hours[i])
	}
	return trimPadding(hours), nil
}

// raiseGust keeps an hour's gust from being less than its wind. The wind is that of
// the hour's first instant, which the service counts toward the gust of the hour before.
func raiseGust(h *rule.Hour) {
	wind, _ := h.Value(rule.WindSpeed)
	if gust, ok := h.Value(rule.WindGust); ok && wind > gust {
		h.Set(rule.WindGust, wind)
	}
}

func isEmpty(h rule.Hour) bool { return h.Metrics() == 0 }

// trimPadding drops the nulls with which a reply is filled out past the end of the
// models. Those hours lie beyond the forecast, where "missing ok" must not pass.
// Every model has temperatures, so they show where that is.
func trimPadding(hours []rule.Hour) []rule.Hour {
	if rule.MetricsIn(hours).Has(rule.Temperature) {
		for isEmpty(hours[len(hours)-1]) {
			hours = hours[:len(hours)-1]
		}
	}
	return hours
}

var _ forecast.BatchSource = (*Source)(nil)

// Together implements [forecast.BatchSource]. One list of models serves all the
// sites of a request. One that spans over a month is made alone, since the
// past days in many such replies could pass the limit on a reply's size.
func (s *Source) Together(a, b forecast.Request) bool {
	return slices.Equal(s.modelsAt(a.Site), s.modelsAt(b.Site)) && a.From.Equal(b.From) && a.Until.Sub(a.From) <= 31*feed.Day
}

// FetchBatch implements [forecast.BatchSource].
func (s *Source) FetchBatch(ctx context.Context, up *forecast.Upstream, reqs []forecast.Request) ([]*forecast.Forecast, error) {
	var lats, lngs, zones, askedIn []string
	all := reqs[0]
	for _, req := range reqs {
		all.Metrics |= req.Metrics
		zone, in := knownZone(ctx, up, req), "GMT"
		if zone == "" {
			in = "auto" // only a reply in local time names the zone
		}
		lats, lngs = append(lats, feed.Coordinate(req.Site.Lat)), append(lngs, feed.Coordinate(req.Site.Lng))
		zones, askedIn = append(zones, zone), append(askedIn, in)
	}
	q := s.questionFor(all, up.Now())
	query := q.query(all.Site)
	query.Set("latitude", strings.Join(lats, ","))
	query.Set("longitude", strings.Join(lngs, ","))
	query.Set("timezone", askedIn[0])
	if slices.ContainsFunc(askedIn, func(in string) bool { return in != askedIn[0] }) {
		query.Set("timezone", strings.Join(askedIn, ","))
	}

	var replies []reply
	if err := get(ctx, s, up, forecastAPI, query, &replies); err != nil {
		return nil, err
	}
	if len(replies) != len(reqs) {
		return nil, feed.Malformed("it answers for %d sites of %d", len(replies), len(reqs))
	}
	forecasts := make([]*forecast.Forecast, len(reqs))
	for i, req := range reqs {
		r, learned := &replies[i], ""
		if zones[i] == "" {
			learned = rememberZone(ctx, up, req.Site, r)
		}
		// A site that is left out is fetched on its own, which tells what is wrong.
		f, err := q.answer(r, req.Site, cmp.Or(zones[i], learned))
		if err == nil && r.offset()%time.Hour == 0 && (len(f.Members) > 0 || rule.MetricsIn(f.Hours) != 0) {
			forecasts[i] = f
		}
	}
	return forecasts, nil
}
