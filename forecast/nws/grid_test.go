package nws_test

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/rule"
)

func fetchGrid(t *testing.T, layers ...string) (*forecast.Forecast, error) {
	t.Helper()
	r := serving(t, noon, gridPath, rig.OK(grid(append(layers, warm())...)))
	return r.Fetch(r.Next(raleigh, 48))
}

func TestLayers(t *testing.T) {
	const kmh, mm, metres = "wmoUnit:km_h-1", "wmoUnit:mm", "wmoUnit:m"
	for _, tt := range []struct {
		name, layer string
		metric      rule.Metric
		want        []float64 // from noon
	}{
		{"a level repeats", layer("windGust", kmh, "12:00/PT2H=36", "14:00/PT1H=0"), rule.WindGust, []float64{36, 36, 0, missing}},
		{"metres a second", layer("windSpeed", "wmoUnit:m_s-1", "12:00/PT1H=10"), rule.WindSpeed, []float64{36}},
		{"the old prefix", layer("dewpoint", "unit:degF", "12:00/PT1H=50"), rule.DewPoint, []float64{10}},
		{"a total is spread", layer("snowfallAmount", mm, "08:00/PT6H=60", "14:00/PT6H=120"), rule.Snow, []float64{1, 1, 2, 2, 2, 2, 2, 2, missing}},
		{"a short first block", layer("quantitativePrecipitation", mm, "12:00/PT2H=3", "14:00/PT3H=0"), rule.Precip, []float64{1.5, 1.5, 0}},
		{"null and a gap", layer("quantitativePrecipitation", mm, "12:00/PT1H=null", "14:00/PT1H=0"), rule.Precip, []float64{missing, missing, 0}},
		{"a marker among totals", layer("quantitativePrecipitation", mm, "12:00/PT30M=-1", "12:30/PT30M=2"), rule.Precip, []float64{missing}},
		{"totals by the minute", layer("quantitativePrecipitation", mm, "12:00/PT1H30M=3", "13:30/PT60M=1"), rule.Precip, []float64{2, 1.5, missing}},
		{"the higher gust in an hour", layer("windGust", kmh, "12:00/PT30M=10", "12:30/PT30M=50"), rule.WindGust, []float64{50}},
		{"start and end", layer("skyCover", "wmoUnit:percent", "12:00/2027-03-01T09:00:00-05:00=40"), rule.CloudCover, []float64{40, 40, missing}},
		{"duration and end", layer("skyCover", "wmoUnit:percent", "PT1H/2027-03-01T14:00:00Z=40"), rule.CloudCover, []float64{missing, 40, missing}},
		{"no ceiling", layer("ceilingHeight", metres, "12:00/PT1H=-30.48", "13:00/PT1H=304.8"), rule.Ceiling, []float64{missing, 304.8}},
		{"thunder has no unit", layer("probabilityOfThunder", "", "12:00/PT1H=15"), rule.ThunderProbability, []float64{15}},
		{"an empty layer has no unit", layer("visibility", ""), rule.Visibility, []float64{missing}},
		{"waves on land", layer("waveHeight", metres, "06:00/P6DT4H=0"), rule.WaveHeight, []float64{missing}},
		{"their period on land", layer("wavePeriod", "nwsUnit:s", "06:00/P6DT4H=0"), rule.WavePeriod, []float64{missing}},
		{"their period at sea", layer("wavePeriod", "nwsUnit:s", "12:00/PT2H=9"), rule.WavePeriod, []float64{9, 9}},
		{"a calm at sea", layer("waveHeight", metres, "12:00/PT1H=0", "13:00/PT1H=0.6"), rule.WaveHeight, []float64{0, 0.6}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			f, err := fetchGrid(t, tt.layer)
			rig.OrFatal(t, err)
			rig.Equal(t, tt.metric.String(), rig.Column(f.Hours, tt.metric, noon, len(tt.want)), tt.want)
		})
	}
}

func TestBadGrids(t *testing.T) {
	for _, tt := range []struct {
		layer string
		kind  forecast.Kind
		want  string
	}{
		{layer("windGust", "wmoUnit:beaufort", "12:00/PT1H=3"), forecast.Permanent, `wind_gust_kmh in the unknown unit "beaufort"`},
		{layer("windGust", "wmoUnit:degC", "12:00/PT1H=3"), forecast.Permanent, "unknown unit"},
		{layer("windGust", "", "12:00/PT1H=3"), forecast.Permanent, "unknown unit"},
		{layer("windGust", "wmoUnit:kn", "12:00/P900Y=3"), forecast.Transient, "not a time interval"},
		{layer("windGust", "wmoUnit:kn", "12:00/PT99999999999H=3"), forecast.Transient, "not a time interval"},
		{layer("windGust", "wmoUnit:kn", "12:00/P=3"), forecast.Transient, "not a time interval"},
		{layer("windGust", "wmoUnit:kn", "12:00/2027-03-01T11:00:00Z=3"), forecast.Transient, "not a time interval"},
		{`"windGust": {"values": [` + strings.Repeat("{},", 10_000) + `{}]}`, forecast.Transient, "the limit is 10000"},
	} {
		_, err := fetchGrid(t, tt.layer)
		_ = rig.Fails(t, err, tt.kind, tt.want)
	}
}

func TestIntervalOfYearsIsCut(t *testing.T) {
	f, err := fetchGrid(t, layer("windGust", "wmoUnit:kn", "2020-01-01T00:00:00Z/P9999D=3"))
	rig.OrFatal(t, err)
	rig.Equal(t, "hours", len(f.Hours), 19*24)
}

func TestWeather(t *testing.T) {
	for items, want := range map[string]string{ // each is "coverage weather intensity"
		"":                       "MOSTLY_CLOUDY/NONE",
		"patchy frost":           "MOSTLY_CLOUDY/NONE",
		"patchy fog":             "FOG/NONE",
		"areas smoke":            "/NONE",
		"likely frogs":           "/",
		"definite rain heavy":    "HEAVY_RAIN/RAIN",
		"chance rain_showers":    "CHANCE_OF_SHOWERS/RAIN",
		"isolated thunderstorms": "SCATTERED_THUNDERSTORMS/RAIN",
		"likely snow_showers light, patchy blowing_snow": "LIGHT_SNOW_SHOWERS/SNOW",
		"likely rain, likely snow":                       "RAIN_AND_SNOW/RAIN_AND_SNOW",
		"likely thunderstorms, likely snow":              "THUNDERSTORM/SNOW",
		"likely rain, chance freezing_rain, likely snow": "FREEZING_RAIN/FREEZING_RAIN",
	} {
		var list []string
		for item := range strings.SplitSeq(items, ",") {
			w := append(strings.Fields(item), "", "", "")
			list = append(list, strings.ReplaceAll(fmt.Sprintf(`{"coverage": %q, "weather": %q, "intensity": %q}`, w[0], w[1], w[2]), `""`, "null"))
		}
		f, err := fetchGrid(t, layer("skyCover", "wmoUnit:percent", "12:00/PT2H=80"),
			layer("weather", "", "12:00/PT1H=["+strings.Join(list, ",")+"]", "13:00/PT1H=null"))
		rig.OrFatal(t, err)
		rig.Equal(t, items, rig.Words(rig.HourAt(f.Hours, noon)), want)
		rig.Equal(t, "null weather", rig.Words(rig.HourAt(f.Hours, noon.Add(time.Hour))), "/")
	}
}

func TestAShareOfRainIsNotCalledDry(t *testing.T) {
	f, err := fetchGrid(t, layer("skyCover", "wmoUnit:percent", "12:00/PT3H=80"),
		layer("quantitativePrecipitation", "wmoUnit:mm", "12:00/PT2H=4", "14:00/PT1H=0"),
		layer("weather", "", `12:00/PT1H=[{"weather": "rain"}]`, `13:00/PT2H=[{"weather": null}]`))
	rig.OrFatal(t, err)
	for i, want := range []string{"RAIN/RAIN", "/", "MOSTLY_CLOUDY/NONE"} {
		rig.Equal(t, fmt.Sprint("hour ", i), rig.Words(rig.HourAt(f.Hours, noon.Add(time.Duration(i)*time.Hour))), want)
	}
}

func TestEveryKindOfPrecipitationHasNames(t *testing.T) {
	for kind := range strings.FieldsSeq("rain rain_showers drizzle snow snow_showers sleet hail freezing_rain freezing_drizzle thunderstorms") {
		f, err := fetchGrid(t, layer("weather", "",
			`12:00/PT1H=[{"weather": "`+kind+`"}]`, `13:00/PT1H=[{"weather": "`+kind+`", "coverage": "chance"}]`,
			`14:00/PT1H=[{"weather": "`+kind+`", "intensity": "light"}]`, `15:00/PT1H=[{"weather": "`+kind+`", "intensity": "heavy"}]`))
		rig.OrFatal(t, err)
		for _, m := range []rule.Metric{rule.Condition, rule.PrecipType} {
			if slices.ContainsFunc(rig.Column(f.Hours, m, noon, 4), math.IsNaN) {
				t.Errorf("%s can leave %s missing", kind, m)
			}
		}
	}
}

func TestOldGridWithFreshHeadersIsStale(t *testing.T) {
	now := noon.Add(48 * time.Hour)
	r := serving(t, now, gridPath, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Last-Modified", now.Add(time.Hour).Format(http.TimeFormat))
		rig.OK(grid(warm()))(w, req)
	}))
	_, err := r.Fetch(r.Next(raleigh, 48))
	_ = rig.Fails(t, err, forecast.Transient, "issued 48 hours ago")
}

func TestCellIsRememberedUntilItMovesOrAges(t *testing.T) {
	routes := service()
	r := setUp(t, noon.Add(-2*time.Hour), routes)
	fetch := func(when string, want ...string) error {
		t.Helper()
		f, err := r.Fetch(r.Next(forecast.Site{Lat: 35.77960004, Lng: -78.63819}, 48))
		rig.Equal(t, when, r.Paths(), want)
		if err == nil && (f.Zone != "America/New_York" || !f.Complete) {
			t.Errorf("%s: the zone is %q and Complete is %t", when, f.Zone, f.Complete)
		}
		return err
	}
	rig.OrFatal(t, fetch("at first", pointPath, gridPath))
	rig.OrFatal(t, fetch("again", gridPath))

	routes[gridPath] = rig.Reply(404, `{"type": "https://api.weather.gov/problems/InvalidPoint"}`)
	_ = rig.Fails(t, fetch("while the office is down", gridPath, pointPath), forecast.Transient, "404")

	routes["/points/"] = rig.OK(point(76))
	const moved = "/gridpoints/RAH/76,57"
	rig.OrFatal(t, fetch("once renumbered", gridPath, pointPath, moved))
	r.Clock.Advance(6 * 24 * time.Hour)
	_ = rig.Fails(t, fetch("six days on", moved), forecast.Transient, "stale")
	r.Clock.Advance(25 * time.Hour)
	_ = rig.Fails(t, fetch("a week on", pointPath, moved), forecast.Transient, "stale")
}

func TestNoCoverageIsPaidForOnceADay(t *testing.T) {
	for _, answer := range []http.Handler{
		rig.Reply(404, `{"type": "https://api.weather.gov/problems/InvalidPoint"}`),
		rig.OK(`{"properties": {"gridId": null, "gridX": null, "gridY": null, "type": "marine"}}`),
	} {
		r := serving(t, noon, "/points/", answer)
		for _, requests := range []int{1, 0, 1} {
			_, err := r.Fetch(r.Next(raleigh, 48))
			_ = rig.Fails(t, err, forecast.NoCoverage, "")
			rig.Equal(t, "requests", len(r.Requests()), requests)
			r.Clock.Advance(13 * time.Hour)
		}
	}
}

func TestForbiddenMeansBackOff(t *testing.T) {
	r := serving(t, noon, gridPath, rig.Reply(403, "<html>Access Denied</html>"))
	_, err := r.Fetch(r.Next(raleigh, 48))
	rig.Equal(t, "RetryAt", rig.Fails(t, err, forecast.Transient, "403").RetryAt, noon.Add(30*time.Second))
}

func TestCovers(t *testing.T) {
	covers := setUp(t, noon, nil).Source.Info().Covers
	abroad := []string{"Oslo", "Tokyo", "Mexico City", "Sydney"}
	for name, site := range map[string]forecast.Site{
		"Key West": {Lat: 24.56, Lng: -81.78}, "Eastport": {Lat: 44.9, Lng: -66.99}, "Northwest Angle": {Lat: 49.35, Lng: -95.07},
		"Utqiagvik": {Lat: 71.29, Lng: -156.79}, "Ketchikan": {Lat: 55.34, Lng: -131.65}, "Attu": {Lat: 52.9, Lng: 173.18},
		"Hilo": {Lat: 19.72, Lng: -155.09}, "St Croix": {Lat: 17.73, Lng: -64.75}, "Saipan": {Lat: 15.18, Lng: 145.75},
		"Pago Pago": {Lat: -14.28, Lng: -170.7}, "Oslo": {Lat: 59.91, Lng: 10.75}, "Tokyo": {Lat: 35.68, Lng: 139.69},
		"Mexico City": {Lat: 19.43, Lng: -99.13}, "Sydney": {Lat: -33.87, Lng: 151.21},
	} {
		rig.Equal(t, name, covers(site), !slices.Contains(abroad, name))
	}
}

func TestTheStatedLowAndHighCount(t *testing.T) {
	layer := func(length string, values ...float64) string {
		var items []string
		for i, v := range values {
			items = append(items, fmt.Sprintf(`{"validTime": "2027-03-01T%d:00:00Z/%s", "value": %v}`, 12+i, length, v))
		}
		return `{"uom": "wmoUnit:degC", "values": [` + strings.Join(items, ",") + "]}"
	}
	for _, tt := range []struct {
		name, extreme string
		stated        float64
		hourly, want  []float64
	}{
		{"a dawn frost", "minTemperature", 1.7, []float64{4, 2.2, 3, 6}, []float64{4, 1.7, 3, 6}},
		{"a high", "maxTemperature", 31, []float64{28, 29, 30, 29}, []float64{28, 29, 31, 29}},
		{"a low that the hours pass", "minTemperature", 3, []float64{4, 2, 3, 6}, []float64{4, 2, 3, 6}},
		{"a low from before the grid begins", "minTemperature", 1, []float64{4, 5, 6, 7}, []float64{4, 5, 6, 7}},
	} {
		r := serving(t, noon, gridPath, rig.OK(fmt.Sprintf(`{"properties": {"updateTime": "2027-03-01T12:00:00Z", "temperature": %s, %q: %s}}`,
			layer("PT1H", tt.hourly...), tt.extreme, layer("PT14H", tt.stated))))
		f, err := r.Fetch(r.Next(raleigh, 4))
		rig.OrFatal(t, err)
		rig.Equal(t, tt.name, rig.Column(f.Hours, rule.Temperature, noon, 4), tt.want)
	}
}
