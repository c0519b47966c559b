package nws_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
)

func TestCurrentPicksAStation(t *testing.T) {
	const nulls = `"temperature": {"unitCode": "wmoUnit:degC", "value": null}, "windSpeed": {"value": null}`
	good, gone := rig.OK(report("11:51", mild)), rig.Reply(404, "")
	for _, tt := range []struct {
		name    string
		a, b, c http.Handler
		station string
		values  int
	}{
		{"the nearest", good, good, good, "KAAA", 1},
		{"past one that is silent or broken", gone, rig.Reply(500, ""), good, "KCCC", 1},
		{"past one that is old or null", rig.OK(report("08:00", mild)), rig.OK(report("11:55", nulls)), good, "KCCC", 1},
		{"else the newest", rig.OK(report("07:00", mild)), rig.OK(report("08:00", mild)), gone, "KBBB", 1},
		{"nulls stay unknown", rig.OK(report("11:55", nulls)), gone, gone, "KAAA", 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			routes := service()
			for id, h := range map[string]http.Handler{"KAAA": tt.a, "KBBB": tt.b, "KCCC": tt.c} {
				routes["/stations/"+id+"/observations/latest"] = h
			}
			r := setUp(t, noon, routes)
			c, err := rig.At(r, raleigh, r.Source.Current)
			rig.OrFatal(t, err)
			rig.Equal(t, "station and zone", c.Station+" "+c.Zone, tt.station+" America/New_York")
			rig.Equal(t, "known values", len(rig.Numbers(c.Values)), tt.values)
		})
	}
}

func TestCurrentPrefersAReportWithWind(t *testing.T) {
	list := func(reports ...string) http.Handler {
		return rig.OK(`{"features": [` + strings.Join(reports, ",") + `]}`)
	}
	for _, tt := range []struct {
		name          string
		earlier, next http.Handler
		want          string
	}{
		{"an earlier one", list(report("11:55", mild), report("10:51", breezy), report("11:51", breezy)), rig.OK(report("11:58", breezy)), "KAAA 11:51"},
		{"else the next station's", list(report("11:55", mild), report("08:51", breezy)), rig.OK(report("11:40", breezy)), "KBBB 11:40"},
		{"else the nearest without", list(), rig.OK(report("11:58", mild)), "KAAA 11:55"},
		{"which a refusal does not lose", rig.Reply(403, ""), rig.OK(report("11:58", breezy)), "KAAA 11:55"},
	} {
		routes := service()
		routes["/stations/{id}/observations/latest"] = tt.next
		routes["/stations/KAAA/observations/latest"] = rig.OK(report("11:55", mild))
		routes["/stations/KAAA/observations"] = tt.earlier
		r := setUp(t, noon, routes)
		c, err := rig.At(r, raleigh, r.Source.Current)
		rig.OrFatal(t, err)
		rig.Equal(t, tt.name, c.Station+c.Time.Format(" 15:04"), tt.want)
	}
}

func TestCurrentValues(t *testing.T) {
	r := serving(t, noon, "/stations/{id}/observations/latest", rig.OK(report("11:51", mild+`, "textDescription": "Fog/Mist",
		"windSpeed": {"unitCode": "wmoUnit:km_h-1", "value": 0}, "windDirection": {"unitCode": "wmoUnit:degree_(angle)", "value": 0},
		"windGust": {"unitCode": "wmoUnit:km_h-1", "value": 180, "qualityControl": "X"},
		"precipitationLastHour": {"unitCode": "wmoUnit:m", "value": 0.002}`)))
	for _, requests := range []int{3, 1} { // the stations are remembered
		c, err := rig.At(r, raleigh, r.Source.Current)
		rig.OrFatal(t, err)
		rig.Equal(t, "values", rig.Numbers(c.Values), map[rule.Metric]float64{rule.Temperature: 15, rule.WindSpeed: 0, rule.Precip: 2})
		rig.Equal(t, "precipitation", c.Precip, new(2.0))
		rig.Equal(t, "condition", rig.Words(c.Values), "FOG/")
		rig.Equal(t, "requests", len(r.Requests()), requests)
	}
}

func TestDescriptions(t *testing.T) {
	for text, want := range map[string]string{
		"Fair": "CLEAR", "A Few Clouds": "MOSTLY_CLEAR", "Partly Cloudy": "PARTLY_CLOUDY", "Overcast": "CLOUDY",
		"Mostly Cloudy and Windy": "MOSTLY_CLOUDY", "Windy": "WINDY", "Freezing Fog": "FOG", "Blowing Snow": "BLOWING_SNOW",
		"Thunderstorms": "THUNDERSTORM", "Thunderstorm Heavy Rain": "THUNDERSTORM", "Heavy Thunderstorms and Heavy Rain": "HEAVY_THUNDERSTORM",
		"Light Rain and Fog/Mist": "LIGHT_RAIN", "Light Drizzle": "LIGHT_RAIN", "Heavy Snow Showers": "HEAVY_SNOW_SHOWERS",
		"Light Freezing Rain": "FREEZING_RAIN", "Light Rain and Light Snow": "RAIN_AND_SNOW", "Ice Pellets": "SLEET",
		"": "", "Mist": "", "Fair with Haze": "", "Thunderstorms in Vicinity": "", "Cloudy and Unknown Precipitation": "",
	} {
		r := serving(t, noon, "/stations/{id}/observations/latest", rig.OK(report("11:51", mild+`, "textDescription": "`+text+`"`)))
		c, err := rig.At(r, raleigh, r.Source.Current)
		rig.OrFatal(t, err)
		rig.Equal(t, text, rig.Words(c.Values), want+"/")
	}
}

const warnings = `{"features": [
	{"properties": {"event": "Wind Advisory", "severity": "Moderate", "status": "Actual", "onset": "2027-03-01T08:00:00-05:00",
		"effective": "2027-03-01T10:00:00Z", "expires": "2027-03-01T15:00:00Z", "ends": "2027-03-01T23:00:00Z"}},
	{"properties": {"event": "Statement", "severity": "Unknown", "onset": null,
		"effective": "2027-03-01T10:00:00Z", "expires": "2027-03-01T15:00:00Z", "ends": null}},
	{"properties": {"event": "Drill", "status": "Test"}},
	{"properties": {"event": "Lifted", "status": "Actual", "messageType": "Cancel"}}]}`

func TestAlertsLastAsLongAsTheWeather(t *testing.T) {
	r := serving(t, noon, "/alerts/active", rig.OK(warnings))
	got, err := rig.At(r, raleigh, r.Source.Alerts)
	rig.OrFatal(t, err)
	rig.Equal(t, "alerts", got.Alerts, []lookup.Alert{
		{Event: "Wind Advisory", Severity: lookup.SeverityModerate, Onset: rig.Time("2027-03-01T13:00:00Z"), Ends: rig.Time("2027-03-01T23:00:00Z")},
		{Event: "Statement", Onset: rig.Time("2027-03-01T10:00:00Z"), Ends: rig.Time("2027-03-01T15:00:00Z")},
	})
}

func TestOnlyTheLatestMessageOfAnAlertIsListed(t *testing.T) {
	message := func(id, kind, status, replaces string) string {
		return fmt.Sprintf(`{"properties": {"id": %q, "event": %[1]q, "messageType": %q, "status": %q, "references": [{"identifier": %q}]}}`, id, kind, status, replaces)
	}
	first := message("first", "Alert", "Actual", "")
	for want, messages := range map[string][]string{
		"update":      {first, message("update", "Update", "Actual", "first")},
		"third":       {message("third", "Update", "Actual", "second"), message("second", "Update", "Actual", "first"), first},
		"":            {first, message("lifted", "Cancel", "Actual", "first")},
		"first other": {first, message("other", "Alert", "Actual", ""), first},
		"first":       {first, message("drill", "Cancel", "Test", "first")},
	} {
		r := serving(t, noon, "/alerts/active", rig.OK(`{"features": [`+strings.Join(messages, ",")+`]}`))
		got, err := rig.At(r, raleigh, r.Source.Alerts)
		rig.OrFatal(t, err)
		var events []string
		for _, a := range got.Alerts {
			events = append(events, a.Event)
		}
		rig.Equal(t, "alerts", strings.Join(events, " "), want)
	}
}

func TestNoAlertsNeedsProofOfCoverage(t *testing.T) {
	routes := service()
	routes["/points/"] = rig.Reply(500, "")
	r := setUp(t, noon, routes)
	_, err := rig.At(r, raleigh, r.Source.Alerts)
	_ = rig.Fails(t, err, forecast.Transient, "500")

	routes["/alerts/active"] = rig.OK(warnings)
	got, err := rig.At(r, raleigh, r.Source.Alerts)
	rig.OrFatal(t, err)
	rig.Equal(t, "alerts shown without it", len(got.Alerts), 2)

	routes["/points/"] = rig.Reply(404, `{"type": "https://api.weather.gov/problems/InvalidPoint"}`)
	_, err = rig.At(r, raleigh, r.Source.Alerts)
	_ = rig.Fails(t, err, forecast.NoCoverage, "")
}

func TestAWarningUntilFurtherNoticeOutlastsItsMessage(t *testing.T) {
	const expires = "2027-03-01T19:00:00Z"
	for codes, want := range map[string]time.Time{
		``: rig.Time(expires),
		`"/O.NEW.KMFL.HU.W.1009.270301T0900Z-000000T0000Z/"`:                                                     {},
		`"/O.CON.KMFL.WS.W.0003.000000T0000Z-270303T0600Z/"`:                                                     rig.Time("2027-03-03T06:00:00Z"),
		`"/O.UPG.KMFL.HU.A.1009.000000T0000Z-000000T0000Z/"`:                                                     rig.Time(expires),
		`"/O.UPG.KMFL.HU.A.1009.000000T0000Z-000000T0000Z/", "/O.NEW.KMFL.HU.W.1009.270301T0900Z-000000T0000Z/"`: {},
	} {
		body := fmt.Sprintf(`{"features": [{"properties": {"ends": null, "expires": %q, "parameters": {"VTEC": [%s]}}}]}`, expires, codes)
		r := serving(t, noon, "/alerts/active", rig.OK(body))
		got, err := rig.At(r, raleigh, r.Source.Alerts)
		rig.OrFatal(t, err)
		rig.Equal(t, codes, got.Alerts[0].Ends, want)
	}
}
