package google_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/google"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
)

func TestPaysOnlyForThePagesNeeded(t *testing.T) {
	for ahead, pages := range map[int]int{0: 1, 24: 1, 25: 2, 48: 2, 49: 3, 240: 10, 2000: 10} {
		r := serving(t, noon.Add(10*time.Minute), nil)
		f, err := r.Fetch(r.Next(dallas, ahead))
		rig.OrFatal(t, err)
		requests := r.Requests()
		rig.Equal(t, fmt.Sprint("pages and hours for ", ahead), []int{len(requests), len(f.Hours)}, []int{pages, 24 * pages})
		rig.Equal(t, "key", requests[0].Header.Get("X-Goog-Api-Key"), "made-up")
		if pages < 10 {
			rig.Equal(t, "scope", f.Scope.Until, noon.Add(time.Duration(pages)*24*time.Hour))
		}
	}
}

func TestReadingOnCostsAPageADay(t *testing.T) {
	for name, tt := range map[string]struct {
		has   int // hours
		wait  time.Duration
		asks  []int
		pages []int
		total int
	}{
		"to the end":              {240, 0, []int{24, 48, 72, 96, 120, 144, 168, 192, 216, 240}, []int{1, 2, 1, 1, 1, 1, 1, 1, 1, 1}, 240},
		"and back":                {240, 0, []int{48, 6}, []int{2, 0}, 240},
		"where there is less":     {72, 0, []int{24, 48, 72, 96, 6}, []int{1, 2, 1, 0, 0}, 72},
		"but not from an old one": {240, 2 * time.Minute, []int{24, 48, 72, 72}, []int{1, 2, 1, 3}, 240},
	} {
		t.Run(name, func(t *testing.T) {
			r := serving(t, noon, rig.Routes{hoursPath: paged("forecastHours", "hours", 24, hours(noon, tt.has, time.Hour, mild))})
			svc, err := lookup.New(lookup.Config{Forecast: r.Client, Clock: r.Clock})
			rig.OrFatal(t, err)
			var f lookup.Hourly
			for i, n := range tt.asks {
				f, err = svc.Hourly(t.Context(), lookup.Query{Place: forecast.Place{Site: dallas}, Source: "google"}, 0, n, 0)
				rig.OrFatal(t, err)
				listed := r.Params("hours")
				rig.Equal(t, fmt.Sprint("pages for ", n), len(listed), tt.pages[i])
				rig.Equal(t, "the last hour asked for", rig.Column(f.Hours, rule.Temperature, noon.Add(time.Duration(min(n, tt.has)-1)*time.Hour), 1), []float64{10})
				if i == 0 {
					rig.Equal(t, "hours first named", listed[0], strconv.Itoa(n))
				}
				r.Clock.Advance(tt.wait)
			}
			rig.Equal(t, "total and zone", fmt.Sprint(len(f.Hours)+f.Further, f.Zone), fmt.Sprint(tt.total, "America/Chicago"))
		})
	}
}

func TestPastHours(t *testing.T) {
	for _, tt := range []struct {
		name   string
		routes rig.Routes
		first  time.Time
	}{
		{"come newest first", nil, noon.Add(-24 * time.Hour)},
		{"are not everywhere", rig.Routes{historyPath: rig.Reply(404, unsupported)}, noon},
	} {
		r := serving(t, noon, tt.routes)
		req := r.Next(dallas, 24)
		req.From = noon.Add(-time.Hour)
		f, err := r.Fetch(req)
		rig.OrFatal(t, err)
		rig.Equal(t, tt.name, f.Hours[0].Start, tt.first)
		rig.Equal(t, "requests", r.Paths(), []string{hoursPath, historyPath})
	}
}

func TestShortHorizonIsAllThereIs(t *testing.T) {
	r := serving(t, noon, rig.Routes{hoursPath: paged("forecastHours", "hours", 24, hours(noon, 72, time.Hour, mild))})
	f, err := r.Fetch(r.Next(dallas, 96))
	rig.OrFatal(t, err)
	rig.Equal(t, "requests", len(r.Requests()), 3)
	rig.Equal(t, "scope passes the horizon", f.Scope.Until.After(noon.AddDate(1, 0, 0)), true)
}

func TestEndlessPagesAreCutShort(t *testing.T) {
	for step, want := range map[int]int{0: 2, 1: 4} { // the same hour again, or one new hour a page
		r := serving(t, noon, rig.Routes{hoursPath: rig.Query(func(q url.Values) string {
			n, _ := strconv.Atoi(q.Get("pageToken"))
			item := hours(noon.Add(time.Duration(n*step)*time.Hour), 1, 0, mild)[0]
			return fmt.Sprintf(`{"forecastHours": [%s], "nextPageToken": "%d"}`, item, n+1)
		})})
		_, err := r.Fetch(r.Next(dallas, 48))
		_ = rig.Fails(t, err, forecast.Transient, "pages do not end")
		rig.Equal(t, "requests", len(r.Requests()), want)
	}

	r := serving(t, noon, rig.Routes{alertsPath: rig.Query(func(q url.Values) string {
		return fmt.Sprintf(`{"regionCode": "US", "nextPageToken": "%sx"}`, q.Get("pageToken"))
	})})
	_, err := rig.At(r, dallas, r.Source.Alerts)
	_ = rig.Fails(t, err, forecast.Transient, "pages do not end")
	rig.Equal(t, "requests", len(r.Requests()), 10)
}

func TestOldReplyCostsOnePage(t *testing.T) {
	r := serving(t, noon.Add(49*time.Hour), nil)
	_, err := r.Fetch(r.Next(dallas, 120))
	_ = rig.Fails(t, err, forecast.Transient, "issued 48 hours ago")
	rig.Equal(t, "requests", len(r.Requests()), 1)
}

func TestValues(t *testing.T) {
	falling := func(condition, kind string, qpf, snow float64) string {
		return fmt.Sprintf(`"weatherCondition": {"type": %q}, "precipitation": {"probability": {"type": %q},
			"qpf": {"quantity": %v, "unit": "MILLIMETERS"}, "snowQpf": {"quantity": %v, "unit": "MILLIMETERS"}}`, condition, kind, qpf, snow)
	}
	type numbers = map[rule.Metric]float64
	for _, tt := range []struct {
		name, fields, words string
		want                numbers
	}{
		{"the declared unit", mild, "/", numbers{rule.Temperature: 10}},
		{"absent is not zero", `"cloudCover": 0, "wind": {"gust": {"unit": "MILES_PER_HOUR"}}`, "/", numbers{rule.CloudCover: 0}},
		{"a clear sky that says RAIN", falling("CLEAR", "RAIN", 0, 0), "CLEAR/NONE", numbers{rule.Precip: 0}},
		{"a wet hour that says NONE", falling("CLOUDY", "NONE", 0.3, 0), "CLOUDY/", numbers{rule.Precip: 0.3}},
		{"showers of no amount", falling("RAIN_SHOWERS", "RAIN", 0, 0), "RAIN_SHOWERS/RAIN", numbers{rule.Precip: 0}},
		{"snow is not added", falling("SNOW", "SNOW", 2, 20), "SNOW/SNOW", numbers{rule.Precip: 2}},
		{"snow alone is not dry", falling("SNOW", "SNOW", 0, 1), "SNOW/SNOW", numbers{rule.Precip: 1}},
		{"an unknown code", falling("RAIN_OF_FROGS", "PRECIPITATION_TYPE_HAIL", 1, 0), "/HAIL", numbers{rule.Precip: 1}},
		{"a dry compound", falling("CLEAR_BUT_LATER_TURNING_CLOUDY", "RAIN", 0, 0), "PARTLY_CLOUDY/NONE", numbers{rule.Precip: 0}},
		{"a marker", falling("TYPE_UNSPECIFIED", "", -999, 0), "/", numbers{}},
	} {
		start := noon.Add(-30 * time.Minute) // as in a half-hour zone
		r := serving(t, noon, rig.Routes{hoursPath: paged("forecastHours", "hours", 24, hours(start, 1, 0, tt.fields))})
		f, err := r.Fetch(r.Next(dallas, 1))
		rig.OrFatal(t, err)
		rig.Equal(t, tt.name, rig.Numbers(f.Hours[0]), tt.want)
		rig.Equal(t, tt.name, rig.Words(f.Hours[0]), tt.words)
		rig.Equal(t, "start", f.Hours[0].Start, start)
	}
}

func TestConditionsOfJapanAndKorea(t *testing.T) {
	for want, names := range map[string]string{
		"THUNDERSTORM":  "CLEAR_BUT_THUNDERSTORMS_LATER CLOUDY_WITH_PERIODIC_SNOW_ACCOMPANIED_BY_THUNDER RAIN_ACCOMPANIED_BY_LIGHTNING CLEAR_WITH_THUNDERSTORMS_ALONG_THE_MOUNTAINS CLOUDY_WITH_BRIEF_THUNDERSTORM CLEAR_WITH_THUNDERSTORMS_IN_THE_AFTERNOON",
		"SLEET":         "SLEET RAIN_TEMPORARILY_BECOMING_SLEET SNOW_WITH_BRIEF_SLEET",
		"RAIN_AND_SNOW": "RAINSNOW_MIX_RAIN_AS_MAIN SNOWRAIN_MIX_SNOW_AS_MAIN SNOW_TURNING_TO_RAIN_AROUND_NOON CLEAR_BUT_LATER_TURNING_TO_RAIN_AND_SNOW_MAIN_CONSTITUENT_RAIN",
		"SNOW":          "CLOUDY_SNOWING_IN_THE_NIGHT SNOW_THAT_PERIODICALLY_STOPS CLEAR_WITH_BRIEF_SNOW",
		"WIND_AND_RAIN": "RAIN_ACCOMPANIED_BY_WINDSTORM",
		"HEAVY_RAIN":    "HEAVY_RAIN_TO_RAINSTORM",
		"RAIN":          "CLEAR_WITH_BRIEF_RAIN RAINY_BUT_PERIODICALLY_CLEAR CLOUDY_WITH_RAIN_FROM_ABOUT_NOON CLEAR_WITH_RAIN_AFTER_MIDNIGHT RAIN_CLEAR_FROM_AROUND_EVENING",
		"FOG":           "FOG CLEAR_AFTER_FOG_IN_THE_MORNING CLOUDY_WITH_FOG_ON_THE_OCEAN_AND_AT_THE_SEASHORE",
		"MOSTLY_CLOUDY": "CLOUDY_PERIODICALLY_CLEAR CLOUDY_BUT_CLEAR_LATER",
		"PARTLY_CLOUDY": "CLEAR_WITH_PERIODIC_CLOUDS_LATER",
		"CLEAR":         "VERY_HOT",
		"":              "CLEAR_BUT_TYPHOON_LATER LATER TYPE_UNSPECIFIED",
	} {
		for name := range strings.FieldsSeq(names) {
			r := serving(t, noon, rig.Routes{hoursPath: paged("forecastHours", "hours", 24, hours(noon, 1, 0, `"weatherCondition": {"type": "`+name+`"}`))})
			f, err := r.Fetch(r.Next(dallas, 1))
			rig.OrFatal(t, err)
			rig.Equal(t, name, rig.Words(f.Hours[0]), want+"/")
		}
	}
}

func refusal(status int, reason, quota string) http.Handler {
	return rig.Reply(status, fmt.Sprintf(`{"error": {"message": "no, made-up", "details": [{"@type": "type.googleapis.com/google.rpc.Help"},
		{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": %q, "metadata": {"quota_unit": %q}}]}}`, reason, quota))
}

func TestErrors(t *testing.T) {
	for _, tt := range []struct {
		answer   http.Handler
		kind     forecast.Kind
		want     string
		retryAt  time.Time
		requests int // for two tries
	}{
		{refusal(403, "SERVICE_DISABLED", ""), forecast.Permanent, "SERVICE_DISABLED: no, [key]", time.Time{}, 2},
		{refusal(429, "RATE_LIMIT_EXCEEDED", "1/min/{project}"), forecast.Transient, "RATE_LIMIT", noon.Add(time.Minute), 1},
		{refusal(429, "RATE_LIMIT_EXCEEDED", "1/d/{project}"), forecast.Transient, "midnight Pacific", rig.Time("2027-03-02T08:00:00Z"), 1},
		{rig.Reply(404, unsupported), forecast.NoCoverage, "not supported", time.Time{}, 1},
		{paged("forecastHours", "hours", 24, hours(noon, 1, 0, `"dewPoint": {"degrees": 1, "unit": "RANKINE"}`)), forecast.Permanent, "RANKINE", time.Time{}, 2},
	} {
		r := serving(t, noon, rig.Routes{hoursPath: tt.answer})
		_, err := r.Fetch(r.Next(dallas, 1))
		rig.Equal(t, tt.want, rig.Fails(t, err, tt.kind, tt.want).RetryAt, tt.retryAt)
		_, err = r.Fetch(r.Next(dallas, 1))
		_ = rig.Fails(t, err, tt.kind, "")
		rig.Equal(t, tt.want+": requests", len(r.Requests()), tt.requests)
	}
}

func TestAlertsThatFailDoNotStopForecasts(t *testing.T) {
	for kind, answer := range map[forecast.Kind]http.Handler{
		forecast.NoCoverage: rig.Reply(404, unsupported),
		forecast.Transient:  refusal(429, "RATE_LIMIT_EXCEEDED", "1/d/{project}"),
	} {
		r := serving(t, noon, rig.Routes{alertsPath: answer})
		_, err := rig.At(r, dallas, r.Source.Alerts)
		_ = rig.Fails(t, err, kind, "")
		r.Clock.Advance(2 * time.Minute)
		_, err = r.Fetch(r.Next(dallas, 1))
		rig.OrFatal(t, err)
	}
}

func TestEveryDailyQuotaLastsUntilMidnight(t *testing.T) {
	spent := refusal(429, "RATE_LIMIT_EXCEEDED", "1/d/{project}")
	r := serving(t, noon, rig.Routes{daysPath: spent, currentPath: spent, alertsPath: spent})
	_, errDays := rig.Ask(r, func(up *forecast.Upstream) (*lookup.Daily, error) { return r.Source.Daily(t.Context(), up, dallas, 1) })
	_, errCurrent := rig.At(r, dallas, r.Source.Current)
	_, errAlerts := rig.At(r, dallas, r.Source.Alerts)
	for path, err := range map[string]error{"forecast/days": errDays, "currentConditions": errCurrent, "publicAlerts": errAlerts} {
		rig.Equal(t, path, rig.Fails(t, err, forecast.Transient, path).RetryAt, rig.Time("2027-03-02T08:00:00Z"))
	}
}

func TestNoKeyNoRequest(t *testing.T) {
	r := rig.New(t, rig.Config[*google.Source]{Service: service(), Now: noon, New: func(baseURL string) (*google.Source, error) {
		return google.New(google.Config{BaseURL: baseURL})
	}})
	_, err := r.Fetch(r.Next(dallas, 1))
	_ = rig.Fails(t, err, forecast.Permanent, "needs an API key")
	rig.Equal(t, "requests", r.Paths(), nil)
}

func daily(t *testing.T, r *rig.Rig[*google.Source], n int) []lookup.Day {
	t.Helper()
	d, err := rig.Ask(r, func(up *forecast.Upstream) (*lookup.Daily, error) { return r.Source.Daily(t.Context(), up, dallas, n) })
	rig.OrFatal(t, err)
	return d.Days
}

func TestDaily(t *testing.T) {
	r := serving(t, noon, nil)
	rig.Equal(t, "days", len(daily(t, r, 16)), 10)
	rig.Equal(t, "page sizes", r.Params("pageSize"), []string{"10", "10"}) // which this service ignores

	r = serving(t, noon.Add(14*time.Hour), rig.Routes{daysPath: paged("forecastDays", "days", 10, days(
		`"daytimeForecast": {"precipitation": {"qpf": {"quantity": 1, "unit": "INCHES"}}}`))})
	rig.Equal(t, "at two in the morning, with half of each day unknown", daily(t, r, 2), []lookup.Day{{Date: "2027-03-02"}, {Date: "2027-03-03"}})

	r = serving(t, noon, rig.Routes{daysPath: paged("forecastDays", "days", 10, days(
		`"daytimeForecast": {"weatherCondition": {"type": "CLEAR"}}, "nighttimeForecast": {"weatherCondition": {"type": "THUNDERSTORM"}}`))})
	rig.Equal(t, "a clear day with a stormy night", daily(t, r, 1)[0].Condition, "THUNDERSTORM")
}

func TestAlerts(t *testing.T) {
	r := serving(t, noon, rig.Routes{alertsPath: rig.Query(func(q url.Values) string {
		if q.Has("pageToken") {
			return `{"weatherAlerts": [{"eventType": "FLOOD"}]}`
		}
		return `{"nextPageToken": "2", "weatherAlerts": [{"alertTitle": {"text": "Wind warning"}, "eventType": "WIND", "severity": "SEVERE",
			"areaName": "Dallas", "description": "Gales.", "instruction": ["Stay in.", "Shut windows."], "startTime": "2027-03-01T18:00:00Z",
			"expirationTime": "2027-03-01T19:00:00Z", "dataSource": {"publisher": "NOAA", "authorityUri": "https://example.com/"}}]}`
	})})
	got, err := rig.At(r, dallas, r.Source.Alerts)
	rig.OrFatal(t, err)
	rig.Equal(t, "alerts", got.Alerts, []lookup.Alert{{
		Event: "Wind warning", Severity: lookup.SeveritySevere, Area: "Dallas", Description: "Gales.", Instruction: "Stay in.\nShut windows.",
		Sender: "NOAA", SenderURL: "https://example.com/", Onset: noon, Ends: noon.Add(time.Hour),
	}, {Event: "FLOOD"}})
}
