package wake_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestAWakeThatNamesItsStationIsCorrectedInEveryView(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.Set(rule.Temperature, 5)
	frost := wake.Spec{Site: forecast.Site{Lat: 35.8, Lng: -78.6}, Rules: []string{"temperature_c <= 2"}, Station: "hollow"}
	waiting := frost
	waiting.Rules, waiting.WithinHours = []string{"temperature_c > 40"}, 10*24
	w.MustRegister(waiting)
	w.Advance(5 * 24 * time.Hour)
	measured := make([]forecast.Observation, 5*24)
	for i := range measured {
		measured[i].Hour.Start = w.Hour(float64(i))
		measured[i].Hour.Set(rule.Temperature, math.Sin(float64(i)))
	}
	_, err := w.Observe(t.Context(), "hollow", measured)
	if err != nil {
		t.Fatal(err)
	}

	previewed, err := w.Preview(t.Context(), frost)
	if err != nil || previewed.Window == nil {
		t.Fatalf("a station 5 °C colder than forecast shows no frost: %v", err)
	}
	found, err := w.FindWindows(t.Context(), wake.WindowQuery{Specs: []wake.Spec{frost}})
	if err != nil || len(found.Items) == 0 {
		t.Errorf("a search shows no frost: %v", err)
	}
	elsewhere := frost
	elsewhere.Station = ""
	status := w.MustRegister(frost)
	w.MustRegister(elsewhere)
	w.Advance(time.Hour)
	events := w.Events()
	if len(events) != 1 || events[0].WakeID != status.ID {
		t.Fatalf("only the wake that names the station should fire: %+v", events)
	}
	chart, err := w.Chart(t.Context(), must(w.Get(t.Context(), status.ID)), w.Clock.Now(), w.Clock.Now().Add(time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	celsius := func(hours []webhook.Hour) float64 { return hours[0].Values["temperature_c"] }
	for view, got := range map[string][2]float64{
		"preview": {celsius(previewed.Hours), celsius(previewed.UncorrectedHours)},
		"event":   {celsius(events[0].Window.Hours), celsius(events[0].Window.UncorrectedHours)},
		"chart":   {chart.Traces[0].Points[0].Value, chart.Uncorrected[0].Points[0].Value},
	} {
		if math.Abs(got[0]) > 1.5 || got[1] != 5 {
			t.Errorf("the %s has %v °C, and %v uncorrected", view, got[0], got[1])
		}
	}
	if want := "the forecast has temperature 5.0 °C"; !strings.Contains(events[0].Summary, want) {
		t.Errorf("%q lacks %q", events[0].Summary, want)
	}
}

func TestTheLatestReportMovesTheHoursThatAreNear(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.Set(rule.Temperature, 5)
	cold := wake.Spec{Site: site, Rules: []string{"temperature_c <= 3.5"}, Station: "orchard", WithinHours: 4}
	w.MustRegister(wake.Spec{Site: site, Rules: []string{"temperature_c > 40"}, Station: "orchard", WithinHours: 240})
	w.Advance(120 * time.Hour)
	measured := make([]forecast.Observation, 120)
	for i := range measured {
		measured[i].Hour.Start = w.Hour(float64(i))
		measured[i].Hour.Set(rule.Temperature, 5+math.Sin(float64(i)/3))
	}
	measured[119].Hour.Set(rule.Temperature, -1)
	must(w.Observe(t.Context(), "orchard", measured))

	for _, c := range []struct {
		name  string
		after time.Duration
		lead  int
		guard bool
		want  bool
	}{
		{"the usual lead", 0, 6, false, false},
		{"a short lead", 0, 3, false, true},
		{"a guard", 0, 6, true, true},
		{"an old report", 6 * time.Hour, 3, true, false},
	} {
		w.Advance(c.after)
		cold.LeadHours, cold.Guard = c.lead, c.guard
		preview := must(w.Preview(t.Context(), cold))
		if got := preview.Window != nil; got != c.want {
			t.Errorf("%s: cold is expected: %t", c.name, got)
		}
	}
}
