package openmeteo_test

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

func recorded(t *testing.T, file string) []byte {
	t.Helper()
	return testenv.Recorded(t, "open-meteo/"+file)
}

// checkColumns compares hours with every column of a recording that we read.
func checkColumns(t *testing.T, hours []rule.Hour, body []byte, first time.Time) {
	t.Helper()
	file := rig.Parse[struct {
		Hourly map[string]json.RawMessage
		Units  map[string]string `json:"hourly_units"`
	}](t, body)
	var checked rule.Metrics
	for name, m := range map[string]rule.Metric{
		"temperature_2m": rule.Temperature, "apparent_temperature": rule.FeelsLike, "dewpoint_2m": rule.DewPoint,
		"relative_humidity_2m": rule.Humidity, "relativehumidity_2m": rule.Humidity, "cloudcover": rule.CloudCover,
		"wind_speed_10m": rule.WindSpeed, "windspeed_10m": rule.WindSpeed, "wind_gusts_10m": rule.WindGust, "windgusts_10m": rule.WindGust,
		"wind_direction_10m": rule.WindDirection, "winddirection_10m": rule.WindDirection, "uv_index": rule.UVIndex,
		"precipitation": rule.Precip, "precipitation_probability": rule.PrecipProbability, "snowfall": rule.Snow,
		"et0_fao_evapotranspiration": rule.ET0, "wave_height": rule.WaveHeight, "wave_period": rule.WavePeriod,
		"soil_temperature_6cm": rule.SoilTemperature, "sea_level_height_msl": rule.SeaLevel,
		"pm2_5": rule.PM25, "us_aqi": rule.USAQI, "european_aqi": rule.EuropeanAQI,
	} {
		if file.Hourly[name] == nil {
			continue
		}
		var want []float64
		for _, p := range rig.Parse[[]*float64](t, file.Hourly[name]) {
			v := missing
			if p != nil {
				v = *p
			}
			switch unit := file.Units[name]; {
			case unit == "°F":
				v = (v - 32) / 1.8
			case unit == "mp/h":
				v *= 1.609344
			case unit == "m/s":
				v *= 3.6
			case unit == "inch" && m == rule.Snow:
				v *= 2.54
			case unit == "inch":
				v *= 25.4
			}
			want = append(want, v)
		}
		if rule.MetricsOf(rule.WindGust, rule.Precip, rule.PrecipProbability, rule.Snow, rule.ET0, rule.UVIndex).Has(m) {
			want = append(want[1:], missing)
		}
		if m == rule.WindGust {
			for i, wind := range rig.Column(hours, rule.WindSpeed, first, len(want)) {
				if wind > want[i] {
					want[i] = wind
				}
			}
		}
		rig.Equal(t, name, rig.Column(hours, m, first, len(want)), want)
		checked |= rule.MetricsOf(m)
	}
	if checked == 0 {
		t.Error("the recording has no column that we read")
	}
}

func TestRecordedForecasts(t *testing.T) {
	for _, tt := range []struct{ file, first, zone string }{
		{"forecast-toronto-current-hourly-daily.json", "2026-03-04T05:00:00Z", "America/Toronto"},
		{"forecast-melbourne-gmt.json", "2025-05-09T00:00:00Z", "GMT"},
		{"forecast-nyc-before-dst-end.json", "2024-11-02T04:00:00Z", "America/New_York"},
		{"forecast-nyc-after-dst-end.json", "2024-11-03T05:00:00Z", "America/New_York"},
		{"forecast-munich-unixtime.json", "2026-02-06T23:00:00Z", "Europe/Berlin"},
		{"single-run.json", "2026-09-01T00:00:00Z", "GMT"},
		{"previous-runs.json", "2026-10-02T00:00:00Z", "GMT"},
	} {
		t.Run(tt.file, func(t *testing.T) {
			body := recorded(t, tt.file)
			r := setUp(t, rig.Time(tt.first), rig.OK(body))
			f, err := r.Fetch(r.Next(site, 48, rule.UVIndex, rule.ET0, rule.SoilTemperature))
			rig.OrFatal(t, err)
			checkColumns(t, f.Hours, body, rig.Time(tt.first))
			rig.Equal(t, "zone", f.Zone, tt.zone)
			rig.Equal(t, "elevation", f.Elevation, rig.Parse[struct{ Elevation *float64 }](t, body).Elevation)
		})
	}
}

func TestRecordedTwoModels(t *testing.T) {
	r := setUp(t, rig.Time("2023-11-13T10:45:00Z"), rig.OK(recorded(t, "forecast-two-models.json")), "best_match", "gfs_seamless")
	f, err := r.Fetch(r.Next(site, 48))
	rig.OrFatal(t, err)
	rig.Equal(t, "models", modelsOf(f), []string{"best_match", "gfs_seamless"})
	rig.Equal(t, "the first model's code", rig.Words(f.Members[0].Hours[0]), "PARTLY_CLOUDY/NONE")
}

func TestRecordedPreviousRunsOfTwoModels(t *testing.T) {
	first := rig.Time("2026-10-03T18:00:00Z")
	r := setUp(t, first, rig.OK(testenv.Recorded(t, "open-meteo-past/open-meteo-previous-runs-two-models.json")), "icon_seamless", "gfs_seamless")
	past, err := rig.Ask(r, func(up *forecast.Upstream) ([]forecast.Forecast, error) {
		return r.Source.PastForecasts(t.Context(), up, site, first, first, 1)
	})
	rig.OrFatal(t, err)
	rig.Equal(t, "ICON", rig.Column(past[0].Members[0].Hours, rule.Temperature, first, 2), []float64{13.6, 13})
	rig.Equal(t, "GFS", rig.Column(past[0].Members[1].Hours, rule.Temperature, first, 2), []float64{14.7, 14})
}

func TestRecordedSeaAndAir(t *testing.T) {
	for file, start := range map[string]string{
		"marine-porquerolles.json": "2026-04-26T00:00:00Z", "air-quality-enschede.json": "2026-10-02T22:00:00Z",
	} {
		body, first := recorded(t, file), rig.Time(start)
		r := setUp(t, first, rig.OK(body))
		f, err := r.Fetch(r.Next(site, 24, rule.WaveHeight, rule.USAQI, rule.UVIndex))
		rig.OrFatal(t, err)
		checkColumns(t, f.Hours, body, first)
	}
}

func TestRecordedArchive(t *testing.T) {
	// The first label is midnight at +09:30, and its values are those of 15:00 UTC.
	body, first := recorded(t, "archive-adelaide-hourly.json"), rig.Time("2025-01-09T15:00:00Z")
	h, err := history(t, setUp(t, noon, rig.Routes{"/v1/archive": rig.OK(body)}), first, first.Add(72*time.Hour))
	rig.OrFatal(t, err)
	checkColumns(t, h.Hours, body, first)
	rig.Equal(t, "zone", h.Zone, "Australia/Adelaide")
}

func TestRecordedDays(t *testing.T) {
	two := recorded(t, "forecast-two-locations.json")
	_, err := daily(t, setUp(t, noon, rig.OK(two)))
	_ = rig.Fails(t, err, forecast.Transient, "unexpected array") // we ask about one site

	for _, tt := range []struct {
		body        []byte
		days, nulls int
		second      lookup.Day
	}{
		{recorded(t, "forecast-toronto-current-hourly-daily.json"), 8, 0, lookup.Day{
			Date: "2026-03-05", High: new(4.05556), Low: new(-0.61111), Precip: new(2.8956), PrecipProbability: new(69.0),
			WindSpeed: new(21.24334), WindGust: new(53.59116), Condition: "LIGHT_SNOW", Summary: "Light snow",
			Sunrise: rig.Time("2026-03-05T11:46:00Z"), Sunset: rig.Time("2026-03-05T23:11:00Z"),
		}},
		{recorded(t, "forecast-melbourne-gmt.json"), 7, 0, lookup.Day{
			Date: "2025-05-10", High: new(20.1), Low: new(9.6), Precip: new(0.0), PrecipProbability: new(0.0),
			Sunrise: rig.Time("2025-05-09T21:09:00Z"), Sunset: rig.Time("2025-05-10T07:24:00Z"),
		}},
		{recorded(t, "forecast-munich-unixtime.json"), 7, 0, lookup.Day{
			Date: "2026-02-08", High: new(6.8), Low: new(3.0), Sunrise: time.Unix(1770532288, 0), Sunset: time.Unix(1770567844, 0),
		}},
		{recorded(t, "forecast-daily-nulls.json"), 8, 1, lookup.Day{
			Date: "2026-08-10", High: new(34.6), Low: new(20.3), Condition: "LIGHT_RAIN_SHOWERS", Summary: "Light rain showers",
		}},
		{rig.Parse[[]json.RawMessage](t, two)[0], 16, 0, lookup.Day{
			Date: "2026-10-19", High: new(19.72222), Low: new(6.44444), Condition: "CLOUDY", Summary: "Overcast",
		}},
		{rig.Parse[[]json.RawMessage](t, two)[1], 16, 1, lookup.Day{
			Date: "2026-10-20", High: new(21.61111), Low: new(17.16667), Condition: "THUNDERSTORM", Summary: "Thunderstorm",
		}},
	} {
		d, err := daily(t, setUp(t, noon, rig.OK(tt.body)))
		rig.OrFatal(t, err)
		nulls := 0
		for _, day := range d.Days {
			if day.High == nil {
				nulls++
			}
		}
		rig.Equal(t, tt.second.Date, d.Days[1], tt.second)
		rig.Equal(t, "days, and those with no high", []int{len(d.Days), nulls}, []int{tt.days, tt.nulls})
	}
}

func TestRecordedCurrent(t *testing.T) {
	for _, tt := range []struct {
		file, at, summary string
		want              map[rule.Metric]float64
	}{
		{"forecast-toronto-current-hourly-daily.json", "2026-03-06T02:00:00Z", "Overcast", map[rule.Metric]float64{
			rule.Temperature: 0.33333, rule.FeelsLike: -5.27778, rule.WindSpeed: 21.24334, rule.WindGust: 53.59116,
		}},
		{"forecast-daily-nulls.json", "2026-08-09T18:45:00Z", "Partly cloudy", map[rule.Metric]float64{
			rule.Temperature: 32.4, rule.FeelsLike: 36.5, rule.WindSpeed: 8.3,
		}},
	} {
		r := setUp(t, noon, rig.OK(recorded(t, tt.file)))
		c, err := rig.At(r, site, r.Source.Current)
		rig.OrFatal(t, err)
		rig.Equal(t, tt.file, rig.Numbers(c.Values), tt.want)
		rig.Equal(t, "time", c.Time, rig.Time(tt.at))
		rig.Equal(t, "summary", c.Summary, tt.summary)
		rig.Equal(t, "precipitation", c.Precip, nil)
	}
}

func TestRecordedAirQuality(t *testing.T) {
	r := setUp(t, noon, rig.Routes{"/v1/air-quality": rig.OK(recorded(t, "air-quality-enschede.json"))})
	air, err := rig.At(r, site, r.Source.AirQuality)
	rig.OrFatal(t, err)
	rig.Equal(t, "air", air, &lookup.AirQuality{
		Origin: lookup.Origin{Zone: "Europe/Amsterdam", Attribution: airCredit}, Time: rig.Time("2026-10-03T10:00:00Z"),
		USAQI: new(65.0), EuropeanAQI: new(44.0), PM25: new(22.1), PM10: new(28.2), Ozone: new(42.0),
		NitrogenDioxide: new(11.2), SulphurDioxide: new(2.5), CarbonMonoxide: new(229.0),
	})
}

func TestRecordedPlaces(t *testing.T) {
	r := setUp(t, noon, rig.OK(recorded(t, "geocoding-search-hollywood.json")))
	found := places(t, r, "Hollywood, CA", "").Places
	rig.Equal(t, "matches", len(found), 10)
	rig.Equal(t, "first", found[0], lookup.Place{
		Place: forecast.Place{Site: forecast.Site{Lat: 34.09834, Lng: -118.32674}, Zone: "America/Los_Angeles"},
		Name:  "Hollywood", Region: "California", Country: "United States", CountryCode: "US", Population: 167664,
	})
	rig.Equal(t, "no match", places(t, setUp(t, noon, rig.OK(recorded(t, "geocoding-search-empty.json"))), "Qzxwv", "").Places, nil)
}

func TestRecordedErrors(t *testing.T) {
	for _, tt := range []struct {
		file   string
		status int
		kind   forecast.Kind
		want   string
	}{
		{"bare-nan-200.txt", 200, forecast.NoCoverage, "does not cover"},
		{"error-400-bad-variable.json", 400, forecast.Permanent, "tempeture_2m"},
		{"error-429-daily.json", 429, forecast.Transient, "Daily API request limit"},
		{"error-502.html", 502, forecast.Transient, "HTTP 502"},
		{"error-503-overloaded.json", 503, forecast.Transient, "overloaded"},
	} {
		_, err := fetch(t, rig.Reply(tt.status, recorded(t, tt.file)))
		_ = rig.Fails(t, err, tt.kind, tt.want)
	}
}
