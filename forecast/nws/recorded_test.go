package nws_test

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
)

type properties struct{ Properties map[string]json.RawMessage }

// expand reads a grid in the plainest way, for whole hours and today's units only.
func expand(t *testing.T, p properties) map[time.Time]map[rule.Metric]float64 {
	hours := map[time.Time]map[rule.Metric]float64{}
	for name, m := range map[string]rule.Metric{
		"windGust": rule.WindGust, "windSpeed": rule.WindSpeed, "windDirection": rule.WindDirection,
		"temperature": rule.Temperature, "apparentTemperature": rule.FeelsLike, "dewpoint": rule.DewPoint,
		"wetBulbGlobeTemperature": rule.WBGT, "quantitativePrecipitation": rule.Precip, "snowfallAmount": rule.Snow,
		"probabilityOfPrecipitation": rule.PrecipProbability, "probabilityOfThunder": rule.ThunderProbability,
		"skyCover": rule.CloudCover, "relativeHumidity": rule.Humidity, "visibility": rule.Visibility,
		"ceilingHeight": rule.Ceiling, "mixingHeight": rule.MixingHeight, "waveHeight": rule.WaveHeight, "wavePeriod": rule.WavePeriod,
	} {
		if p.Properties[name] == nil {
			continue
		}
		values := rig.Parse[struct {
			Values []struct {
				ValidTime string
				Value     *float64
			}
		}](t, p.Properties[name]).Values
		for _, v := range values {
			if v.Value == nil || m == rule.Ceiling && *v.Value < 0 || (m == rule.WaveHeight || m == rule.WavePeriod) && len(values) == 1 && *v.Value == 0 {
				continue
			}
			start, length, _ := strings.Cut(v.ValidTime, "/P")
			d, h, _ := strings.Cut(length, "T")
			days, _ := strconv.Atoi(strings.TrimSuffix(d, "D"))
			n, _ := strconv.Atoi(strings.TrimSuffix(h, "H"))
			n += 24 * days
			divisor := map[rule.Metric]int{rule.Precip: n, rule.Snow: 10 * n, rule.Visibility: 1000}[m]
			for i := range n {
				at := rig.Time(start).Add(time.Duration(i) * time.Hour)
				if hours[at] == nil {
					hours[at] = map[rule.Metric]float64{}
				}
				hours[at][m] = *v.Value / float64(max(divisor, 1))
			}
		}
	}
	return hours
}

func TestRecordedGrids(t *testing.T) {
	rig.EachRecorded(t, "nws/gridpoint-*", func(t *testing.T, body []byte) {
		p := rig.Parse[properties](t, body)
		issued := rig.Parse[time.Time](t, p.Properties["updateTime"])
		delete(p.Properties, "minTemperature") // these have their own test
		delete(p.Properties, "maxTemperature")
		body, _ = json.Marshal(p)
		r := serving(t, issued, gridPath, rig.OK(body))
		f, err := r.Fetch(r.Next(raleigh, 48))
		rig.OrFatal(t, err)
		rig.CheckForecast(t, r.Source.Info(), f, issued)
		got := map[time.Time]map[rule.Metric]float64{}
		for _, h := range f.Hours {
			if values := rig.Numbers(h); len(values) > 0 {
				got[h.Start] = values
			}
		}
		rig.Equal(t, "hours", got, expand(t, p))
		rig.Equal(t, "elevation", f.Elevation, rig.Parse[struct{ Value *float64 }](t, p.Properties["elevation"]).Value)
		rig.Equal(t, "IssuedAt", f.IssuedAt, issued)
	})
}

func TestRecordedLowsAndHighsAreReached(t *testing.T) {
	rig.EachRecorded(t, "nws/gridpoint-*", func(t *testing.T, body []byte) {
		p := rig.Parse[properties](t, body).Properties
		r := serving(t, rig.Parse[time.Time](t, p["updateTime"]), gridPath, rig.OK(body))
		f, err := r.Fetch(r.Next(raleigh, 48))
		rig.OrFatal(t, err)
		for name, hours := range map[string]int{"minTemperature": 14, "maxTemperature": 13} {
			stated := rig.Parse[struct {
				Values []struct {
					ValidTime string
					Value     float64
				}
			}](t, p[name]).Values
			for _, v := range stated[1:6] {
				start, _, _ := strings.Cut(v.ValidTime, "/")
				period := rig.Column(f.Hours, rule.Temperature, rig.Time(start), hours)
				short := map[string]float64{"minTemperature": slices.Min(period) - v.Value, "maxTemperature": v.Value - slices.Max(period)}
				if !(short[name] < 0.001) {
					t.Errorf("the %s from %s is %.1f, and the hours are %.1f", name, start, v.Value, period)
				}
			}
		}
	})
}

func BenchmarkRecordedGrid(b *testing.B) {
	routes := service()
	routes[gridPath] = rig.OK(testenv.Recorded(b, "nws/gridpoint-FGZ-74-89-2024-02-20.json"))
	r := rig.New(b, rig.Config[*nws.Source]{Service: routes, Now: rig.Time("2024-02-20T18:00:00Z"), Budget: 1e9, New: newSource})
	b.ReportAllocs()
	for b.Loop() {
		_, err := r.Fetch(r.Next(raleigh, 48))
		rig.OrFatal(b, err)
	}
}

func TestRecordedPoints(t *testing.T) {
	rig.EachRecorded(t, "nws/points-*", func(t *testing.T, body []byte) {
		p := rig.Parse[properties](t, body).Properties
		link, err := url.Parse(rig.Parse[string](t, p["forecastGridData"]))
		rig.OrFatal(t, err)
		r := serving(t, noon, "/points/", rig.OK(body))
		f, err := r.Fetch(r.Next(raleigh, 48))
		rig.OrFatal(t, err)
		rig.Equal(t, "requests", r.Paths(), []string{pointPath, link.Path})
		rig.Equal(t, "zone", f.Zone, rig.Parse[string](t, p["timeZone"]))
	})
}

func TestRecordedStations(t *testing.T) {
	rig.EachRecorded(t, "nws/stations-*", func(t *testing.T, body []byte) {
		r := serving(t, noon, gridPath+"/stations", rig.OK(body))
		c, err := rig.At(r, raleigh, r.Source.Current)
		rig.OrFatal(t, err)
		nearest := rig.Parse[struct{ ObservationStations []string }](t, body).ObservationStations[0]
		rig.Equal(t, "station", "https://api.weather.gov/stations/"+c.Station, nearest)
	})
}

func TestRecordedObservations(t *testing.T) {
	for _, tt := range []struct {
		file, at, condition string
		want                map[rule.Metric]float64
	}{
		{"observation-latest-KFLL-2022-03-02", "2022-03-02T23:53:00Z", "MOSTLY_CLOUDY/", map[rule.Metric]float64{
			rule.Temperature: 22.8, rule.FeelsLike: 23.11402, rule.DewPoint: 18.3, rule.Humidity: 75.77094,
			rule.WindSpeed: 7.56, rule.WindDirection: 20, rule.Visibility: 16.09,
		}},
		{"observation-latest-KTOP-2026-04-13", "2026-04-13T00:45:00Z", "CLOUDY/", map[rule.Metric]float64{
			rule.Temperature: 23, rule.FeelsLike: 23.27372, rule.DewPoint: 18, rule.Humidity: 73.4617,
			rule.WindSpeed: 11.124, rule.WindDirection: 170, rule.Visibility: 16.09344,
		}},
		{"observations-KTCL-null-wind-2024-02-23", "2024-02-23T18:53:00Z", "CLEAR/", map[rule.Metric]float64{
			rule.Temperature: 21.1, rule.DewPoint: 2.2, rule.Humidity: 28.65599, rule.Visibility: 16.09,
		}},
	} {
		t.Run(tt.file, func(t *testing.T) {
			body := testenv.Recorded(t, "nws/"+tt.file+".json")
			if list := rig.Parse[struct{ Features []json.RawMessage }](t, body).Features; list != nil {
				body = list[0] // an item of a list is what "latest" gives
			}
			r := serving(t, rig.Time(tt.at), "/stations/{id}/observations/latest", rig.OK(body))
			c, err := rig.At(r, raleigh, r.Source.Current)
			rig.OrFatal(t, err)
			rig.Equal(t, "values", rig.Numbers(c.Values), tt.want)
			rig.Equal(t, "condition", rig.Words(c.Values), tt.condition)
			rig.Equal(t, "time", c.Time, rig.Time(tt.at))
			rig.Equal(t, "precipitation", c.Precip, nil)
		})
	}
	r := serving(t, noon, "/stations/{id}/observations/latest", rig.OK(testenv.Recorded(t, "nws/observations-empty.json")))
	_, err := rig.At(r, raleigh, r.Source.Current)
	_ = rig.Fails(t, err, forecast.Transient, "no recent report")
}

func TestRecordedAlerts(t *testing.T) {
	alerts := func(status int, file string) (*lookup.Alerts, error) {
		r := serving(t, noon, "/alerts/active", rig.Reply(status, testenv.Recorded(t, "nws/"+file+".json")))
		return rig.At(r, raleigh, r.Source.Alerts)
	}
	got, err := alerts(200, "alerts-active-none")
	rig.OrFatal(t, err)
	rig.Equal(t, "alerts", got.Alerts, nil)

	_, err = alerts(400, "error-400-unknown-parameter")
	_ = rig.Fails(t, err, forecast.Permanent, `Bad Request: Query parameter "limit" is not recognized`)

	got, err = alerts(200, "alerts-active-winter-advisory-2024-01-12")
	rig.OrFatal(t, err)
	a := got.Alerts[0]
	rig.Equal(t, "alert", []string{a.Event, a.Severity.String(), a.Sender, a.Area[:9], a.Description[:9], a.Instruction[:9]},
		[]string{"Winter Weather Advisory", "moderate", "NWS Twin Cities/Chanhassen MN", "Sherburne", "* WHAT...", "Slow down"})
	rig.Equal(t, "times", []time.Time{a.Onset, a.Ends}, []time.Time{rig.Time("2024-01-12T20:05:00Z"), rig.Time("2024-01-13T12:00:00Z")})
}

func TestRecordedErrors(t *testing.T) {
	for _, tt := range []struct {
		status     int
		file, path string
		kind       forecast.Kind
		want       string
	}{
		{400, "error-400-unknown-parameter", gridPath, forecast.Permanent, "is not recognized"},
		{404, "error-404-invalid-point", pointPath, forecast.NoCoverage, "Data Unavailable For Requested Point"},
		{404, "error-404-invalid-point", gridPath, forecast.Transient, "Data Unavailable For Requested Point"},
		{404, "error-404-marine-forecast", gridPath, forecast.Permanent, "Marine Forecast Not Supported"},
		{500, "error-500-unexpected-problem", gridPath, forecast.Transient, "An unexpected problem"},
		{503, "error-503-grid-expired", gridPath, forecast.Transient, "has expired"},
		{503, "error-503-unavailable", pointPath, forecast.Transient, "currently unavailable"},
	} {
		t.Run(tt.file, func(t *testing.T) {
			r := serving(t, noon, tt.path, rig.Reply(tt.status, testenv.Recorded(t, "nws/"+tt.file+".json")))
			_, err := r.Fetch(r.Next(raleigh, 48))
			rig.Equal(t, "status", rig.Fails(t, err, tt.kind, tt.want).Status, tt.status)
		})
	}
}
