package wake_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

func frost(s wake.Spec) wake.Spec {
	s.Site, s.Hazard = forecast.Site{Lat: 45, Lng: 0}, true
	if s.Rules == nil {
		s.Rules = []string{"temperature_c <= 2"}
	}
	if s.WithinHours == 0 {
		s.WithinHours = 30 * 24
	}
	return s
}

// change is what the forecasts show from some hour on.
type change struct {
	at, from, until float64
	celsius         float64
}

// sent lists the events with the hour of each.
func sent(w *waketest.World) string {
	var events []string
	for _, e := range w.Events() {
		events = append(events, fmt.Sprintf("%s@%s", strings.TrimPrefix(string(e.Type), "wake."), since(e.Timestamp)))
	}
	return strings.Join(events, " ")
}

func TestHazardTimelines(t *testing.T) {
	for name, tc := range map[string]struct {
		spec    wake.Spec
		changes []change
		want    string
		says    []string // in the last event
	}{
		"a hard frost is told whole, with its worst value": {
			changes: []change{{0, 25, 32, 1.4}, {0, 29, 30, -7}},
			want:    "met@1",
			says:    []string{"Warning of temperature -7 °C at Tue 2 Mar 05:00 UTC", "Tue 2 Mar 01:00-08:00 UTC", "it comes is 9"},
		},
		"each night is a spell": {
			changes: []change{{0, 25, 32, -4}, {0, 49, 56, -4}, {0, 73, 80, -4}},
			want:    "met@1 met@25 met@49",
		},
		"a short thaw does not end a spell": {changes: []change{{0, 10, 14, -4}, {0, 18, 22, -4}}, want: "met@0"},
		"the worst of a long spell is in its first warning": {
			changes: []change{{0, 2, 100, 1.5}, {0, 80, 84, -15}},
			want:    "met@0", says: []string{"-15 °C"},
		},
		"a spell that deepens is told again": {
			changes: []change{{0, 2, 100, 1.5}, {20, 60, 64, -15}},
			want:    "met@0 worsened@21", says: []string{"Now worse", "-15 °C at Wed 3 Mar 12:00"},
		},
		"a spell that outlasts what was told is told again, once that end is near": {
			changes: []change{{0, 2, 50, -3}, {10, 50, 90, -3}},
			want:    "met@0 worsened@27", says: []string{"longer than you were told", "Thu 4 Mar 18:00"},
		},
		"two spells that run together worsen as one": {
			changes: []change{{0, 4, 8, -3}, {0, 20, 24, -3}, {2, 8, 20, -9}},
			want:    "met@0 met@0 worsened@3",
		},
		"a degree colder is no news": {changes: []change{{0, 20, 26, -3}, {5, 20, 26, -4}}, want: "met@0"},
		"a much earlier onset is news": {
			changes: []change{{0, 20, 26, -3}, {5, 14, 26, -3}},
			want:    "met@0 worsened@6", says: []string{"Mon 1 Mar 14:00"},
		},
		"an hour earlier or later is not": {changes: []change{{0, 20, 26, -3}, {5, 19, 20, -3}, {8, 19, 22, 15}}, want: "met@0"},
		"a frost that goes is withdrawn": {
			changes: []change{{0, 20, 26, -3}, {5, 20, 26, 15}},
			want:    "met@0 revoked@6", says: []string{"is withdrawn", "now has temperature 15 °C"},
		},
		"one that only just goes is not": {changes: []change{{0, 20, 26, 1.5}, {5, 20, 26, 2.5}}, want: "met@0"},
		"a forecast that flaps is withdrawn once": {
			changes: []change{{0, 22, 28, -3}, {2, 22, 28, 15}, {5, 22, 28, -3}, {8, 22, 28, 15}, {11, 22, 28, -3}, {14, 22, 28, 15}},
			want:    "met@0 revoked@3 met@6",
		},
		"a likely frost is told though the forecast stops short": {
			changes: []change{{0, 18, 26, 2.4}},
			want:    "met@0", says: []string{"possible spell", "stops short, with temperature 2.4 °C"},
		},
		"unless confidence asks for more":   {spec: wake.Spec{Confidence: 0.9}, changes: []change{{0, 18, 26, 2.4}}},
		"an unlikely one is not":            {changes: []change{{0, 18, 26, 11}}},
		"a spell that is under way is told": {changes: []change{{0, 0, 1, -7}}, want: "met@0"},
		"a frost first seen at night does not wait for the morning": {
			spec: wake.Spec{NotifyBetween: "07:00..20:00"}, changes: []change{{20.5, 28, 32, -7}}, want: "met@21",
		},
		"one that is a day off does": {
			spec: wake.Spec{NotifyBetween: "07:00..20:00"}, changes: []change{{0, 22, 30, -7}}, want: "met@7",
		},
		"in other units": {
			spec: wake.Spec{Units: " Imperial"}, changes: []change{{0, 5, 9, -10}}, want: "met@0", says: []string{"temperature 14 °F"},
		},
		"the end of the cover is told": {
			spec: wake.Spec{WithinHours: 72}, want: "expired@71",
			says: []string{"cover at 45.00, 0.00 has ended", "no further warning"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := waketest.New(t, waketest.Config{Weather: func(issued time.Time, h *rule.Hour) error {
				for _, c := range tc.changes {
					if !issued.Before(hour(c.at)) && !h.Start.Before(hour(c.from)) && h.Start.Before(hour(c.until)) {
						h.Set(rule.Temperature, c.celsius)
					}
				}
				return nil
			}})
			w.MustRegister(frost(tc.spec))
			w.Advance(110 * time.Hour)
			equal(t, "the events", sent(w), tc.want)
			if events := w.Events(); len(events) > 0 {
				contains(t, "the summary", events[len(events)-1].Summary, tc.says...)
			}
		})
	}
}

func TestASnowfallIsToldFromItsFirstFlakesWithItsWholeDepth(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.SetDuring(30, 38, rule.Snow, 1)
	w.MustRegister(frost(wake.Spec{Rules: []string{"sum snow_cm >= 5"}, ForHours: 12}))
	w.Advance(60 * time.Hour)
	equal(t, "the events", sent(w), "met@6")
	e := w.Events()[0]
	equal(t, "the spell", []time.Time{e.Window.Start, e.Window.End}, []time.Time{hour(30), hour(38)})
	equal(t, "the worst", *e.Worst.Value, 8)
	contains(t, "the summary", e.Summary, "total snow 8 cm")
}

func TestAHazardsNamesIncludeTheirWorseForms(t *testing.T) {
	w := waketest.New(t, waketest.Config{Weather: func(_ time.Time, h *rule.Hour) error {
		if h.Start.Equal(hour(9)) {
			h.SetCategory(rule.Condition, "HEAVY_THUNDERSTORM")
		}
		return nil
	}})
	w.MustRegister(frost(wake.Spec{Rules: []string{"condition in THUNDERSTORM"}}))
	w.Advance(12 * time.Hour)
	equal(t, "the events", sent(w), "met@0")
	contains(t, "the summary", w.Events()[0].Summary, "heavy thunderstorm at Mon 1 Mar 09:00")
}

func TestWhoeverReliesOnSilenceIsToldOfEachGap(t *testing.T) {
	for name, tc := range map[string]struct {
		spec    wake.Spec
		outages []float64 // from, until, from, until
		want    string
	}{
		"a hazard":           {frost(wake.Spec{}), []float64{1, 20, 29, 60}, "no_forecast@4 no_forecast@31"},
		"a short outage":     {frost(wake.Spec{}), []float64{2.5, 3.5}, ""},
		"never any forecast": {frost(wake.Spec{}), []float64{0, 99}, "no_forecast@3"},
		"a guard":            {lift(wake.Spec{Guard: true, ForHours: 24}), []float64{2.5, 20}, "met@0 no_forecast@5"},
		"a watch":            {lift(wake.Spec{Watch: true, NotBefore: hour(20), LeadHours: 24}), []float64{1, 99}, "met@0"},
	} {
		t.Run(name, func(t *testing.T) {
			w := waketest.New(t, waketest.Config{Weather: func(issued time.Time, _ *rule.Hour) error {
				for i := 0; i < len(tc.outages); i += 2 {
					if !issued.Before(hour(tc.outages[i])) && issued.Before(hour(tc.outages[i+1])) {
						return errors.New("the source is down")
					}
				}
				return nil
			}, Forecast: forecast.Config{RetryWait: -1}})
			w.MustRegister(tc.spec)
			w.Advance(44 * time.Hour)
			equal(t, "the events", sent(w), tc.want)
			for _, e := range w.Events() {
				if e.Type == webhook.ForecastMissing {
					contains(t, "the summary", e.Summary, "the source is down", "silence does not mean")
				}
			}
		})
	}
}

func TestAHazardTellsOfHoursWithNoWorkerAndThenOfTheFrost(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.MustRegister(frost(wake.Spec{}))
	w.Advance(time.Hour)
	w.SetDuring(20, 24, rule.Temperature, -5)
	w.Clock.Advance(11 * time.Hour)
	w.Advance(time.Hour)
	equal(t, "the events", sent(w), "no_forecast@12 met@12")
	contains(t, "the summary", w.Events()[0].Summary, "03:00-12:00", "no worker", "resumed")
}

func TestOptionsThatWouldSilenceAHazardAreRefused(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	refused(t, w.Validate(t.Context(), frost(wake.Spec{MinNoticeHours: 12})), "min_notice_hours", "would silence a warning")
	refused(t, w.Validate(t.Context(), frost(wake.Spec{Guard: true})), "guard", "leave it out")
}

func TestAnUpdateNeverSoundsAnAllClear(t *testing.T) {
	for patch, want := range map[string]string{
		`{"within_hours":1000}`:             "met@0",
		`{"rules":["temperature_c <= 0"]}`:  "met@0 met@1",
		`{"rules":["temperature_c < -30"]}`: "met@0",
	} {
		w := waketest.New(t, waketest.Config{})
		w.SetDuring(10, 14, rule.Temperature, -7)
		id := w.MustRegister(frost(wake.Spec{})).ID
		w.Advance(time.Hour)
		must(w.Patch(t.Context(), id, []byte(patch)))
		w.Advance(30 * time.Hour)
		equal(t, patch, sent(w), want)
	}
}

func TestAPreviewOfAHazardShowsWhatItsWarningWill(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.SetDuring(10, 16, rule.Temperature, 1)
	w.SetDuring(14, 15, rule.Temperature, -7)
	preview := must(w.Preview(t.Context(), frost(wake.Spec{})))
	id := w.MustRegister(frost(wake.Spec{})).ID
	w.Advance(time.Minute)
	event := w.Events()[0]
	equal(t, "the spell", preview.Window, event.Window)
	equal(t, "the worst", preview.Worst, event.Worst)
	contains(t, "the status", must(w.Get(t.Context(), id)).Waiting, "Warned of a spell from Mon 1 Mar 10:00")
}

func TestAWakeThatLooksLikeAWarningIsTold(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	for rules, want := range map[string]bool{
		"temperature_c <= 2":                      true,
		"wet_bulb_c <= 0 or temperature_c <= 2":   true,
		"feels_like_f >= 90; local_time in 6..18": true,
		"wind_gust_kmh > 70":                      true,
		"condition in THUNDERSTORM":               true,
		"wind_gust_kmh < 30; precip_mm <= 0":      false,
		"wind_speed_kt in 12..25":                 false,
		"temperature_c >= 25":                     false,
	} {
		s := lift(wake.Spec{Rules: strings.Split(rules, "; "), Repeat: true})
		told := strings.Contains(strings.Join(w.MustRegister(s).Warnings, " "), "set hazard")
		equal(t, rules, told, want)
	}
}
