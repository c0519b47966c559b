package nws_test

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/forecast/sourcetest"
	"github.com/weatherwake/weatherwake/internal/harness/standin"
)

// The replies in this file are invented.

var (
	raleigh = forecast.Site{Lat: 35.7796, Lng: -78.6382}
	noon    = rig.Time("2027-03-01T12:00:00Z")
	missing = math.NaN()
)

const pointPath, gridPath = "/points/35.7796,-78.6382", "/gridpoints/RAH/75,57"

func point(x int) string {
	return fmt.Sprintf(`{"properties": {"gridId": "RAH", "gridX": %d, "gridY": "57", "timeZone": "America/New_York",
		"forecastGridData": "https://elsewhere.invalid/grid"}}`, x)
}

func grid(layers ...string) string {
	return `{"properties": {"updateTime": "2027-03-01T11:40:00+00:00", ` + strings.Join(layers, ",") + `}}`
}

// layer takes values as "12:00/PT6H=1.5", with times on the day of noon.
func layer(name, unit string, values ...string) string {
	for i, v := range values {
		valid, value, _ := strings.Cut(v, "=")
		if clock, rest, _ := strings.Cut(valid, "/"); len(clock) == len("12:00") && clock[2] == ':' {
			valid = "2027-03-01T" + clock + ":00+00:00/" + rest
		}
		values[i] = fmt.Sprintf(`{"validTime": %q, "value": %s}`, valid, value)
	}
	return fmt.Sprintf(`%q: {"uom": %q, "values": [%s]}`, name, unit, strings.Join(values, ","))
}

func warm() string { return layer("temperature", "wmoUnit:degC", "06:00/P7D=20") }

func report(at, fields string) string {
	return fmt.Sprintf(`{"properties": {"timestamp": "2027-03-01T%s:00+00:00", %s}}`, at, fields)
}

const (
	mild   = `"temperature": {"unitCode": "wmoUnit:degC", "value": 15}`
	breezy = mild + `, "windSpeed": {"unitCode": "wmoUnit:km_h-1", "value": 20}`
)

func service() rig.Routes {
	return rig.Routes{
		"/points/":                           rig.OK(point(75)),
		"/gridpoints/{office}/{cell}":        rig.OK(grid(warm())),
		"/alerts/active":                     rig.OK(`{"features": []}`),
		"/stations/{id}/observations/latest": rig.OK(report("11:51", breezy)),
		"/gridpoints/{office}/{cell}/stations": rig.OK(`{"features": [
			{"properties": {"stationIdentifier": "../x"}}, {"properties": {"stationIdentifier": "KAAA"}},
			{"properties": {"stationIdentifier": "KBBB"}}, {"properties": {"stationIdentifier": "KCCC"}},
			{"properties": {"stationIdentifier": "KDDD"}}]}`),
	}
}

func newSource(baseURL string) (*nws.Source, error) { return nws.New(nws.Config{BaseURL: baseURL}) }

func setUp(t *testing.T, now time.Time, routes rig.Routes) *rig.Rig[*nws.Source] {
	t.Helper()
	return rig.New(t, rig.Config[*nws.Source]{Service: routes, Now: now, New: newSource})
}

// serving returns a rig whose service differs from the usual in one route.
func serving(t *testing.T, now time.Time, pattern string, h http.Handler) *rig.Rig[*nws.Source] {
	t.Helper()
	routes := service()
	routes[pattern] = h
	return setUp(t, now, routes)
}

func TestConformance(t *testing.T) {
	sourcetest.Run(t, sourcetest.Config{Forecasting: standin.NWS, Service: service(), Now: noon, Site: raleigh,
		New: func(baseURL, _ string) (forecast.Source, error) { return nws.New(nws.Config{BaseURL: baseURL}) },
	})
}

func TestLive(t *testing.T) {
	source, err := nws.New(nws.Config{})
	rig.OrFatal(t, err)
	rig.Live(t, source, raleigh)
}
