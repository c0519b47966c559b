package observe_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

const day = 24 * time.Hour

var (
	raleigh = forecast.Site{Lat: 35.7796, Lng: -78.6382}
	rdu     = forecast.Station{ID: "KRDU", Site: &forecast.Site{Lat: 35.8776, Lng: -78.7875}, Elevation: new(120.0)}
)

// airports is an observer whose stations all measure the same weather.
type airports struct {
	stations []forecast.Station
	measure  func(id string, o *forecast.Observation) // adjusts a light, dry hour; may be nil
	down     atomic.Bool
	hang     bool // no request is ever answered

	searches, polls atomic.Int64
}

func (*airports) Info() forecast.Info { return forecast.Info{Name: "airports", Horizon: 15 * day} }

func (a *airports) answer(ctx context.Context, up *forecast.Upstream, count *atomic.Int64) error {
	count.Add(1)
	if a.hang {
		<-ctx.Done()
		return ctx.Err()
	}
	if a.down.Load() {
		return errors.New("the service is down")
	}
	return up.Spend(ctx)
}

func (a *airports) Stations(ctx context.Context, up *forecast.Upstream, _, _ forecast.Site) ([]forecast.Station, error) {
	return a.stations, a.answer(ctx, up, &a.searches)
}

func (a *airports) Measurements(ctx context.Context, up *forecast.Upstream, id string, from, until time.Time) (m forecast.Measurements, err error) {
	for _, s := range a.stations {
		for start := from.Truncate(time.Hour); s.ID == id && start.Before(until); start = start.Add(time.Hour) {
			wobble := math.Sin(float64(start.Unix()) / 5000) // or the sensors would pass for stuck
			o := hourOf(start, map[rule.Metric]float64{rule.WindSpeed: 6 + wobble, rule.WindGust: 11 + wobble, rule.Temperature: 18 + wobble, rule.Precip: 0})
			if a.measure != nil {
				a.measure(id, &o)
			}
			if m.Station = s; o.Hour.Metrics() != 0 {
				m.Hours = append(m.Hours, o)
			}
		}
	}
	return m, a.answer(ctx, up, &a.polls)
}

func hourOf(start time.Time, values map[rule.Metric]float64) forecast.Observation {
	o := forecast.Observation{Hour: rule.Hour{Start: start}}
	for m, v := range values {
		o.Hour.Set(m, v)
	}
	return o
}

// world is an engine in fair scripted weather, with a worker that ticks every hour.
type world struct {
	*waketest.World
	t *testing.T
}

func newWorld(t *testing.T, observer *airports) *world {
	return newWorldOn(t, memory.New(), time.Time{}, observer)
}

func newWorldOn(t *testing.T, db store.Store, start time.Time, observer *airports) *world {
	cfg := waketest.Config{Start: start, Engine: wake.Config{Store: db}}
	if observer != nil {
		cfg.Forecast.Observers = []forecast.Observer{observer}
	}
	return &world{waketest.New(t, cfg), t}
}

func (w *world) pass(d time.Duration) {
	w.t.Helper()
	for range d / time.Hour {
		w.Advance(time.Hour)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (w *world) status(of wake.Wake) wake.Wake { return must(w.Get(w.t.Context(), of.ID)) }

func (w *world) preview(spec wake.Spec) wake.Preview { return must(w.Preview(w.t.Context(), spec)) }

func lift(station string, rules ...string) wake.Spec {
	if len(rules) == 0 {
		rules = []string{"wind_speed_kmh < 20", "precip_mm <= 0"}
	}
	return wake.Spec{Site: raleigh, Rules: rules, ForHours: 3, Station: station}
}

func expectWords(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q lacks %q", text, want)
		}
	}
}
