package waketest_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

var site = forecast.Site{Lat: 35.78, Lng: -78.64}

// docs/embedding.md shows this test.
func TestLiftWaitsForTheGaleToPass(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	w.SetDuring(0, 60, rule.WindGust, 55)
	w.MustRegister(wake.Spec{Site: site, Rules: []string{"wind_gust_kmh < 30"}, ForHours: 4, WithinHours: 96})
	w.Advance(72 * time.Hour)
	if events := w.Events(); len(events) != 1 || !events[0].Window.Start.Equal(w.Hour(60)) {
		t.Errorf("got %+v, want one event for hour 60", events)
	}
}

func TestScripts(t *testing.T) {
	refusals := 0
	for _, tc := range []struct {
		name   string
		cfg    waketest.Config
		rules  []string
		script func(*waketest.World)
		want   []webhook.EventType
		start  float64 // of the last window announced
	}{
		{name: "the weather is fair by default", want: []webhook.EventType{"wake.met"},
			rules: []string{"wind_gust_kmh < 30", "precip_mm <= 0", "temperature_c > 5", "condition in CLEAR", "visibility_km > 5"}},
		{name: "a later setting wins", want: []webhook.EventType{"wake.met"}, start: 30, script: func(w *waketest.World) {
			w.Set(rule.WindGust, 50)
			w.SetDuring(30, 31, rule.WindGust, 5)
		}},
		{name: "a missing value", want: []webhook.EventType{"wake.expired"}, script: func(w *waketest.World) { w.Set(rule.WindGust, math.NaN()) }},
		{name: "the forecast changes", want: []webhook.EventType{"wake.met", "wake.revoked", "wake.met"}, start: 20, script: func(w *waketest.World) {
			w.SetDuring(0, 10, rule.WindGust, 50)
			w.Advance(5 * time.Hour)
			w.SetDuring(0, 20, rule.WindGust, 50)
		}},
		{name: "local time", cfg: waketest.Config{Timezone: "America/New_York"}, rules: []string{"local_time in 07:00..09:00"},
			want: []webhook.EventType{"wake.met"}, start: 12},
		{name: "an outage", want: []webhook.EventType{"wake.expired"}, cfg: waketest.Config{
			Weather: func(time.Time, *rule.Hour) error { return forecast.Errorf(forecast.Transient, "down") },
		}},
		{name: "a refused event is tried again, and kept once", want: []webhook.EventType{"wake.met"}, cfg: waketest.Config{Engine: wake.Config{
			Notifier: wake.NotifierFunc(func(context.Context, webhook.Message) error {
				if refusals++; refusals < 3 {
					return errors.New("not now")
				}
				return nil
			}),
		}}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w := waketest.New(t, tc.cfg)
			if tc.rules == nil {
				tc.rules = []string{"wind_gust_kmh < 30"}
			}
			w.MustRegister(wake.Spec{Site: site, Rules: tc.rules, Watch: true})
			if tc.script != nil {
				tc.script(w)
			}
			w.Advance(50 * time.Hour)
			var got []webhook.EventType
			start := w.Hour(0)
			for _, e := range w.Events() {
				if got = append(got, e.Type); e.Type == "wake.met" {
					start = e.Window.Start
				}
			}
			if !slices.Equal(got, tc.want) || !start.Equal(w.Hour(tc.start)) {
				t.Errorf("got %v for %v, want %v for hour %v", got, start, tc.want, tc.start)
			}
		})
	}
}

func TestEventsAreKeptWhicheverTargetTakesThem(t *testing.T) {
	targets := map[string]wake.Notifier{"pager": wake.NotifierFunc(func(context.Context, webhook.Message) error { return nil })}
	w := waketest.New(t, waketest.Config{Engine: wake.Config{
		Targets:      targets,
		OwnerTargets: func(context.Context, string) (map[string]wake.Notifier, error) { return targets, nil },
	}})
	spec := wake.Spec{Site: site, Rules: []string{"wind_gust_kmh < 30"}}
	w.MustRegister(spec)
	if _, err := w.For("acme").Register(t.Context(), spec); err != nil {
		t.Fatal(err)
	}
	w.Advance(time.Hour)
	if events := w.Events(); len(events) != 2 || events[0].Owner+events[1].Owner != "acme" {
		t.Errorf("got %+v, want acme's event and one with no owner", events)
	}
}
