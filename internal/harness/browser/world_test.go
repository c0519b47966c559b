// Package browser_test opens the status page in Chromium, and the calendar in
// another library. It is a module of its own,
// so that what it needs reaches no user.
package browser_test

import (
	"cmp"
	"context"
	"fmt"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/statuspage"
	"github.com/weatherwake/weatherwake/webhook"
)

// hour counts from Monday 1 March 2027, midnight in New York.
func hour(n int) time.Time { return time.Date(2027, 3, 1, 5+n, 0, 0, 0, time.UTC) }

// storm is 16 days of forecast. Gusts are 50 km/h before the hour at which it
// clears, and 20 from then, but unknown in hours 4 and 5.
func storm(issued, clears int) synthetic.Issuance {
	is := synthetic.Issuance{IssuedAt: hour(issued), Zone: "America/New_York"}
	for n := range 16 * 24 {
		h := rule.Hour{Start: hour(n)}
		gust, rain := 20.0, 0.0
		if n < clears {
			gust, rain = 50, 2
		}
		for metric, value := range map[rule.Metric]float64{
			rule.WindGust: gust, rule.WindSpeed: gust / 2, rule.Precip: rain, rule.PrecipProbability: 40 * rain,
			rule.Temperature: float64(n%24 - 8), rule.WindDirection: float64(n * 15 % 360), rule.Ceiling: 4000, rule.Humidity: 70,
		} {
			if metric != rule.WindGust || n != 4 && n != 5 {
				h.Set(metric, value)
			}
		}
		h.SetCategory(rule.Condition, "CLOUDY")
		is.Hours = append(is.Hours, h)
	}
	return is
}

// setup describes a world. Its zero value has a storm that clears at hour 30.
type setup struct {
	source forecast.Source
	store  store.Store
	start  time.Time // by default hour 0
	budget int
	unsent bool // the engine has nowhere to send events
}

// world is a real engine, and the page over it.
type world struct {
	tb      testing.TB
	clock   *clockwork.FakeClock
	engine  *wake.Engine
	page    *statuspage.Handler
	refusal int // the status with which the target answers; 0 accepts
}

func newWorld(tb testing.TB, s setup) *world {
	tb.Helper()
	if s.source == nil {
		s.source = synthetic.New(storm(0, 30))
	}
	if s.store == nil {
		s.store = memory.New()
	}
	w := &world{tb: tb, clock: clockwork.NewFakeClockAt(cmp.Or(s.start, hour(0)))}
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{s.source}, Auto: []string{s.source.Info().Name}, Store: s.store, MaxCallsPerDay: s.budget, RetryWait: -1, Clock: w.clock,
	})
	w.ok(err)
	cfg := wake.Config{Store: s.store, Forecast: client, Clock: w.clock}
	if !s.unsent {
		cfg.Notifier = w
	}
	w.engine, err = wake.New(cfg)
	w.ok(err)
	w.page, err = statuspage.New(statuspage.Config{Engine: w.engine, Clock: w.clock})
	w.ok(err)
	return w
}

func (w *world) Notify(context.Context, webhook.Message) error {
	if w.refusal == 0 {
		return nil
	}
	return &webhook.StatusError{Status: w.refusal}
}

func (w *world) ok(err error) {
	w.tb.Helper()
	if err != nil {
		w.tb.Fatal(err)
	}
}

// lift waits for 3 hours of the rules, by default gusts under 30 km/h.
func lift(label string, rules ...string) wake.Spec {
	if rules == nil {
		rules = []string{"wind_gust_kmh < 30"}
	}
	return wake.Spec{Site: forecast.Site{Lat: 35.7796, Lng: -78.6382}, Label: label, Rules: rules, ForHours: 3}
}

// register returns the link to the new wake.
func (w *world) register(spec wake.Spec) string {
	w.tb.Helper()
	registered, err := w.engine.Register(w.tb.Context(), spec)
	w.ok(err)
	return "?wake=" + registered.ID
}

func (w *world) moveTo(n int) { w.clock.Advance(hour(n).Sub(w.clock.Now())) }

func (w *world) tickAt(hours ...int) {
	w.tb.Helper()
	for _, n := range hours {
		w.moveTo(n)
		w.ok(w.engine.Tick(w.tb.Context()))
	}
}

// fleet registers a wake whose window starts at hour 30, and then 119 with later
// windows. Every third has the tag "north".
func fleet(w *world) {
	for i := range 120 {
		spec := lift(fmt.Sprintf("lift %03d", i))
		spec.NotBefore, spec.WithinHours, spec.LeadHours = hour(30+i/2), 200, 100
		if i%3 == 0 {
			spec.Tags = []string{"north"}
		}
		if i > 0 {
			spec.Confirmations = 2 // so that only the first fires at once
		}
		w.register(spec)
	}
}
