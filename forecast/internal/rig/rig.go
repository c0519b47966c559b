// Package rig runs a source in tests: through the real client, on a fake clock,
// against a stand-in for its service on loopback.
package rig

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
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
		Sources: []forecast.Source{Unpaced(source)}, Store: memory.New(), Clock: r.Clock,
		RetryWait: -1, MaxLookupsPerDay: cfg.Budget, HTTPClient: &http.Client{Transport: r},
	})
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

// Unpaced lifts a source's rate, as nothing would move a fake clock while it waited.
func Unpaced(s forecast.Source) forecast.Source { return unpaced{s} }

type unpaced struct{ forecast.Source }

func (u unpaced) Info() forecast.Info {
	info := u.Source.Info()
	info.Rate = 0
	return info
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
