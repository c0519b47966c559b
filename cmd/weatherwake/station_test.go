package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
	"github.com/weatherwake/weatherwake/internal/harness/airports"
	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// windyAirport serves forecasts of a light wind, an airport that measures 13 to
// 15 knots, and a hook that takes any event.
func windyAirport(clock clockwork.Clock) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", airports.Service{Now: clock.Now, Airports: []airports.Airport{{
		ID: "KRDU", Lat: 35.8776, Lng: -78.7875,
		Weather: func(at time.Time) airports.Weather { return airports.Weather{WindKnots: 13 + at.Hour()%3} },
	}}})
	mux.HandleFunc("/hook", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/v1/forecast", func(w http.ResponseWriter, _ *http.Request) {
		var times []string
		for i := range 72 {
			times = append(times, fmt.Sprint(clock.Now().Truncate(time.Hour).Add(time.Duration(i)*time.Hour).Unix()))
		}
		fmt.Fprintf(w, `{"timezone":"GMT","hourly_units":{"wind_speed_10m":"km/h"},"hourly":{"time":[%s],"wind_speed_10m":[%s12]}}`,
			strings.Join(times, ","), strings.Repeat("12,", len(times)-1))
	})
	return mux
}

// followStation needs a window that has passed, so its first worker runs in this
// process, on a clock three days behind. Every later step is a process of its own.
func followStation(t *testing.T, bin string) {
	clock := clockwork.NewFakeClockAt(time.Now().Add(-72 * time.Hour))
	services := httptest.NewServer(windyAirport(clock))
	defer services.Close()
	c := newChain(t, bin, nil)
	c.env = append(c.env, "WEATHERWAKE_OBSERVATIONS=", "WEATHERWAKE_SOURCES=open-meteo", // observations are on by default
		"WEATHERWAKE_OPEN_METEO_URL="+services.URL, "WEATHERWAKE_METAR_URL="+services.URL)
	work := func() {
		programs.Output(c, programs.Command(c, c.env, filepath.Join(bin, "weatherwake-worker"), "--once"))
	}
	status := func(id string) wake.Wake { return call[wake.Wake](c, "wake_status", `{"wake_id":"`+id+`"}`) }
	earlier := func(args ...string) []byte {
		var out bytes.Buffer
		env := slices.Concat(c.env, []string{"WEATHERWAKE_WEBHOOK_URL=" + services.URL + "/hook"}) // our receiver would refuse so old a signature
		if exit := cli.Run(t.Context(), "", cli.Process{Args: args, Environ: env, Stdout: &out, Stderr: t.Output(), Clock: clock}); exit != 0 {
			t.Fatalf("%v: exit status %d", args, exit)
		}
		return out.Bytes()
	}

	var first wake.Wake
	c.ok(json.Unmarshal(earlier("register", "--json", "--lat=35.78", "--lng=-78.64", "--rule=wind_speed_kmh < 20", "--for-hours=3"), &first))
	earlier("worker", "--once")
	clock.Advance(time.Since(clock.Now()))
	if first = status(first.ID); first.Status != wake.Met || first.Outcome == nil || first.Outcome.Result != "unknown" {
		t.Fatalf("before the station is asked again, the wake is %s with the outcome %+v", first.Status, first.Outcome)
	}
	work()
	if o := status(first.ID).Outcome; o.Result != "failed" || o.Station != "KRDU" || *o.Rules[0].Worst != 27.78 {
		t.Fatalf("the outcome is %+v, want a failure at 15 knots", o)
	}

	id := call[wake.Wake](c, "register_wake", `{"location":{"latitude":35.78,"longitude":-78.64},"rules":["wind_speed_kmh < 20"],"for_hours":3}`).ID
	if work(); status(id).Delivery.Status != "delivered" {
		t.Fatal("the second wake was not announced")
	}
	var second webhook.Event
	c.ok(json.NewDecoder(c.receiver.Stdout).Decode(&second))
	if !strings.Contains(second.Basis, "what KRDU (17 km away) measured") || *second.Confidence > *first.Confidence-0.1 {
		t.Errorf("the second worker stated %v after %v, on the basis %q", *second.Confidence, *first.Confidence, second.Basis)
	}
}
