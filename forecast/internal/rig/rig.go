// Package rig runs a source in tests: through the real client, on a fake clock,
// against a stand-in for its service on loopback.
package rig

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
)

// Config describes a [Rig].
type Config[S forecast.Source] struct {
	New     func(baseURL string) (S, error)
	Service http.Handler
	Now     time.Time
	Budget  int // for lookups; the default is the client's
}

// Rig is a source with all that it needs around it.
type Rig[S forecast.Source] struct {
	Source S
	Client *forecast.Client
	Clock  *clockwork.FakeClock

	tb       testing.TB
	host     string
	mu       sync.Mutex
	requests []*http.Request
}

// New returns a rig that lasts as long as the test.
func New[S forecast.Source](tb testing.TB, cfg Config[S]) *Rig[S] {
	tb.Helper()
	server := httptest.NewServer(cfg.Service)
	tb.Cleanup(server.Close)
	source, err := cfg.New(server.URL)
	if err != nil {
		tb.Fatal(err)
	}
	r := &Rig[S]{Source: source, Clock: clockwork.NewFakeClockAt(cfg.Now), tb: tb, host: server.Listener.Addr().String()}
	r.Client, err = forecast.New(forecast.Config{
		Sources: []forecast.Source{source}, Store: memory.New(), Clock: r.Clock,
		Limits:    map[string]forecast.Limits{source.Info().Name: {PerSecond: -1}}, // nothing would move the clock during a wait
		RetryWait: -1, MaxLookupsPerDay: cfg.Budget, HTTPClient: &http.Client{Transport: r},
	})
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

// RoundTrip notes each request. One for another host fails the test, unsent.
func (r *Rig[S]) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Host != r.host {
		r.tb.Errorf("a request was made to %s, which is not the base URL", req.URL.Host)
		return nil, fmt.Errorf("%s is out of bounds", req.URL.Host)
	}
	r.mu.Lock()
	r.requests = append(r.requests, req)
	r.mu.Unlock()
	return (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
}

// Requests returns those made since it was last called.
func (r *Rig[S]) Requests() []*http.Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	made := r.requests
	r.requests = nil
	return made
}

// Paths is like [Rig.Requests], and gives only the path of each.
func (r *Rig[S]) Paths() []string {
	var paths []string
	for _, req := range r.Requests() {
		paths = append(paths, req.URL.Path)
	}
	return paths
}

// Params is like [Rig.Requests], and gives only one query parameter of each.
func (r *Rig[S]) Params(name string) []string {
	var values []string
	for _, req := range r.Requests() {
		values = append(values, req.URL.Query().Get(name))
	}
	return values
}

// Next asks for the coming hours at a site.
func (r *Rig[S]) Next(site forecast.Site, hours int, metrics ...rule.Metric) forecast.Request {
	from := r.Clock.Now().Truncate(time.Hour)
	return forecast.Request{Site: site, Scope: forecast.Scope{
		Metrics: rule.MetricsOf(metrics...), From: from, Until: from.Add(time.Duration(hours) * time.Hour),
	}}
}

// Fetch gets a forecast through the client.
func (r *Rig[S]) Fetch(req forecast.Request) (*forecast.Forecast, error) {
	return r.Client.Fetch(r.tb.Context(), r.Source, req)
}

// Ask makes a lookup through the client.
func Ask[T any, S forecast.Source](r *Rig[S], ask func(*forecast.Upstream) (T, error)) (answer T, err error) {
	err = r.Client.Lookup(r.tb.Context(), r.Source, func(up *forecast.Upstream) (err error) {
		answer, err = ask(up)
		return err
	})
	return answer, err
}

// At makes a lookup about a site, given as a method of the source.
func At[T any, S forecast.Source](
	r *Rig[S], site forecast.Site, ask func(context.Context, *forecast.Upstream, forecast.Site) (T, error),
) (T, error) {
	return Ask(r, func(up *forecast.Upstream) (T, error) { return ask(r.tb.Context(), up, site) })
}

// Reply returns a handler with one answer.
func Reply[B string | []byte](status int, body B) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

// OK returns a handler that answers 200 with body.
func OK[B string | []byte](body B) http.HandlerFunc { return Reply(http.StatusOK, body) }

// Routes answers by the patterns of [http.ServeMux]. It may be changed between requests.
type Routes map[string]http.Handler

func (routes Routes) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	mux := http.NewServeMux()
	for pattern, h := range routes {
		mux.Handle(pattern, h)
	}
	mux.ServeHTTP(w, req)
}

// Query returns a handler that answers 200 with what body makes of the query.
func Query(body func(url.Values) string) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) { OK(body(req.URL.Query()))(w, req) }
}

// Observing returns a client with one observer, which asks a stand-in on loopback.
func Observing(
	tb testing.TB, newObserver func(baseURL, key string) (forecast.Observer, error), service http.Handler, now time.Time,
) *forecast.Client {
	tb.Helper()
	server := httptest.NewServer(service)
	tb.Cleanup(server.Close)
	observer, err := newObserver(server.URL, "")
	OrFatal(tb, err)
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{&synthetic.Source{}}, Observers: []forecast.Observer{observer},
		Store: memory.New(), Clock: clockwork.NewFakeClockAt(now), RetryWait: -1,
	})
	OrFatal(tb, err)
	return client
}

// Measured returns a station's hours over the two days before now, as lines of JSON.
func Measured(tb testing.TB, client *forecast.Client, station string, now time.Time) (lines []string) {
	tb.Helper()
	m, err := client.Measurements(tb.Context(), client.Observers()[0], station, now.Add(-48*time.Hour), now)
	OrFatal(tb, err)
	for _, o := range m.Hours {
		line, err := o.MarshalJSON()
		OrFatal(tb, err)
		lines = append(lines, string(line))
	}
	return lines
}

// Live checks a forecast from the real service, if tests may call it.
func Live(tb testing.TB, source forecast.Source, site forecast.Site) {
	tb.Helper()
	testenv.Live(tb)
	info := source.Info()
	if info.Unavailable != "" {
		tb.Skip("skipped: " + info.Unavailable)
	}
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{source}, Store: memory.New(), Contact: os.Getenv("WEATHERWAKE_CONTACT"),
	})
	OrFatal(tb, err)
	now := time.Now()
	f, err := client.Fetch(tb.Context(), source, forecast.Request{Site: site, Scope: forecast.Scope{
		Metrics: info.Metrics, From: now, Until: now.Add(48 * time.Hour),
	}})
	if err != nil && strings.Contains(err.Error(), "SERVICE_DISABLED") {
		tb.Skip("skipped: the key's project has not enabled the service")
	}
	OrFatal(tb, err)
	CheckForecast(tb, info, f, now)
}

// EachRecorded runs a subtest for each recorded file that matches pattern, such as
// "nws/gridpoint-*.json". There must be one.
func EachRecorded(t *testing.T, pattern string, test func(t *testing.T, body []byte)) {
	t.Helper()
	paths, err := filepath.Glob(testenv.RecordedPath(t, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recording matches %s", pattern)
	}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		OrFatal(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, body) })
	}
}
