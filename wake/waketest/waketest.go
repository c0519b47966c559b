// Package waketest runs a real engine through days of scripted weather in
// milliseconds, for the tests of programs that embed one. It uses no network
// and no real time.
package waketest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// Config describes a [World]. The zero Config is ready to use.
type Config struct {
	// Start is when the clock starts. The default is Monday, 1 March 2027, at
	// midnight UTC.
	Start time.Time

	// Timezone is the IANA zone of every site. The default is UTC.
	Timezone string

	// Weather, if set, adjusts each hour of the forecast issued at a time, after
	// [World.Set] has. An error fails the fetch, as an outage would.
	Weather func(issued time.Time, h *rule.Hour) error

	// Engine is the engine's own configuration. Its Store defaults to one in
	// memory and, unless it has Targets, its Notifier to one that takes every
	// event. New sets its Clock and Forecast.
	Engine wake.Config

	// Forecast is the configuration of the forecast client. Its Sources default to
	// the scripted source, named "scripted". New sets its Store and Clock.
	Forecast forecast.Config
}

// World is an engine with its clock, its weather and the events that it sent.
// Until a test says otherwise, every site has a dry, mild day with a light wind.
type World struct {
	*wake.Engine

	// Clock is the engine's clock. Advancing it directly, unlike [World.Advance],
	// is time in which no worker ran.
	Clock *clockwork.FakeClock

	tb     testing.TB
	start  time.Time
	store  store.Store
	source *script

	mu     sync.Mutex
	events []webhook.Event
}

// New returns a world, or fails the test. It starts no goroutine.
func New(tb testing.TB, cfg Config) *World {
	tb.Helper()
	start := cmp.Or(cfg.Start, time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC))
	w := &World{
		Clock: clockwork.NewFakeClockAt(start), tb: tb, start: start,
		store: cfg.Engine.Store, source: &script{zone: cmp.Or(cfg.Timezone, "UTC"), adjust: cfg.Weather},
	}
	if w.store == nil {
		w.store = memory.New()
	}
	_, err := forecast.LoadZone(w.source.zone)
	w.must(err)

	fetching := cfg.Forecast
	fetching.Store, fetching.Clock = w.store, w.Clock
	fetching.RetryWait = -1 // nothing would end a pause on this clock
	if len(fetching.Sources) == 0 {
		fetching.Sources = []forecast.Source{w.source}
	}
	client, err := forecast.New(fetching)
	w.must(err)

	engine := w.withRecording(cfg.Engine)
	engine.Store, engine.Forecast, engine.Clock = w.store, client, w.Clock
	w.Engine, err = wake.New(engine)
	w.must(err)
	return w
}

func (w *World) must(err error) {
	w.tb.Helper()
	if err != nil {
		w.tb.Fatalf("waketest: %v", err)
	}
}

// withRecording returns cfg with each of its notifiers keeping what it takes.
func (w *World) withRecording(cfg wake.Config) wake.Config {
	if cfg.Notifier != nil || cfg.Targets == nil {
		cfg.Notifier = w.recording(cfg.Notifier)
	}
	cfg.Targets = w.recordingAll(cfg.Targets)
	if ofOwner := cfg.OwnerTargets; ofOwner != nil {
		cfg.OwnerTargets = func(ctx context.Context, owner string) (map[string]wake.Notifier, error) {
			targets, err := ofOwner(ctx, owner)
			return w.recordingAll(targets), err
		}
	}
	return cfg
}

func (w *World) recordingAll(targets map[string]wake.Notifier) map[string]wake.Notifier {
	targets = maps.Clone(targets)
	for name, notifier := range targets {
		if notifier != nil { // nil is a name that only other engines deliver to
			targets[name] = w.recording(notifier)
		}
	}
	return targets
}

// recording returns a notifier that keeps the events which next takes. A nil next
// takes them all.
func (w *World) recording(next wake.Notifier) wake.Notifier {
	return recorder{w, next}
}

type recorder struct {
	world *World
	next  wake.Notifier
}

func (r recorder) Notify(ctx context.Context, msg webhook.Message) error {
	event, err := msg.Event()
	if err == nil && r.next != nil {
		err = r.next.Notify(ctx, msg)
	}
	if err == nil {
		r.world.mu.Lock()
		defer r.world.mu.Unlock()
		r.world.events = append(r.world.events, event)
	}
	return err
}

func (r recorder) ForPerson() bool {
	reader, tells := r.next.(interface{ ForPerson() bool })
	return tells && reader.ForPerson()
}

// Hour returns the time that many hours after the start.
func (w *World) Hour(hours float64) time.Time {
	return w.start.Add(time.Duration(hours * float64(time.Hour)))
}

// Set gives a metric one value in every hour, in the forecasts issued from now
// on. The unit is the metric's own, and NaN makes the value missing. As with a
// real source, a wake sees the change at its next fetch.
func (w *World) Set(m rule.Metric, value float64) {
	w.source.add(setting{metric: m, value: value})
}

// SetDuring is like Set, for the hours that start in [from, until), counted in
// hours after the start. A later call overrides an earlier one.
func (w *World) SetDuring(from, until float64, m rule.Metric, value float64) {
	w.source.add(setting{metric: m, value: value, from: w.Hour(from), until: w.Hour(until)})
}

// MustRegister registers a wake, or fails the test.
func (w *World) MustRegister(spec wake.Spec) wake.Wake {
	w.tb.Helper()
	registered, err := w.Register(w.tb.Context(), spec)
	w.must(err)
	return registered
}

// Advance moves the clock on, and ticks the engine at each moment at which a
// check or a delivery falls due, the first and the last included.
func (w *World) Advance(d time.Duration) {
	w.tb.Helper()
	end := w.Clock.Now().Add(d)
	for {
		w.must(w.Tick(w.tb.Context()))
		now := w.Clock.Now()
		if !now.Before(end) {
			return
		}
		next, err := nextDue(w.tb.Context(), w.store, now, end)
		w.must(err)
		w.Clock.Advance(next.Sub(now))
	}
}

// Events returns the events that have been delivered so far, in that order. An
// event is there once for each target that has taken it.
func (w *World) Events() []webhook.Event {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.events)
}

func (r recorder) MaxSummaryBytes() int {
	if sized, tells := r.next.(interface{ MaxSummaryBytes() int }); tells {
		return sized.MaxSummaryBytes()
	}
	return 0
}
