package google_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
)

type recordedHour struct {
	Interval                                    struct{ StartTime time.Time }
	WeatherCondition                            struct{ Type string }
	Temperature, FeelsLikeTemperature, DewPoint struct {
		Degrees float64
		Unit    string
	}
	AirPressure struct{ MeanSeaLevelMillibars float64 }
	Visibility  struct{ Distance float64 }
	Wind        struct {
		Speed, Gust struct{ Value float64 }
		Direction   struct{ Degrees float64 }
	}
	Precipitation struct {
		QPF         struct{ Quantity float64 }
		Probability struct{ Percent float64 }
	}
	ThunderstormProbability, CloudCover, RelativeHumidity, UVIndex float64
}

func (h recordedHour) want() map[rule.Metric]float64 {
	celsius, km, mm := func(v float64) float64 { return v }, 1.0, 1.0
	if h.Temperature.Unit == "FAHRENHEIT" {
		celsius, km, mm = func(v float64) float64 { return (v - 32) / 1.8 }, 1.609344, 25.4
	}
	return map[rule.Metric]float64{
		rule.Temperature: celsius(h.Temperature.Degrees), rule.FeelsLike: celsius(h.FeelsLikeTemperature.Degrees),
		rule.DewPoint: celsius(h.DewPoint.Degrees), rule.Visibility: km * h.Visibility.Distance,
		rule.WindSpeed: km * h.Wind.Speed.Value, rule.WindGust: km * h.Wind.Gust.Value, rule.WindDirection: h.Wind.Direction.Degrees,
		rule.Precip: mm * h.Precipitation.QPF.Quantity, rule.PrecipProbability: h.Precipitation.Probability.Percent,
		rule.ThunderProbability: h.ThunderstormProbability, rule.CloudCover: h.CloudCover, rule.Humidity: h.RelativeHumidity,
		rule.UVIndex: h.UVIndex, rule.Pressure: h.AirPressure.MeanSeaLevelMillibars,
	}
}

func TestRecordedHours(t *testing.T) {
	rig.EachRecorded(t, "google/hours-*", func(t *testing.T, body []byte) {
		var items []string
		for _, raw := range rig.Parse[struct{ ForecastHours []json.RawMessage }](t, body).ForecastHours {
			items = append(items, string(raw))
		}
		recorded := rig.Parse[struct{ ForecastHours []recordedHour }](t, body).ForecastHours
		r := serving(t, recorded[0].Interval.StartTime, rig.Routes{hoursPath: paged("forecastHours", "hours", 24, items)})
		f, err := r.Fetch(r.Next(dallas, len(recorded)))
		rig.OrFatal(t, err)
		rig.Equal(t, "hours and pages", []int{len(f.Hours), len(r.Requests())}, []int{len(recorded), (len(recorded) + 23) / 24})
		for _, want := range recorded {
			h := rig.HourAt(f.Hours, want.Interval.StartTime)
			condition, _ := h.Category(rule.Condition)
			rig.Equal(t, h.Start.String(), rig.Numbers(h), want.want())
			rig.Equal(t, h.Start.String(), condition, want.WeatherCondition.Type)
		}
	})
}

func TestRecordedCurrent(t *testing.T) {
	body := testenv.Recorded(t, "google/current-metric-docs-sample.json")
	r := serving(t, noon, rig.Routes{currentPath: rig.OK(body)})
	c, err := rig.At(r, dallas, r.Source.Current)
	rig.OrFatal(t, err)
	rig.Equal(t, "values", rig.Numbers(c.Values), rig.Parse[recordedHour](t, body).want())
	rig.Equal(t, "words", []string{c.Zone, c.Summary, rig.Words(c.Values)}, []string{"America/Los_Angeles", "Sunny", "CLEAR/NONE"})
	rig.Equal(t, "time", c.Time, rig.Time("2025-01-28T22:04:12Z"))
}

func TestRecordedDay(t *testing.T) {
	start := rig.Time("2025-02-10T15:00:00Z")
	r := serving(t, start, rig.Routes{daysPath: rig.OK(testenv.Recorded(t, "google/days-1d-metric-docs-sample.json"))})
	rig.Equal(t, "days", daily(t, r, 7), []lookup.Day{{
		Date: "2025-02-10", Start: start, End: start.Add(24 * time.Hour), High: new(13.3), Low: new(1.5),
		Precip: new(0.0), PrecipProbability: new(10.0), WindSpeed: new(6.0), WindGust: new(14.0), WindDirection: new(280.0), UVIndex: new(3.0),
		Sunrise: rig.Time("2025-02-10T15:02:35Z"), Sunset: rig.Time("2025-02-11T01:43:00Z"), Condition: "PARTLY_CLOUDY", Summary: "Partly sunny",
	}})
}

func TestRecordedError(t *testing.T) {
	r := serving(t, noon, rig.Routes{hoursPath: rig.Reply(400, testenv.Recorded(t, "google/error-400-api-key-invalid-sibling-api.json"))})
	_, err := r.Fetch(r.Next(dallas, 1))
	_ = rig.Fails(t, err, forecast.Permanent, "API_KEY_INVALID: API key not valid")
}
