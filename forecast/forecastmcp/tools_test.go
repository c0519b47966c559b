package forecastmcp_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestEveryToolIsReadOnlyAndHasAPlainSchema(t *testing.T) {
	tools := newWorld(t, "2026-05-01 12:00", nil).Tools()
	for _, name := range []string{search, current, hourly, daily, alerts, history, air} {
		hints, schema := tools[name].Annotations, string(tools[name].RawInputSchema)
		if !*hints.ReadOnlyHint || *hints.DestructiveHint || !*hints.IdempotentHint || !*hints.OpenWorldHint {
			t.Errorf("%s has the wrong hints", name)
		}
		if !strings.HasPrefix(schema, `{"type":"object"`) {
			t.Errorf("%s takes no object: %s", name, schema)
		}
		lacks(t, schema, "anyOf", "oneOf", "allOf", `"null"`)
	}
}

func TestBadArgumentsMakeNoRequest(t *testing.T) {
	w := newWorld(t, "2026-05-01 12:00", nil)
	for _, tc := range []struct{ tool, arguments, want string }{
		{search, `{}`, "query: is required"},
		{search, `{"query":" x "}`, "query: must have 2 to 100"},
		{search, `{"query":"Oslo","country_code":"Norway"}`, "country_code:"},
		{current, `{"location":"Springfield"}`, "weather_search_locations"},
		{current, `{"location":{"latitude":1}}`, "location: needs both"},
		{current, `{"location":{"location_id":"Oslo"}}`, "location_id:"},
		{current, `{"location":{"latitude":1,"longitude":1,"location_id":"2,2"}}`, "not both"},
		{current, `{` + oslo + `,"timezone":"CEST+2"}`, "timezone:"},
		{current, `{` + oslo + `,"units":"kelvin"}`, "units:"},
		{hourly, `{` + oslo + `,"limit":"six"}`, "limit:"},
		{hourly, `{` + oslo + `,"offset":3}`, "the nearest is start_hour_offset"},
		{hourly, `{` + oslo + `,"fields":["temprature_f"]}`, "the nearest is temperature_f"},
		{daily, `{` + oslo + `,"days":17}`, "from 1 to 16"},
		{alerts, `{` + oslo + `,"severity":"bad"}`, "minor, moderate, severe, extreme"},
		{history, `{` + oslo + `,"start_date":"2024-01-01","end_date":"2025-01-01"}`, "at most 366"},
		{air, `{` + oslo + `,"source":"nws"}`, "use auto, open-meteo"},
	} {
		w.Fail(t, tc.tool, tc.arguments, tc.want, "Correct the arguments")
	}
	if got := w.requests.Load(); got != 0 {
		t.Errorf("made %d requests", got)
	}
}

func TestOnlyServerErrorsAreRetried(t *testing.T) {
	for code, requests := range map[int]int32{http.StatusBadRequest: 1, http.StatusBadGateway: 2} {
		w := newWorld(t, "2026-05-01 12:00", routes{"/": status(code, "<html>")})
		w.Fail(t, air, `{`+oslo+`}`, fmt.Sprint("open-meteo: HTTP ", code))
		if got := w.requests.Load(); got != requests {
			t.Errorf("a %d made %d requests, want %d", code, got, requests)
		}
	}
}

func TestSearch(t *testing.T) {
	w := newWorld(t, "2026-05-01 12:00", routes{"/v1/search": func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("name") != "Salem" {
			fmt.Fprint(w, `{"generationtime_ms":0.1}`)
			return
		}
		fmt.Fprint(w, `{"results":[
			{"name":"Salem|\n# [x](y)","admin1":"Massachusetts","country":"United States","latitude":42.5,"longitude":-70.9,"timezone":"America/New_York"},
			{"name":"Salem","admin1":"Oregon","country":"United States","latitude":44.9,"longitude":-123,"timezone":"America/Los_Angeles"}]}`)
	}})
	r := w.OK(t, search, `{"query":"Salem, Oregon","limit":"1"}`)
	r.Has(t, want{"items.0.admin_region": `"Oregon"`, "total": "2", "next_offset": "1"})
	r.Says(t, "| Salem | Oregon | United States | America/Los_Angeles | `44.9,-123,America/Los_Angeles` |")
	w.OK(t, search, `{"query":"Salem, Oregon","offset":1}`).Says(t, `| Salem\| \# \[x\](y) | Massachusetts |`, "has_more: false")

	r.Says(t, "GeoNames", "Open-Meteo.com")
	r.Has(t, want{"hint": ""})
	w.OK(t, search, `{"query":"Salem, Texas"}`).Says(t, `No match is known to be in "Texas"`, "| Salem | Oregon |")

	r = w.OK(t, search, `{"query":"Qzxwv"}`)
	r.Has(t, want{"items": "[]", "total": "0", "has_more": "false"})
	r.Says(t, "Try the bare name")
}

func withAlerts(t *testing.T, properties ...string) *world {
	for i, p := range properties {
		properties[i] = `{"properties":{` + p + `}}`
	}
	return newWorld(t, "2026-05-01 12:00", routes{
		"/points/": body(nwsPoint), "/alerts/active": body(`{"features":[` + strings.Join(properties, ",") + `]}`),
	})
}

func TestAlertsLastAsLongAsTheWeather(t *testing.T) {
	w := withAlerts(t,
		`"event":"Frost","severity":"Minor","expires":"2026-05-01T15:00:00Z","ends":null`,
		`"event":"Over","severity":"Extreme","ends":"2026-05-01T11:00:00Z"`,
		`"event":"Wind","severity":"Severe","expires":"2026-05-01T11:00:00Z","ends":"2026-05-01T23:00:00Z","description":"* WHAT\n\n# Gusts <b>"`,
		`"event":"Unrated","severity":"Unknown"`,
	)
	r := w.OK(t, alerts, `{`+denver+`}`)
	r.Has(t, want{"total": "3", "items.0.expires": `"2026-05-01T17:00:00-06:00"`, "items.1.expires": `"2026-05-01T09:00:00-06:00"`})
	r.Says(t, "Until: Fri 2026-05-01 17:00-06:00", `Description: \* WHAT \# Gusts \<b\>`)

	r = w.OK(t, alerts, `{`+denver+`,"severity":"EXTREME"}`)
	r.Has(t, want{"total": "1", "items.0.event": `"Unrated"`})
	r.Says(t, "Active alerts: 3. Left out as less than extreme: 2.")
}

func TestOnlyAnEmptyListIsAllClear(t *testing.T) {
	const allClear = "no active alerts"
	withAlerts(t).OK(t, alerts, `{`+denver+`}`).Says(t, allClear)

	minor := withAlerts(t, `"event":"Frost","severity":"Minor"`)
	lacks(t, minor.OK(t, alerts, `{`+denver+`,"severity":"severe"}`).Text, allClear)
	lacks(t, minor.OK(t, alerts, `{`+denver+`,"offset":5}`).Text, allClear)
	lacks(t, minor.Fail(t, alerts, `{`+oslo+`}`, "no coverage", "google"), allClear)
	for _, reply := range []http.HandlerFunc{status(http.StatusBadRequest, "{}"), status(http.StatusBadGateway, ""), body("<html>"), body("{}")} {
		w := newWorld(t, "2026-05-01 12:00", routes{"/points/": body(nwsPoint), "/alerts/active": reply})
		lacks(t, w.Fail(t, alerts, `{`+denver+`}`, "says nothing about the weather"), allClear)
	}
}

func TestAnOldListOfAlertsSaysSo(t *testing.T) {
	for updated, stale := range map[string]string{`"2026-04-28T12:00:00Z"`: "true", `"2026-05-01T11:00:00Z"`: "", "null": ""} {
		r := newWorld(t, "2026-05-01 12:00", routes{
			"/points/":       body(nwsPoint),
			"/alerts/active": body(`{"updated":` + updated + `,"features":[{"properties":{"event":"Frost","ends":"2026-04-29T00:00:00Z"}}]}`),
		}).OK(t, alerts, `{`+denver+`}`)
		r.Has(t, want{"total": "0", "stale": stale})
		if stale != "" {
			r.Says(t, "may be out of date", "last updated this list 72 hours ago, on Tue 2026-04-28 06:00-06:00")
		}
	}
}

func TestEveryAnswerSaysAsOfWhen(t *testing.T) {
	w := withAlerts(t, `"event":"Frost","ends":"2026-05-01T12:02:00Z"`)
	w.OK(t, alerts, `{`+denver+`}`).Says(t, "Active alerts: 1. This is as of Fri 2026-05-01 06:00-06:00.")
	w.clock.Advance(4 * time.Minute)
	r := w.OK(t, alerts, `{`+denver+`}`)
	r.Says(t, "There are no active alerts. This is as of Fri 2026-05-01 06:00-06:00.")
	r.Has(t, want{"as_of": `"2026-05-01T12:00:00Z"`})
}

func TestOneHugeAlertStillFits(t *testing.T) {
	huge := `"event":"Flood","description":"` + strings.Repeat("water ", 10_000) + `"`
	w := withAlerts(t, huge, huge)
	w.OK(t, alerts, `{`+denver+`}`).Says(t, "Showing 2 of 2", "Source: nws")
	r := w.OK(t, alerts, `{`+denver+`,"response_format":"json"}`)
	r.Says(t, `"next_offset":1`, "only part of: items.description")
	if !json.Valid([]byte(r.Text)) {
		t.Error("the text is not JSON")
	}
}
