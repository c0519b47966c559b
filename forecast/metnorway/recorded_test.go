package metnorway_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
)

type recording struct {
	Properties struct {
		Timeseries []struct {
			Time time.Time
			Data map[string]struct{ Details map[string]float64 }
		}
	}
}

func TestRecordedForecasts(t *testing.T) {
	rig.EachRecorded(t, "met-norway/*.json", func(t *testing.T, body []byte) {
		if strings.HasSuffix(t.Name(), ".headers.json") {
			return // these have their own test
		}
		items := rig.Parse[recording](t, body).Properties.Timeseries
		first, last := items[0].Time, items[len(items)-1].Time
		r := setUp(t, first, rig.OK(body))
		f, err := r.Fetch(r.Next(oslo, 48))
		rig.OrFatal(t, err)
		rig.CheckForecast(t, r.Source.Info(), f, first)
		rig.Equal(t, "hours", len(f.Hours), int(last.Sub(first).Hours())+1)

		for i, it := range items[:len(items)-1] {
			period, hourly := it.Data["next_1_hours"]
			if !hourly {
				period = it.Data["next_6_hours"]
				period.Details["precipitation_amount"] /= 6
			}
			want := map[rule.Metric]float64{}
			for name, m := range map[string]rule.Metric{
				"air_temperature": rule.Temperature, "apparent_air_temperature": rule.FeelsLike, "dew_point_temperature": rule.DewPoint,
				"relative_humidity": rule.Humidity, "cloud_area_fraction": rule.CloudCover, "wind_speed": rule.WindSpeed,
				"wind_from_direction": rule.WindDirection, "precipitation_amount": rule.Precip,
				"probability_of_precipitation": rule.PrecipProbability, "probability_of_thunder": rule.ThunderProbability,
				"air_pressure_at_sea_level": rule.Pressure,
			} {
				for _, details := range []map[string]float64{it.Data["instant"].Details, period.Details} {
					if v, ok := details[name]; ok {
						want[m] = v
					}
				}
			}
			want[rule.WindSpeed] *= 3.6
			if gust, ok := items[i+1].Data["instant"].Details["wind_speed_of_gust"]; ok {
				want[rule.WindGust] = 3.6 * max(gust, it.Data["instant"].Details["wind_speed_of_gust"])
			}
			h := rig.HourAt(f.Hours, it.Time)
			rig.Equal(t, it.Time.String(), rig.Numbers(h), want)
			if six := rig.Column(f.Hours, rule.Temperature, it.Time, 6); !hourly {
				low, stated := period.Details["air_temperature_min"]
				if high := period.Details["air_temperature_max"]; stated && (slices.Min(six) > low || slices.Max(six) < high) {
					t.Errorf("the six hours from %s are %v, and should reach %v and %v", it.Time, six, low, high)
				}
			}
			if !h.Metrics().Has(rule.Condition) {
				t.Errorf("the symbol at %s is not known", it.Time)
			}
		}
	})
}

func TestRecordedHeaders(t *testing.T) {
	headers := rig.Parse[map[string]string](t, testenv.Recorded(t, "met-norway/complete-london.headers.json"))
	body := testenv.Recorded(t, "met-norway/complete-london.json")
	r := setUp(t, rig.Time("2020-07-20T11:44:31Z"), http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Expires", headers["Expires"])
		w.Header().Set("Last-Modified", headers["Last-Modified"])
		rig.OK(body)(w, req)
	}))
	f, err := r.Fetch(r.Next(oslo, 48))
	rig.OrFatal(t, err)
	rig.Equal(t, "Expires", f.Expires, rig.Time("2020-07-20T12:16:23Z"))
	rig.Equal(t, "IssuedAt", f.IssuedAt, rig.Time("2020-07-20T01:30:57Z"))
	rig.Equal(t, "elevation", f.Elevation, new(25.0))
	rig.Equal(t, "Tag", f.Tag, "Mon, 20 Jul 2020 11:44:31 GMT")
}
