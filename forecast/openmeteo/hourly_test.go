package openmeteo_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
)

// fourStamps is a reply from noon, with labels five hours behind UTC.
func fourStamps(units, columns string) string {
	return fmt.Sprintf(`{"utc_offset_seconds": -18000, "hourly_units": {%s}, "hourly": {%s,
		"time": ["2027-03-01T07:00", "2027-03-01T08:00", "2027-03-01T09:00", "2027-03-01T10:00"]}}`, units, columns)
}

func fetch(t *testing.T, service http.Handler, metrics ...rule.Metric) (*forecast.Forecast, error) {
	t.Helper()
	r := setUp(t, noon, service)
	return r.Fetch(r.Next(site, 48, metrics...))
}

func TestValues(t *testing.T) {
	for _, tt := range []struct {
		name, units, columns string
		metric               rule.Metric
		want                 []float64 // from noon, and no more hours
	}{
		{"an amount looks back", "", `"precipitation": [0, 0, 2, 0]`, rule.Precip, []float64{0, 2, 0, missing}},
		{"so does a gust", "", `"wind_gusts_10m": [1, 2, 3, 4]`, rule.WindGust, []float64{2, 3, 4, missing}},
		{"which is never below the wind", "", `"wind_gusts_10m": [60, 30, 20], "wind_speed_10m": [45, 9, 9]`, rule.WindGust, []float64{45, 20, missing, missing}},
		{"and the UV index", "", `"uv_index": [1, 2, 3, 4]`, rule.UVIndex, []float64{2, 3, 4, missing}},
		{"the soil", `"soil_temperature_6cm": "°F"`, `"soil_temperature_6cm": [50, 32, 32, 32]`, rule.SoilTemperature, []float64{10, 0, 0, 0}},
		{"and sunshine", `"shortwave_radiation": "W/m²"`, `"shortwave_radiation": [1, 2, 3, 4]`, rule.SolarRadiation, []float64{2, 3, 4, missing}},
		{"snow lies in metres", `"snow_depth": "m"`, `"snow_depth": [0.25, 0, 0, 0]`, rule.SnowDepth, []float64{25, 0, 0, 0}},
		{"pressure", `"pressure_msl": "hPa"`, `"pressure_msl": [990, 991, 992, 993]`, rule.Pressure, []float64{990, 991, 992, 993}},
		{"the surface", "", `"surface_temperature": [-2, 0, 1, 2]`, rule.SurfaceTemperature, []float64{-2, 0, 1, 2}},
		{"the tide", "", `"sea_level_height_msl": [-1.5, 0, 1, 2]`, rule.SeaLevel, []float64{-1.5, 0, 1, 2}},
		{"the air", `"us_aqi": "USAQI"`, `"us_aqi": [1, 2, 3, null]`, rule.USAQI, []float64{1, 2, 3, missing}},
		{"an instant does not", "", `"wind_speed_80m": [1, 2, 3, 4]`, rule.WindSpeed80m, []float64{1, 2, 3, 4}},
		{"null is not zero", "", `"precipitation": [0, 0, null, null]`, rule.Precip, []float64{0, missing, missing, missing}},
		{"a marker", "", `"precipitation": [0, -3276.8, 0, 0]`, rule.Precip, []float64{missing, 0, 0, missing}},
		{"snow is its own amount", "", `"snowfall": [0, 1.4], "precipitation": [0, 2]`, rule.Snow, []float64{1.4, missing, missing, missing}},
		{"and is not added", "", `"snowfall": [0, 1.4], "precipitation": [0, 2]`, rule.Precip, []float64{2, missing, missing, missing}},
		{"an old spelling", `"windspeed_10m": "kn"`, `"windspeed_10m": [10, 0, 0, 0]`, rule.WindSpeed, []float64{18.52, 0, 0, 0}},
		{"feet", `"visibility": "ft"`, `"visibility": [10000, 0, 0, 0]`, rule.Visibility, []float64{3.048, 0, 0, 0}},
		{"a variable that the model lacks", `"visibility": "undefined"`, `"visibility": [null, null, null, null]`, rule.Visibility, []float64{missing, missing, missing, missing}},
		{"padding is not forecast", "", `"temperature_2m": [0, 1, null, null]`, rule.Temperature, []float64{0, 1}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			f, err := fetch(t, rig.OK(fourStamps(tt.units, tt.columns)), tt.metric)
			rig.OrFatal(t, err)
			rig.Equal(t, tt.metric.String(), rig.Column(f.Hours, tt.metric, noon, len(f.Hours)), tt.want)
		})
	}
}

func TestCodes(t *testing.T) {
	for columns, want := range map[string][]string{
		`"weather_code": [3, 75, 0, 42]`:                                 {"HEAVY_SNOW/SNOW", "CLEAR/NONE", "/", "/"},
		`"weather_code": [45, 0, 63, 2], "precipitation": [0, 0, 5, 0]`:  {"FOG/NONE", "RAIN/RAIN", "PARTLY_CLOUDY/NONE", "/"},
		`"weather_code": [null, 95, 96, 99]`:                             {"THUNDERSTORM/RAIN", "HEAVY_THUNDERSTORM/RAIN", "HEAVY_THUNDERSTORM/RAIN", "/"},
		`"weather_code": [null, 3, 3, 3], "precipitation": [0, 0, 1, 0]`: {"CLOUDY/NONE", "CLOUDY/", "CLOUDY/NONE", "/"},
	} {
		f, err := fetch(t, rig.OK(fourStamps("", columns)))
		rig.OrFatal(t, err)
		for i, h := range f.Hours {
			rig.Equal(t, fmt.Sprint(columns, ", hour ", i), rig.Words(h), want[i])
		}
	}
	// A name that rules do not know would be dropped without a word.
	for _, code := range []int{0, 1, 2, 3, 45, 48, 51, 53, 55, 56, 57, 61, 63, 65, 66, 67, 71, 73, 75, 77, 80, 81, 82, 85, 86, 95, 96, 99} {
		f, err := fetch(t, rig.OK(fourStamps("", fmt.Sprintf(`"weather_code": [%d, %[1]d]`, code))))
		rig.OrFatal(t, err)
		rig.Equal(t, fmt.Sprint("code ", code), f.Hours[0].Metrics(), rule.MetricsOf(rule.Condition, rule.PrecipType))
	}
}

func TestAmountDoesNotCrossAGap(t *testing.T) {
	f, err := fetch(t, rig.OK(`{"hourly": {"time": ["2027-03-01T12:00", "2027-03-01T15:00"], "precipitation": [0, 0]}}`))
	rig.OrFatal(t, err)
	rig.Equal(t, "precipitation", rig.Column(f.Hours, rule.Precip, noon, 1), []float64{missing})
}

func TestAReplyWithNoCurrentSectionIsDatedByItsDays(t *testing.T) {
	for _, tt := range []struct {
		name      string
		age, back time.Duration
		days      string
		stale     bool
	}{
		{"made today", 0, 0, "16", false},
		{"made yesterday", 24 * time.Hour, 0, "16", false},
		{"with past days", 0, 120 * time.Hour, "16", false},
		{"five days old", 120 * time.Hour, 0, "16", true},
		{"other days than were asked for tell nothing", 120 * time.Hour, 0, "10", false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := setUp(t, noon.Add(tt.age), http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				q := req.URL.Query()
				q.Del("current")
				q.Set("forecast_days", tt.days)
				req.URL.RawQuery = q.Encode()
				vienna().ServeHTTP(w, req)
			}))
			req := r.Next(site, 48)
			req.From = req.From.Add(-tt.back)
			if _, err := r.Fetch(req); tt.stale {
				_ = rig.Fails(t, err, forecast.Transient, "stale")
			} else {
				rig.OrFatal(t, err)
			}
		})
	}
}

func TestZoneIsLearntOnce(t *testing.T) {
	for _, tt := range []struct {
		zone   string
		offset time.Duration
		want   []string
	}{
		{"Europe/Vienna", time.Hour, []string{"auto", "GMT"}},
		{"Asia/Kolkata", 330 * time.Minute, []string{"auto", "GMT", "GMT"}},
		{"America/St_Johns", -210 * time.Minute, []string{"auto", "GMT", "GMT"}},
	} {
		r := setUp(t, noon, model(tt.zone, tt.offset))
		for range 2 {
			f, err := r.Fetch(r.Next(site, 48))
			rig.OrFatal(t, err)
			rig.Equal(t, "zone", f.Zone, tt.zone)
			rig.Equal(t, "noon UTC", rig.Column(f.Hours, rule.Temperature, noon, 1), []float64{1})
		}
		rig.Equal(t, tt.zone, r.Params("timezone"), tt.want)
	}
}

func TestAsksForMoreOnlyWhenNeeded(t *testing.T) {
	r := setUp(t, noon, vienna())
	check := func(back time.Duration, m rule.Metric, want ...string) {
		t.Helper()
		scope := forecast.Scope{Metrics: rule.MetricsOf(m), From: noon.Add(-back), Until: noon.AddDate(0, 0, 90)}
		f, _, err := r.Client.Forecast(t.Context(), forecast.Query{Sources: []forecast.Source{r.Source}, Site: site, Scope: scope})
		rig.OrFatal(t, err)
		rig.Equal(t, m.String(), rig.Column(f.Hours, m, scope.From, 1), []float64{1})
		rig.Equal(t, "requests for "+m.String(), r.Paths(), want)
	}
	check(0, rule.WindGust, "/v1/forecast")
	check(0, rule.Snow)
	check(0, rule.ET0, "/v1/forecast")
	check(6*time.Hour, rule.Precip)
	check(49*time.Hour, rule.Precip, "/v1/forecast")
	check(0, rule.ET0)
	check(0, rule.WaveHeight, "/v1/marine")
	check(0, rule.SeaLevel)
	check(49*time.Hour, rule.WavePeriod, "/v1/marine")
	check(0, rule.USAQI, "/v1/air-quality")
	check(0, rule.PM25)

	req := r.Next(site, 1)
	req.From = noon.AddDate(-1, 0, 0)
	_, err := r.Fetch(req)
	rig.OrFatal(t, err)
	rig.Equal(t, "past days", r.Params("past_days"), []string{"92"})
}

func TestInlandSiteHasNoWaves(t *testing.T) {
	inland := rig.Reply(400, `{"error": true, "reason": "No data is available for this location"}`)
	f, err := fetch(t, rig.Routes{"/": vienna(), "/v1/marine": inland}, rule.WaveHeight)
	rig.OrFatal(t, err)
	rig.Equal(t, "waves", rig.Column(f.Hours, rule.WaveHeight, noon, 1), []float64{missing})
	rig.Equal(t, "warned", strings.Contains(f.Warning, "inland"), true)
}

func TestErrors(t *testing.T) {
	refusal := func(status int, reason string) http.Handler {
		return rig.Reply(status, fmt.Sprintf(`{"reason": %q, "error": true}`, reason))
	}
	now := noon.Add(10*time.Minute + 10*time.Second)
	for _, tt := range []struct {
		service http.Handler
		kind    forecast.Kind
		want    string
		retryAt time.Time
	}{
		{refusal(429, "Minutely API request limit exceeded."), forecast.Transient, "Minutely", noon.Add(11 * time.Minute)},
		{refusal(429, "Hourly API request limit exceeded."), forecast.Transient, "Hourly", noon.Add(time.Hour)},
		{refusal(429, "Daily API request limit exceeded."), forecast.Transient, "Daily", noon.Add(12 * time.Hour)},
		{refusal(400, "The supplied API key is invalid."), forecast.Permanent, "key is invalid", time.Time{}},
		{refusal(200, "Something broke"), forecast.Transient, "Something broke", time.Time{}},
		{rig.OK(fourStamps("", `"precipitation": []`) + "Unexpected error while streaming data: x"), forecast.Transient, "cannot be read", time.Time{}},
		{rig.OK(`{"latitude":-nan,"longitude":-nan}`), forecast.NoCoverage, "does not cover", time.Time{}},
		{rig.OK(`{"latitude":nan,` + fourStamps("", `"precipitation": [null, null]`)[1:]), forecast.NoCoverage, "does not cover", time.Time{}},
		{rig.OK(fourStamps(`"wind_speed_10m": "bft"`, `"wind_speed_10m": [1]`)), forecast.Permanent, `unknown unit "bft"`, time.Time{}},
		{rig.OK(fourStamps("", `"precipitation": [0, 0, 0, 0, 0]`)), forecast.Transient, "5 values for 4 times", time.Time{}},
		{rig.OK(fourStamps("", `"precipitation": [0, "0"]`)), forecast.Transient, "not a number", time.Time{}},
		{rig.OK(`{"hourly": {"time": [2, 1]}}`), forecast.Transient, "do not ascend", time.Time{}},
	} {
		r := setUp(t, now, tt.service)
		_, err := r.Fetch(r.Next(site, 1))
		rig.Equal(t, tt.want, rig.Fails(t, err, tt.kind, tt.want).RetryAt, tt.retryAt)
	}
}

// inProcess answers requests itself, so that nothing is dialled.
type inProcess struct{ seen []string }

func (p *inProcess) RoundTrip(req *http.Request) (*http.Response, error) {
	p.seen = append(p.seen, req.URL.Scheme+"://"+req.URL.Host+" "+req.Header.Get("X-Api-Key"))
	w := httptest.NewRecorder()
	vienna().ServeHTTP(w, req)
	return w.Result(), nil
}

func TestKeyGoesToTheCustomersHosts(t *testing.T) {
	for key, want := range map[string][]string{
		"":        {"https://api.open-meteo.com ", "https://marine-api.open-meteo.com "},
		"made-up": {"https://customer-api.open-meteo.com made-up", "https://customer-marine-api.open-meteo.com made-up"},
	} {
		source, err := openmeteo.New(openmeteo.Config{APIKey: key})
		rig.OrFatal(t, err)
		transport := new(inProcess)
		client, err := forecast.New(forecast.Config{
			Sources: []forecast.Source{source}, Store: memory.New(),
			Clock: clockwork.NewFakeClockAt(noon), HTTPClient: &http.Client{Transport: transport},
		})
		rig.OrFatal(t, err)
		_, err = client.Fetch(t.Context(), source, forecast.Request{Site: site, Scope: forecast.Scope{Metrics: rule.MetricsOf(rule.WaveHeight)}})
		rig.OrFatal(t, err)
		rig.Equal(t, "hosts and keys", transport.seen, want)
	}
}
