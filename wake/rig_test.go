package wake_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

// Timelines are told in hours since this Monday midnight.
var (
	origin = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	site   = forecast.Site{Lat: 35.7796, Lng: -78.6382}
)

func hour(h float64) time.Time { return origin.Add(time.Duration(h * float64(time.Hour))) }

func since(t time.Time) string { return fmt.Sprintf("%.3g", t.Sub(origin).Hours()) }

// weather is what a source forecasts at a time for an hour: a gust, or NaN.
type weather func(now, h float64) (gust float64)

const calm, gale = 6, 50

// calmDuring forecasts calm for each [from, to), and a gale otherwise.
func calmDuring(bounds ...float64) weather {
	return func(_, h float64) float64 {
		for i := 0; i < len(bounds); i += 2 {
			if h >= bounds[i] && h < bounds[i+1] {
				return calm
			}
		}
		return gale
	}
}

// until forecasts w before the given hour, and then.
func (w weather) until(change float64, then weather) weather {
	return func(now, h float64) float64 {
		if now < change {
			return w(now, h)
		}
		return then(now, h)
	}
}

type source struct {
	info    forecast.Info
	weather weather
	zone    string
	phase   time.Duration                                 // how long after the hour its hours start
	meddle  func(now float64, f *forecast.Forecast) error // may be nil

	mu       sync.Mutex
	requests []forecast.Request
}

func (s *source) Info() forecast.Info { return s.info }

func (s *source) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	if err := up.Spend(ctx); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, req)
	now := up.Now().Sub(origin).Hours()
	f := &forecast.Forecast{Zone: s.zone, IssuedAt: up.Now()}
	for t := req.From.Add(-s.phase); t.Before(req.Until) && t.Sub(up.Now()) < s.info.Horizon; t = t.Add(time.Hour) {
		h := rule.Hour{Start: t}
		h.Set(rule.WindGust, s.weather(now, t.Sub(origin).Hours()))
		h.Set(rule.CloudCover, 20)
		f.Hours = append(f.Hours, h)
	}
	if s.meddle != nil {
		return f, s.meddle(now, f)
	}
	return f, nil
}

// rig is a [waketest.World] with a source that a test can meddle with, and with
// its checks written down.
type rig struct {
	testing.TB
	*wake.Engine
	world  *waketest.World
	cfg    wake.Config
	clock  *clockwork.FakeClock
	source *source

	refuse func(webhook.Event) error // may be nil

	mu     sync.Mutex
	checks []string // the hours of the checks
	events []webhook.Event
}

func newRig(tb testing.TB, w weather, tweaks ...func(*rig, *forecast.Config)) *rig {
	tb.Helper()
	r := &rig{TB: tb, source: &source{weather: w, zone: "UTC", info: forecast.Info{
		Name: "test", Attribution: "Made up", Horizon: 168 * time.Hour, Zones: true,
		Metrics: rule.MetricsOf(rule.WindGust, rule.CloudCover, rule.Temperature, rule.Precip),
	}}}
	r.cfg = wake.Config{Store: memory.New(), Notifier: wake.NotifierFunc(r.notify), Hooks: wake.Hooks{CheckedContext: r.checked}}
	fetching := forecast.Config{Sources: []forecast.Source{r.source}}
	for _, tweak := range tweaks {
		tweak(r, &fetching)
	}
	r.world = waketest.New(tb, waketest.Config{Start: origin, Engine: r.cfg, Forecast: fetching})
	r.Engine, r.clock = r.world.Engine, r.world.Clock
	return r
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) checked(_ context.Context, report wake.CheckReport) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if report.Looked {
		r.checks = append(r.checks, since(r.clock.Now()))
	}
}

func (r *rig) notify(_ context.Context, msg webhook.Message) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	event, err := msg.Event()
	if err == nil && r.refuse != nil {
		err = r.refuse(event)
	}
	if err == nil {
		r.events = append(r.events, event)
	}
	return err
}

// lift completes a spec as a wait for three calm hours.
func lift(spec wake.Spec) wake.Spec {
	if spec.Rules == nil {
		spec.Rules = []string{"wind_gust_kmh < 30"}
	}
	if spec.ForHours == 0 {
		spec.ForHours = 3
	}
	if spec.Site == (forecast.Site{}) {
		spec.Site = site
	}
	return spec
}

func (r *rig) register(spec wake.Spec) string {
	r.Helper()
	w, err := r.Register(r.Context(), lift(spec))
	r.ok(err)
	return w.ID
}

func (r *rig) get(id string) wake.Wake {
	r.Helper()
	w, err := r.Get(r.Context(), id)
	r.ok(err)
	return w
}

// runTo ticks whenever something is due, up to and at the given hour.
func (r *rig) runTo(h float64) {
	r.Helper()
	r.world.Advance(hour(h).Sub(r.clock.Now()))
}

// story tells the events that were delivered, such as "1 met at 18 for 19".
func (r *rig) story() string {
	var lines []string
	for _, e := range r.events {
		line := fmt.Sprintf("%d %s at %s", e.Sequence, strings.TrimPrefix(string(e.Type), "wake."), since(e.Timestamp))
		if e.Window != nil {
			line += " for " + since(e.Window.Start)
		} else {
			line += ": " + string(e.Reason)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(tb testing.TB, what, got string, wants ...string) {
	tb.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			tb.Errorf("%s is %q, which lacks %q", what, got, want)
		}
	}
}
