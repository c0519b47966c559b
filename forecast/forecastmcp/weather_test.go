package forecastmcp_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/internal/mcptool/tooltest"
	"github.com/weatherwake/weatherwake/rule"
)

func TestHoursAreShownInTheSitesZone(t *testing.T) {
	for _, tc := range []struct{ now, zone, extra, first, second string }{
		{"2026-07-01 04:10", "Asia/Kolkata", "", "2026-07-01T09:30:00+05:30", "2026-07-01T10:30:00+05:30"},
		{"2026-07-01 07:00", "America/Denver", "", "2026-07-01T01:00:00-06:00", "2026-07-01T02:00:00-06:00"},
		{"2026-10-25 00:59", "Europe/Vienna", "", "2026-10-25T02:00:00+02:00", "2026-10-25T02:00:00+01:00"},
		{"2026-07-01 07:00", "Europe/Oslo", `,"timezone":" asia/tokyo"`, "2026-07-01T16:00:00+09:00", "2026-07-01T17:00:00+09:00"},
	} {
		w := newWorld(t, tc.now, routes{
			"/v1/forecast": openMeteoHours(tc.zone, tc.now[:10]+" 00:00", 48, map[string]func(int) any{"temperature_2m": always(1)}),
		})
		r := w.OK(t, hourly, "{"+oslo+tc.extra+"}")
		r.Has(t, want{
			"items.0.start": `"` + at(tc.now).Truncate(time.Hour).Format(time.RFC3339) + `"`, "count": "24",
			"items.0.start_local": `"` + tc.first + `"`, "items.1.start_local": `"` + tc.second + `"`,
		})
		r.Says(t, tc.first[11:16]+tc.first[19:], tc.second[11:16]+tc.second[19:], "Time zone: "+strings.Trim(r.At("timezone"), `"`))
	}
}

func TestHourlyValuesInBothSystems(t *testing.T) {
	w := newWorld(t, "2026-05-01 20:10", routes{"/v1/forecast": openMeteoHours("Europe/Oslo", "2026-05-01 20:00", 6, map[string]func(int) any{
		"temperature_2m":     func(i int) any { return []any{0, nil, -0.01, 10, 10, 10}[i] },
		"precipitation":      func(i int) any { return []any{0, 25.4, 0, -3276.8, nil, 0.001}[i] },
		"snowfall":           always(2.54),
		"wind_speed_10m":     always(16.09344),
		"wind_direction_10m": func(i int) any { return []any{355, nil, 11, 12, 360, 0}[i] },
	})})
	r := w.OK(t, hourly, `{`+oslo+`}`)
	r.Has(t, want{
		"items.0.temperature_c": "0", "items.1.temperature_c": "", "items.0.snow_cm": "2.54",
		"items.0.precip_mm": "25.4", "items.1.precip_mm": "0", "items.2.precip_mm": "", "items.3.precip_mm": "",
		"units": `"metric"`, "source": `"open-meteo"`, "total": "6", "has_more": "false", "next_offset": "null",
	})
	r.Says(t, "| 16.1 km/h | 25.4 mm | 0 °C | N 355° | 2.54 cm |", "| 0 mm | unknown | unknown |", "| 0 °C | N 11° |", "NNE 12°", "trace",
		"forecast ends at Sat 2026-05-02 04:00+02:00", "Open-Meteo.com")
	w.OK(t, hourly, `{`+oslo+`,"source":"open-meteo","fields":["uv_index","snow_cm"]}`).Says(t, "has no uv_index for these hours")

	r = w.OK(t, hourly, `{`+oslo+`,"fields":["wind_speed_mph","Wind Speed kt","temperature_f","local_time"],"limit":1}`)
	r.Has(t, want{"as_of": `"2026-05-01T20:10:00Z"`,
		"items.0": `{"start":"2026-05-01T20:00:00Z","start_local":"2026-05-01T22:00:00+02:00","wind_speed_mph":10,"wind_speed_kt":8.6898,"temperature_f":32}`})
	r.Says(t, "| 10 mph | 8.7 kt | 32 °F |")

	r = w.OK(t, hourly, `{`+oslo+`,"units":"Imperial","fields":["temperature_c","PRECIP_MM","snow_cm","wind_speed_kmh"],"limit":2,"response_format":"json"}`)
	r.Has(t, want{
		"items.0":               `{"start":"2026-05-01T20:00:00Z","start_local":"2026-05-01T22:00:00+02:00","wind_speed_mph":10,"precip_in":1,"temperature_f":32,"snow_in":1}`,
		"items.1.temperature_f": "", "count": "2", "has_more": "true", "next_offset": "2",
	})
	if r.Text != string(r.JSON) {
		t.Errorf("the text is %s, want the structured content", r.Text)
	}
	w.OK(t, hourly, `{`+oslo+`,"start_hour_offset":2,"limit":3}`).Says(t, "next_offset: 5", "start_hour_offset 5")
	w.OK(t, hourly, `{`+oslo+`,"start_hour_offset":9,"source":"open-meteo"}`).Has(t, want{"items": "[]", "has_more": "false"})
	if got := w.requests.Load(); got != 1 {
		t.Errorf("made %d requests, want 1", got)
	}
}

func TestASourceWithOnlyHoursAnswersForNowAndForDays(t *testing.T) {
	var steps []string
	for i := range 30 {
		steps = append(steps, fmt.Sprintf(`{"time":%q,"data":{"instant":{"details":{"air_temperature":%d}},"next_1_hours":{"details":{"precipitation_amount":0.5}}}}`,
			at("2026-05-01 18:00").Add(time.Duration(i)*time.Hour).Format(time.RFC3339), i-2))
	}
	w := newWorld(t, "2026-05-01 20:10", routes{
		"/v1/forecast": status(http.StatusServiceUnavailable, "down"),
		"/weatherapi/": body(`{"properties":{"meta":{"updated_at":"2026-05-01T18:00:00Z","units":{"air_temperature":"celsius","precipitation_amount":"mm"}},` +
			`"timeseries":[` + strings.Join(steps, ",") + `]}}`),
	})
	r := w.OK(t, current, `{`+oslo+`}`)
	r.Has(t, want{"source": `"met-norway"`, "temperature_c": "0", "timezone": `"UTC"`})
	r.Says(t, "Temperature: 0 °C", "0.5 mm in 60 minutes", "dates and times are in UTC")

	r = w.OK(t, daily, `{"location":{"location_id":"59.91,10.75,Europe/Oslo"}}`)
	r.Has(t, want{
		"items.0.partial": "true", "items.0.precip_mm": "1", "items.1.date": `"2026-05-02"`, "items.1.partial": "",
		"items.1.temperature_min_c": "2", "items.1.temperature_max_c": "25", "items.1.precip_mm": "12", "items.1.wind_gust_kmh": "",
	})
	r.Says(t, "Friday 2026-05-01 (22:00 to 00:00)", "later days are left out")
}

func TestCurrentPrecipitationKeepsItsPeriod(t *testing.T) {
	r := newWorld(t, "2026-05-01 12:20", routes{
		"/v1/forecast": body(`{"timezone":"Europe/Oslo","current":{"time":"2026-05-01T12:15","interval":900,"precipitation":0.5,"wind_direction_10m":355}}`),
	}).OK(t, current, `{`+oslo+`}`)
	r.Has(t, want{"precip_mm": "0.5", "precip_period_minutes": "15", "wind_compass": `"N"`, "observed_at_local": `"2026-05-01T14:15:00+02:00"`})
	r.Says(t, "0.5 mm in 15 minutes")
}

func TestAnOldObservationWithNullsIsNeitherFreshNorZero(t *testing.T) {
	r := newWorld(t, "2026-05-01 12:00", routes{
		"/points/":     body(nwsPoint),
		"/gridpoints/": body(`{"features":[{"properties":{"stationIdentifier":"KDEN"}}]}`),
		"/stations/": body(`{"properties":{"timestamp":"2026-04-30T11:53:00Z","temperature":{"unitCode":"wmoUnit:degC","value":null},` +
			`"windSpeed":{"unitCode":"wmoUnit:km_h-1","value":null},"windDirection":{"unitCode":"wmoUnit:degree_(angle)","value":null}}}`),
	}).OK(t, current, `{`+denver+`,"units":"imperial"}`)
	r.Has(t, want{"temperature_f": "", "wind_speed_mph": "", "wind_compass": "", "station": `"KDEN"`, "stale": "true"})
	r.Says(t, "Temperature: unknown", "Wind: unknown", "Wind direction: unknown", "stale: it is from Thu 2026-04-30 05:53-06:00")
}

func TestGoogleIsAskedOnlyWhenNamed(t *testing.T) {
	w := newWorld(t, "2026-05-01 12:00", routes{
		"/v1/currentConditions:lookup": body(`{"currentTime":"2026-05-01T11:58:00Z","temperature":{"degrees":50,"unit":"FAHRENHEIT"}}`),
		"/v1/forecast/days:lookup": func(w http.ResponseWriter, r *http.Request) {
			first, token := 1, "next"
			if r.FormValue("pageToken") != "" {
				first, token = 6, ""
			}
			var days []string
			for i := range 5 {
				days = append(days, fmt.Sprintf(`{"displayDate":{"year":2026,"month":5,"day":%d}}`, first+i))
			}
			fmt.Fprintf(w, `{"forecastDays":[%s],"nextPageToken":%q}`, strings.Join(days, ","), token)
		},
		"/v1/publicAlerts:lookup": status(http.StatusBadRequest, `{"error":{"message":"bad key `+googleKey+`"}}`),
	})
	lacks(t, w.Fail(t, current, `{`+oslo+`}`, "open-meteo", "met-norway"), "google")
	w.OK(t, current, `{`+oslo+`,"source":"google","units":"imperial"}`).Has(t, want{"temperature_f": "50", "temperature_c": ""})
	w.OK(t, current, `{`+oslo+`,"source":"google"}`).Has(t, want{"temperature_c": "10"})
	w.OK(t, daily, `{`+oslo+`,"source":"google","days":10}`).Has(t, want{"count": "10", "items.9.date": `"2026-05-10"`})
	w.OK(t, current, `{`+oslo+`,"source":"google"}`).Says(t, "Source: Includes weather data from Google", "Weathernews Inc.")
	lacks(t, w.Fail(t, alerts, `{`+oslo+`,"source":"google"}`, "HTTP 400"), googleKey)
}

// tenDays answers as Open-Meteo and Google would, with days from the first and a
// high that is given as JSON. NWS has eight days from 1 May.
func tenDays(first, high string) routes {
	var dates, highs, days []string
	for i := range 10 {
		d := at(first+" 00:00").AddDate(0, 0, i)
		dates, highs = append(dates, d.Format(`"2006-01-02"`)), append(highs, high)
		days = append(days, d.Format(`{"displayDate":{"year":2006,"month":1,"day":2},`)+`"maxTemperature":{"unit":"CELSIUS","degrees":`+high+`}}`)
	}
	return routes{
		"/v1/forecast": body(`{"current":{"time":"2026-05-01T12:00","temperature_2m":` + high + `},` +
			`"daily":{"time":[` + strings.Join(dates, ",") + `],"temperature_2m_max":[` + strings.Join(highs, ",") + `]}}`),
		"/v1/forecast/days:lookup": body(`{"forecastDays":[` + strings.Join(days, ",") + `]}`),
		"/points/":                 body(nwsPoint),
		"/gridpoints/": body(`{"properties":{"updateTime":"2026-05-01T11:00:00Z",` +
			`"temperature":{"uom":"wmoUnit:degC","values":[{"validTime":"2026-05-01T06:00:00Z/P8D","value":9}]}}}`),
	}
}

func TestAnOldDailyForecastSaysSo(t *testing.T) {
	for first, stale := range map[string]string{"2026-05-01": "", "2026-04-30": "", "2026-04-26": "true"} {
		for _, source := range []string{"auto", "open-meteo", "google"} {
			r := newWorld(t, "2026-05-01 12:00", tenDays(first, "9")).OK(t, daily, `{`+oslo+`,"source":"`+source+`"}`)
			r.Has(t, want{"items.0.date": `"2026-05-01"`, "stale": stale})
			if stale != "" {
				r.Says(t, "This forecast is stale")
			}
		}
	}
}

func TestAutoMovesOnFromAnOldOrBlankReply(t *testing.T) {
	for _, tc := range []struct{ tool, arguments, first, high, source string }{
		{daily, `,"days":1`, "2026-05-01", "9", "open-meteo"},
		{daily, `,"days":1`, "2026-04-26", "9", "met-norway"},
		{daily, `,"days":1`, "2026-05-01", "null", "met-norway"},
		{current, "", "2026-05-01", "9", "open-meteo"},
		{current, "", "2026-05-01", "null", "met-norway"},
	} {
		replies := tenDays(tc.first, tc.high)
		replies["/weatherapi/"] = body(`{"properties":{"meta":{"updated_at":"2026-05-01T11:00:00Z","units":{"air_temperature":"celsius"}},"timeseries":[
			{"time":"2026-05-01T12:00:00Z","data":{"instant":{"details":{"air_temperature":1}},"next_1_hours":{"details":{}}}},
			{"time":"2026-05-01T13:00:00Z","data":{"instant":{"details":{"air_temperature":1}}}}]}}`)
		newWorld(t, "2026-05-01 12:00", replies).OK(t, tc.tool, `{`+oslo+tc.arguments+`}`).Has(t, want{"source": `"` + tc.source + `"`})
	}
}

func TestPagesOfDaysComeFromOneSource(t *testing.T) {
	w := newWorld(t, "2026-05-01 12:00", tenDays("2026-05-01", "9"))
	for arguments, wanted := range map[string]want{
		`"offset":0`: {"source": `"nws"`, "total": "8", "next_offset": "7"},
		`"offset":7`: {"source": `"nws"`, "total": "8", "next_offset": "null"},
		`"offset":8`: {"source": `"open-meteo"`, "count": "2"},
		`"days":9`:   {"source": `"open-meteo"`, "count": "9"},
	} {
		w.OK(t, daily, `{`+denver+`,`+arguments+`}`).Has(t, wanted)
	}
}

func TestDaysAcrossAClockChange(t *testing.T) {
	w := newWorld(t, "2026-10-23 10:00", routes{"/v1/forecast": body(`{"timezone":"Europe/Vienna","utc_offset_seconds":7200,"daily":{
		"time":["2026-10-22","2026-10-23","2026-10-24","2026-10-25","2026-10-26","2026-10-27"],
		"temperature_2m_max":[9,10,0,null,12,13],"precipitation_sum":[0,0,-3276.8,1,1,1],
		"sunrise":[null,null,null,null,"2026-10-26T07:31",null]}}`)})
	w.OK(t, daily, `{`+oslo+`,"offset":1,"days":3,"units":"imperial"}`).Has(t, want{
		"items.0.date": `"2026-10-24"`, "items.1.date": `"2026-10-25"`, "items.2.date": `"2026-10-26"`,
		"items.2.start": `"2026-10-25T23:00:00Z"`, "items.2.sunrise": `"2026-10-26T06:31:00+01:00"`,
		"items.0.temperature_max_f": "32", "items.1.temperature_max_f": "", "items.0.precip_in": "",
		"total": "5", "next_offset": "4",
	})
}

func TestPolarNightHasNoSunrise(t *testing.T) {
	r := newWorld(t, "2026-12-21 10:00", routes{"/v1/forecast": body(`{"timezone":"Arctic/Longyearbyen","utc_offset_seconds":3600,"daily":{
		"time":["2026-12-21","2026-12-22"],"sunrise":["2026-12-21T00:00","1970-01-01T00:00"],"sunset":["2026-12-21T00:00","1970-01-01T00:00"]}}`),
	}).OK(t, daily, `{"location":{"latitude":78.2,"longitude":15.6}}`)
	lacks(t, r.Text+string(r.JSON), "sunrise", "sunset", "1970", "| 00:00")
}

func TestAYearOfHistoryComesInPagesThatFit(t *testing.T) {
	w := newWorld(t, "2026-05-01 12:00", routes{"/v1/archive": openMeteoHours("UTC", "2023-12-31 00:00", 368*24, map[string]func(int) any{
		"temperature_2m": func(i int) any { return i % 41 }, "precipitation": always(0.25),
	})})
	const year = `{` + oslo + `,"start_date":"2024-01-01","end_date":"2024-12-31","limit":10000,`
	for _, format := range []string{"json", "markdown"} {
		for offset := 0; offset < 1000; {
			r := w.OK(t, history, fmt.Sprintf(year+`"response_format":%q,"offset":%d}`, format, offset))
			page := tooltest.Decode[struct {
				Items []struct {
					Start       time.Time
					Temperature int `json:"temperature_c"`
				}
				Next int `json:"next_offset"`
			}](t, r)
			r.Has(t, want{"total": "8784", "count": fmt.Sprint(len(page.Items)), "next_offset": fmt.Sprint(offset + len(page.Items))})
			r.Says(t, fmt.Sprintf("cut to fit 25000 characters. For the rest, call again with offset %d.", page.Next))
			if format == "json" && !json.Valid([]byte(r.Text)) || format == "markdown" && strings.Count(r.Text, "°C") != len(page.Items) {
				t.Fatalf("the %s text does not hold the page", format)
			}
			for i, h := range page.Items {
				if n := 24 + offset + i; h.Temperature != n%41 || h.Start.Sub(at("2023-12-31 00:00")).Hours() != float64(n) {
					t.Fatalf("hour %d is %v", offset+i, h)
				}
			}
			offset = max(page.Next, 2*offset)
		}
	}
	w.OK(t, history, year+`"resolution":"daily","offset":365}`).Has(t, want{"total": "366", "items.0.date": `"2024-12-31"`, "items.0.precip_mm": "6"})
	if got := w.requests.Load(); got != 1 {
		t.Errorf("made %d requests, want 1", got)
	}
}

func TestAirQuality(t *testing.T) {
	r := newWorld(t, "2026-05-01 12:20", routes{
		"/v1/air-quality": body(`{"timezone":"Europe/Oslo","current":{"time":"2026-05-01T12:00","us_aqi":100,"european_aqi":101,"pm2_5":0,"ozone":null}}`),
	}).OK(t, air, `{`+oslo+`}`)
	r.Has(t, want{"us_aqi_category": `"moderate"`, "european_aqi_category": `"extremely poor"`, "pm2_5": "0", "ozone": "null", "stale": ""})
	r.Says(t, "US AQI: 100 (moderate)", "PM2.5: 0 µg/m³", "Ozone: unknown")
}

// BenchmarkCachedHourlyLookup times the tool's handler, which decodes the
// arguments and makes both forms of the reply, and then a whole call, to which
// mcp-go's server and client add their own encoding and parsing.
func BenchmarkCachedHourlyLookup(b *testing.B) {
	variables := map[string]func(int) any{"weather_code": always(61)}
	for name := range strings.FieldsSeq(`temperature_2m apparent_temperature dew_point_2m relative_humidity_2m cloud_cover wind_speed_10m
		wind_direction_10m wind_gusts_10m precipitation snowfall precipitation_probability visibility uv_index`) {
		variables[name] = func(i int) any { return float64(i%97) / 10 }
	}
	w := newWorld(b, "2026-05-01 12:20", routes{"/v1/forecast": openMeteoHours("Europe/Oslo", "2026-05-01 00:00", 384, variables)})
	const arguments = `{` + oslo + `}`
	w.OK(b, hourly, arguments).Has(b, want{"count": "24"})
	for name, call := range map[string]server.ToolHandlerFunc{"handler": w.Server.GetTool(hourly).Handler, "client": w.CallTool} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if result, err := call(b.Context(), tooltest.Request(hourly, arguments)); err != nil || result.IsError {
					b.Fatal(result, err)
				}
			}
		})
	}
}

func TestFieldsTakeEveryNameThatRulesDo(t *testing.T) {
	hours := openMeteoHours("Europe/Oslo", "2026-05-01 20:00", 6, map[string]func(int) any{"temperature_2m": always(10), "dew_point_2m": always(5)})
	w := newWorld(t, "2026-05-01 20:10", routes{"/v1/forecast": hours, "/v1/marine": hours, "/v1/air-quality": hours})
	for m := range rule.AllMetrics.All() {
		for _, name := range append(m.Info().Spellings, m.String()) {
			w.OK(t, hourly, `{`+oslo+`,"source":"open-meteo","limit":1,"fields":["`+name+`"]}`)
		}
	}
	r := w.OK(t, hourly, `{`+oslo+`,"source":"open-meteo","fields":["dew_spread_c","dew_spread_f"]}`)
	r.Has(t, want{"items.0.dew_spread_c": "5", "items.0.dew_spread_f": "9"})
	r.Says(t, "| 5 °C | 9 °F |")
	w.OK(t, hourly, `{`+oslo+`,"source":"open-meteo","fields":["warning"]}`).Says(t, "Official warnings were not looked up")
}
