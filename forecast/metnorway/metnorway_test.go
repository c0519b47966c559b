package metnorway_test

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/metnorway"
	"github.com/weatherwake/weatherwake/forecast/sourcetest"
	"github.com/weatherwake/weatherwake/internal/harness/standin"
	"github.com/weatherwake/weatherwake/rule"
)

// The replies in this file are invented.

var (
	oslo    = forecast.Site{Lat: 59.9139, Lng: 10.7522}
	noon    = rig.Time("2027-03-01T12:00:00Z")
	missing = math.NaN()
)

func reply(units string, items ...string) string {
	return fmt.Sprintf(`{"properties": {"meta": {"updated_at": "2027-03-01T11:30:00Z", "units": {%s}}, "timeseries": [%s]}}`,
		units, strings.Join(items, ","))
}

// item is stamped so many hours after noon.
func item(hour int, instant string, periods ...string) string {
	return fmt.Sprintf(`{"time": %q, "data": {%s}}`, noon.Add(time.Duration(hour)*time.Hour).Format(time.RFC3339),
		strings.Join(append(periods, `"instant": {"details": {`+instant+`}}`), ","))
}

func next(hours int, symbol string, mm float64) string {
	return fmt.Sprintf(`"next_%d_hours": {"summary": {"symbol_code": %q}, "details": {"precipitation_amount": %v}}`, hours, symbol, mm)
}

func fiveDays() string {
	var items []string
	for hour := 0; hour <= 120; hour += 6 {
		items = append(items, item(hour, `"air_temperature": 4`, next(6, "cloudy", 0)))
	}
	return reply("", items...)
}

func setUp(t *testing.T, now time.Time, service http.Handler) *rig.Rig[*metnorway.Source] {
	t.Helper()
	return rig.New(t, rig.Config[*metnorway.Source]{Service: service, Now: now, New: func(baseURL string) (*metnorway.Source, error) {
		return metnorway.New(metnorway.Config{BaseURL: baseURL})
	}})
}

func fetch(t *testing.T, service http.Handler) (*forecast.Forecast, error) {
	t.Helper()
	r := setUp(t, noon, service)
	return r.Fetch(r.Next(oslo, 48))
}

func TestConformance(t *testing.T) {
	sourcetest.Run(t, sourcetest.Config{Forecasting: standin.METNorway, Service: rig.OK(fiveDays()), Now: noon, Site: oslo,
		New: func(baseURL, _ string) (forecast.Source, error) {
			return metnorway.New(metnorway.Config{BaseURL: baseURL})
		},
	})
}

func TestLive(t *testing.T) {
	source, err := metnorway.New(metnorway.Config{})
	rig.OrFatal(t, err)
	rig.Live(t, source, oslo)
}

func TestValues(t *testing.T) {
	for _, tt := range []struct {
		name, body string
		metric     rule.Metric
		want       []float64 // from noon
	}{
		{"zero is a value", reply("", item(0, `"air_temperature": 0.0`), item(1, "")), rule.Temperature, []float64{0, missing}},
		{"the declared unit", reply(`"air_temperature": "fahrenheit"`, item(0, `"air_temperature": 50`)), rule.Temperature, []float64{10}},
		{"instants are interpolated", reply("", item(0, `"wind_speed": 0`), item(3, `"wind_speed": 30`)), rule.WindSpeed, []float64{0, 36, 72, 108, missing}},
		{"but not towards nothing", reply("", item(0, `"wind_speed": 1`), item(3, "")), rule.WindSpeed, []float64{3.6, missing}},
		{"or a marker", reply("", item(0, `"air_temperature": 1`), item(6, `"air_temperature": -99`)), rule.Temperature, []float64{1, missing}},
		{"or over a gap", reply("", item(0, `"wind_speed": 1`), item(99_999, `"wind_speed": 1`)), rule.WindSpeed, []float64{3.6, missing}},
		{"veering through north", reply("", item(0, `"wind_from_direction": 350`), item(4, `"wind_from_direction": 10`)), rule.WindDirection, []float64{350, 355, 0, 5, 10}},
		{"backing through north", reply("", item(0, `"wind_from_direction": 10`), item(4, `"wind_from_direction": 350`)), rule.WindDirection, []float64{10, 5, 0, 355, 350}},
		{
			"the higher gust of both ends",
			reply("", item(0, `"wind_speed_of_gust": 5`), item(1, `"wind_speed_of_gust": 10`), item(2, `"wind_speed_of_gust": 1`), item(3, "")),
			rule.WindGust, []float64{36, 36, missing},
		},
		{
			"overlapping blocks are not added",
			reply("", item(0, "", next(1, "rain", 2), next(6, "rain", 9)), item(1, "", next(1, "rain", 0), next(6, "rain", 7)), item(2, "")),
			rule.Precip, []float64{2, 0, missing},
		},
		{"six hours are spread", reply("", item(0, "", next(6, "rain", 3)), item(6, "")), rule.Precip, []float64{.5, .5, .5, .5, .5, .5, missing}},
		{"less the hour that is known", reply("", item(0, "", next(1, "rain", 2), next(6, "rain", 7)), item(6, "")), rule.Precip, []float64{2, 1, 1, 1, 1, 1}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			f, err := fetch(t, rig.OK(tt.body))
			rig.OrFatal(t, err)
			rig.Equal(t, tt.metric.String(), rig.Column(f.Hours, tt.metric, noon, len(tt.want)), tt.want)
		})
	}
}

func TestHoursReachTheStatedExtremes(t *testing.T) {
	for _, tt := range []struct {
		name       string
		start, end float64
		stated     string
		want       []float64
	}{
		{"both, on a rise", 2, 11, `"air_temperature_min": -1, "air_temperature_max": 13`, []float64{2, -1, 2.5, 6, 9.5, 13, 11}},
		{"both, on a fall", 11, 2, `"air_temperature_min": -1, "air_temperature_max": 13`, []float64{11, 13, 9.5, 6, 2.5, -1, 2}},
		{"a dawn frost", 2, 2, `"air_temperature_min": -1, "air_temperature_max": 2`, []float64{2, 1, 0, -1, 0, 1, 2}},
		{"a low at the very end", 4, -1, `"air_temperature_min": -1`, []float64{4, 3, 2, 1, 0, -1, -1}},
		{"none stated", 0, 6, `"air_temperature_min": null`, []float64{0, 1, 2, 3, 4, 5, 6}},
		{"a marker", 0, 6, `"air_temperature_min": -999`, []float64{0, 1, 2, 3, 4, 5, 6}},
		{"a steady night", 3, 3, `"air_temperature_min": 3, "air_temperature_max": 3`, []float64{3, 3, 3, 3, 3, 3, 3}},
	} {
		instant := func(c float64) string {
			return fmt.Sprintf(`"air_temperature": %v, "apparent_air_temperature": %v, "dew_point_temperature": %v`, c, c-2, c-1)
		}
		f, err := fetch(t, rig.OK(reply("", item(0, instant(tt.start), `"next_6_hours": {"details": {`+tt.stated+`}}`), item(6, instant(tt.end)))))
		rig.OrFatal(t, err)
		rig.Equal(t, tt.name, rig.Column(f.Hours, rule.Temperature, noon, 7), tt.want)
		for i, h := range f.Hours {
			values := rig.Numbers(h)
			rig.Equal(t, tt.name+": feels like", values[rule.FeelsLike], tt.want[i]-2)
			if values[rule.DewPoint] > tt.want[i] {
				t.Errorf("%s: hour %d has a dew point above its temperature: %v", tt.name, i, values)
			}
		}
	}
}

func TestSymbols(t *testing.T) {
	for symbol, want := range map[string]string{
		"clearsky_polartwilight": "CLEAR/NONE", "fog": "FOG/NONE", "rain": "RAIN/RAIN", "lightsnow": "LIGHT_SNOW/SNOW",
		"heavyrainshowers_day": "HEAVY_RAIN_SHOWERS/RAIN", "lightsleet": "RAIN_AND_SNOW/RAIN_AND_SNOW", "frogs": "/", "": "/",
		"lightssnowshowersandthunder_night": "THUNDERSTORM/SNOW", "lightssleetshowersandthunder": "THUNDERSTORM/RAIN_AND_SNOW",
	} {
		f, err := fetch(t, rig.OK(reply("", item(0, "", next(1, symbol, 0)))))
		rig.OrFatal(t, err)
		rig.Equal(t, symbol, rig.Words(f.Hours[0]), want)
	}
}

func TestErrors(t *testing.T) {
	for _, tt := range []struct {
		service http.Handler
		kind    forecast.Kind
		want    string
	}{
		{rig.OK(`{"properties": {"meta": {"error": "no data here"}, "timeseries": []}}`), forecast.NoCoverage, "no data here"},
		{rig.OK(reply(`"wind_speed": "bft"`, item(0, `"wind_speed": 3`))), forecast.Permanent, `unknown unit "bft"`},
		{rig.OK(reply("", item(1, ""), item(0, ""))), forecast.Transient, "do not ascend"},
		{rig.Reply(304, ""), forecast.Transient, "no copy"},
		{rig.Reply(400, "lat is invalid\n"), forecast.Permanent, "lat is invalid"},
		{rig.Reply(403, "<html>"), forecast.Permanent, "contact"},
		{rig.Reply(404, "<html>"), forecast.NoCoverage, "no data"},
		{rig.Reply(422, ""), forecast.NoCoverage, "no data"},
	} {
		_, err := fetch(t, tt.service)
		_ = rig.Fails(t, err, tt.kind, tt.want)
	}
}

func TestDeprecatedVersionIsUsedWithAWarning(t *testing.T) {
	f, err := fetch(t, rig.Reply(203, fiveDays()))
	rig.OrFatal(t, err)
	rig.Equal(t, "warned", strings.Contains(f.Warning, "deprecated"), true)
}

func TestExpiresAndNotModified(t *testing.T) {
	const modified = "Mon, 01 Mar 2027 11:59:00 GMT"
	r := setUp(t, noon, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("If-Modified-Since") == modified {
			w.Header().Set("Expires", "Fri, 01 Jan 2100 00:00:00 GMT")
			w.WriteHeader(http.StatusNotModified)
			return
		}
		w.Header().Set("Last-Modified", modified)
		w.Header().Set("Expires", "Mon, 01 Mar 2027 12:32:00 GMT")
		rig.OK(fiveDays())(w, req)
	}))
	req := r.Next(forecast.Site{Lat: 59.913868, Lng: -0.00001}, 48)
	check := func(wait time.Duration, requests int) *forecast.Forecast {
		t.Helper()
		r.Clock.Advance(wait)
		f, calls, err := r.Client.Forecast(t.Context(), forecast.Query{Sources: []forecast.Source{r.Source}, Site: req.Site, Scope: req.Scope})
		rig.OrFatal(t, err)
		rig.Equal(t, "requests", calls, requests)
		return f
	}
	first := check(0, 1)
	check(31*time.Minute, 0)
	again := check(2*time.Minute, 1)
	rig.Equal(t, "hours", again.Hours, first.Hours)
	rig.Equal(t, "IssuedAt", again.IssuedAt, first.IssuedAt)
	rig.Equal(t, "an absurd Expires", again.Expires, r.Clock.Now().Add(3*time.Hour))
	rig.Equal(t, "If-Modified-Since", r.Requests()[1].Header.Get("If-Modified-Since"), modified)

	r.Clock.Advance(3 * time.Hour)
	_, err := r.Fetch(req)
	rig.OrFatal(t, err)
	rig.Equal(t, "request", r.Requests()[0].URL.RequestURI(), "/weatherapi/locationforecast/2.0/complete?lat=59.9139&lon=0")
}
