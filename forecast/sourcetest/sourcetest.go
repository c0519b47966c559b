// Package sourcetest checks that a [forecast.Source] keeps its contract. Every
// source that ships passes it, and any other should. [RunObserver] does the same
// for a [forecast.Observer].
//
// The caller supplies a stand-in for the service on a good day. The suite makes
// that stand-in fail in every way that real ones do, at each request in turn.
// It tries the hourly forecast and each ability from package lookup that the
// source has. It checks that no hour contradicts itself and, given
// [Config.Forecasting], that bad weather stays in its own hour. Whether the other
// values are the right ones is for the source's own tests.
package sourcetest

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
)

// key has characters that change when they are put in a URL.
const key = "not/a+real-key"

func showsKey(text string) bool {
	return strings.Contains(text, key) || strings.Contains(text, url.QueryEscape(key))
}

// Config describes the source under test.
type Config struct {
	// New returns a source that sends every request to baseURL. A source that can
	// take a key must use the one given. Required.
	New func(baseURL, key string) (forecast.Source, error)

	// Service answers as the real service would at Now, for Site, with at least two
	// days of forecast. A lookup of places asks it for "Springfield", and one of
	// history for the day before Now. It must be safe for concurrent use, and is
	// nil for a source that makes no requests.
	Service http.Handler

	// Forecasting, if set, returns a service that answers as the real one would if
	// the forecast that it issued were these hours. They have a temperature, a dew
	// point, an amount, a cloud cover, a chance of thunder and a condition of CLEAR,
	// RAIN or THUNDERSTORM. It should keep to the service's own conventions, such as
	// stamping an amount at the end of its hour, or stating a low for six hours.
	Forecasting func(issued time.Time, hours []rule.Hour) http.Handler

	Now  time.Time     // required
	Site forecast.Site // one that the source covers
}

type sourceRig = rig.Rig[forecast.Source]

func (cfg Config) rig(t *testing.T, service http.Handler, budget int) *sourceRig {
	t.Helper()
	return rig.New(t, rig.Config[forecast.Source]{
		New:     func(baseURL string) (forecast.Source, error) { return cfg.New(baseURL, key) },
		Service: service, Now: cfg.Now, Budget: budget,
	})
}

// Run runs the suite, as subtests of t. It uses loopback and a fake clock.
func Run(t *testing.T, cfg Config) {
	t.Helper()
	if cfg.New == nil || cfg.Now.IsZero() {
		t.Fatal("sourcetest: Config.New and Config.Now are required")
	}
	t.Run("info", cfg.testInfo)
	t.Run("hours", cfg.testHours)
	t.Run("past hours", cfg.testPast)
	if cfg.Forecasting != nil {
		t.Run("weather", cfg.testWeather)
	}
	t.Run("old reply", cfg.testOldReply)
	t.Run("concurrent", cfg.testConcurrent)
	for _, a := range cfg.abilities(cfg.rig(t, cfg.Service, 0).Source) {
		cfg.testAbility(t, a)
	}
}

func (cfg Config) testAbility(t *testing.T, a ability) {
	t.Run(a.name, func(t *testing.T) {
		requests := cfg.testSuccess(t, a)
		t.Run("already cancelled", func(t *testing.T) { cfg.testAlreadyCancelled(t, a) })
		for good := range requests {
			cfg.testFaults(t, a, good)
		}
	})
}

func (cfg Config) testInfo(t *testing.T) {
	r := cfg.rig(t, cfg.Service, 0)
	info := r.Source.Info()
	for want, ok := range map[string]bool{
		"a Name in lower case, with no spaces": info.Name != "" && info.Name == strings.ToLower(strings.ReplaceAll(info.Name, " ", "")),
		"an Attribution and Terms":             info.Attribution != "" && info.Terms != "",
		"Metrics and a Horizon":                info.Metrics != 0 && info.Horizon > 0,
		"to cover the site":                    info.Covers == nil || info.Covers(cfg.Site),
		"to be available, given a key":         info.Unavailable == "",
		"to make no request":                   len(r.Requests()) == 0,
	} {
		if !ok {
			t.Errorf("Info needs %s", want)
		}
	}
	for m := range info.Metrics.All() {
		if m.Info().Computed {
			t.Errorf("Info declares %s, which is computed and not supplied", m)
		}
	}
}

func (cfg Config) request(r *sourceRig) forecast.Request {
	req := r.Next(cfg.Site, 48)
	req.Metrics = r.Source.Info().Metrics
	return req
}

func (cfg Config) testHours(t *testing.T) {
	r := cfg.rig(t, cfg.Service, 0)
	f, err := r.Fetch(cfg.request(r))
	rig.OrFatal(t, err)
	rig.CheckForecast(t, r.Source.Info(), f, cfg.Now)
}

// testOldReply serves the same reply three days on, as a stuck cache would.
func (cfg Config) testOldReply(t *testing.T) {
	r := cfg.rig(t, cfg.Service, 0)
	r.Clock.Advance(3 * 24 * time.Hour)
	req := cfg.request(r)
	req.Until = req.From.Add(7 * 24 * time.Hour)
	_, err := r.Fetch(req)
	_ = rig.Fails(t, err, forecast.Transient, "stale")
}

func (cfg Config) testConcurrent(t *testing.T) {
	r := cfg.rig(t, cfg.Service, 0)
	var wg sync.WaitGroup
	for _, a := range cfg.abilities(r.Source) {
		for range 4 {
			wg.Go(func() {
				if err := a.try(t.Context(), r); err != nil {
					t.Errorf("%s: %v", a.name, err)
				}
			})
		}
	}
	wg.Wait()
}

// testSuccess returns how many requests the ability makes on a good day.
func (cfg Config) testSuccess(t *testing.T, a ability) int {
	var served atomic.Int64
	r := cfg.rig(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		served.Add(1)
		if showsKey(req.URL.String()) {
			t.Errorf("the key is in the URL for %s, where logs will keep it", req.URL.Path)
		}
		cfg.Service.ServeHTTP(w, req)
	}), 0)
	rig.OrFatal(t, a.try(t.Context(), r))
	if got, want := charged(t, r), int(served.Load()); got == 0 || cfg.Service != nil && got != want {
		t.Errorf("%d requests were served and %d charged", want, got)
	}
	return int(served.Load())
}

func (cfg Config) testAlreadyCancelled(t *testing.T, a ability) {
	r := cfg.rig(t, cfg.Service, 0)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := r.Client.Lookup(ctx, r.Source, func(up *forecast.Upstream) error {
		cancel()
		return a.ask(ctx, r, up)
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v, want context.Canceled", err)
	}
}

func charged(t *testing.T, r *sourceRig) int {
	t.Helper()
	_, lookups, err := r.Client.Usage(t.Context())
	rig.OrFatal(t, err)
	return lookups.Used
}

// ability is one thing that a source can be asked.
type ability struct {
	name string
	ask  func(context.Context, *sourceRig, *forecast.Upstream) error
}

func (a ability) try(ctx context.Context, r *sourceRig) error {
	return r.Client.Lookup(ctx, r.Source, func(up *forecast.Upstream) error { return a.ask(ctx, r, up) })
}

// errEmpty stands for a success that holds nothing.
var errEmpty = errors.New("the answer is empty")

func unlessEmpty(err error, empty func() bool) error {
	if err == nil && empty() {
		return errEmpty
	}
	return err
}

func (cfg Config) abilities(s forecast.Source) []ability {
	all := []ability{{"forecast", func(ctx context.Context, r *sourceRig, up *forecast.Upstream) error {
		req := cfg.request(r)
		req.From = req.From.Add(-3 * time.Hour)
		f, err := r.Source.Fetch(ctx, up, req)
		return unlessEmpty(err, func() bool { return len(f.Hours) == 0 })
	}}}
	all = with(all, s, "places", func(ctx context.Context, s lookup.PlaceSource, up *forecast.Upstream) error {
		found, err := s.Places(ctx, up, "Springfield", "")
		return unlessEmpty(err, func() bool { return len(found.Places) == 0 })
	})
	all = with(all, s, "current", func(ctx context.Context, s lookup.CurrentSource, up *forecast.Upstream) error {
		c, err := s.Current(ctx, up, cfg.Site)
		return unlessEmpty(err, func() bool { return c.Time.IsZero() || c.Values.Metrics() == 0 })
	})
	all = with(all, s, "daily", func(ctx context.Context, s lookup.DailySource, up *forecast.Upstream) error {
		d, err := s.Daily(ctx, up, cfg.Site, 2)
		return unlessEmpty(err, func() bool { return len(d.Days) == 0 })
	})
	all = with(all, s, "alerts", func(ctx context.Context, s lookup.AlertSource, up *forecast.Upstream) error {
		a, err := s.Alerts(ctx, up, cfg.Site)
		return unlessEmpty(err, func() bool { return a == nil })
	})
	all = with(all, s, "history", func(ctx context.Context, s lookup.HistorySource, up *forecast.Upstream) error {
		until := cfg.Now.Truncate(time.Hour)
		h, err := s.History(ctx, up, cfg.Site, until.Add(-24*time.Hour), until)
		return unlessEmpty(err, func() bool { return len(h.Hours) == 0 })
	})
	return with(all, s, "air quality", func(ctx context.Context, s lookup.AirQualitySource, up *forecast.Upstream) error {
		a, err := s.AirQuality(ctx, up, cfg.Site)
		return unlessEmpty(err, func() bool { return a.Time.IsZero() })
	})
}

// with adds an ability if the source implements its interface, I.
func with[I any](all []ability, s forecast.Source, name string, ask func(context.Context, I, *forecast.Upstream) error) []ability {
	if _, ok := s.(I); !ok {
		return all
	}
	return append(all, ability{name, func(ctx context.Context, r *sourceRig, up *forecast.Upstream) error {
		return ask(ctx, r.Source.(I), up)
	}})
}
