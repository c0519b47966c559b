package forecast_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/klauspost/compress/s2"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
)

var (
	noon  = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	site  = forecast.Site{Lat: 35.7796, Lng: -78.6382}
	gusts = rule.MetricsOf(rule.WindGust)
)

// source gives the hours and metrics that are asked for, and lets a test meddle.
type source struct {
	info   forecast.Info
	meddle func(context.Context, *forecast.Upstream, *forecast.Forecast) error

	fetches atomic.Int32
	last    atomic.Pointer[forecast.Request]
}

func newSource(name string) *source {
	return &source{info: forecast.Info{Name: name, Metrics: rule.AllMetrics}}
}

func (s *source) Info() forecast.Info { return s.info }

func (s *source) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	s.fetches.Add(1)
	s.last.Store(&req)
	f := &forecast.Forecast{IssuedAt: up.Now()}
	for t := req.From; t.Before(req.Until); t = t.Add(time.Hour) {
		h := rule.Hour{Start: t}
		for m := range req.Metrics.All() {
			h.Set(m, 7)
		}
		f.Hours = append(f.Hours, h)
	}
	if s.meddle != nil {
		return f, s.meddle(ctx, up, f)
	}
	return f, up.Spend(ctx)
}

type rig struct {
	*testing.T
	cfg   forecast.Config
	clock *clockwork.FakeClock
}

func newRig(t *testing.T, sources ...forecast.Source) *rig {
	clock := clockwork.NewFakeClockAt(noon)
	return &rig{t, forecast.Config{Sources: sources, Store: memory.New(), Clock: clock, RetryWait: -1}, clock}
}

// client stands for one process.
func (r *rig) client() *forecast.Client {
	r.Helper()
	c, err := forecast.New(r.cfg)
	if err != nil {
		r.Fatal(err)
	}
	return c
}

func (r *rig) query(metrics rule.Metrics, hours int) forecast.Query {
	scope := forecast.Scope{Metrics: metrics, From: r.clock.Now().Truncate(time.Hour), Until: noon.Add(time.Duration(hours) * time.Hour)}
	return forecast.Query{Sources: r.cfg.Sources, Site: site, Scope: scope}
}

func (r *rig) expect(c *forecast.Client, q forecast.Query, wantCalls int) *forecast.Forecast {
	r.Helper()
	f, calls, err := c.Forecast(r.Context(), q)
	if err != nil || calls != wantCalls {
		r.Fatalf("at %v: %d calls and error %v, want %d calls", r.clock.Since(noon), calls, err, wantCalls)
	}
	return f
}

func (r *rig) expectFailure(c *forecast.Client, q forecast.Query, wantCalls int, kind forecast.Kind, words string) forecast.Error {
	r.Helper()
	_, calls, err := c.Forecast(r.Context(), q)
	failure, ok := errors.AsType[*forecast.Error](err)
	if !ok || calls != wantCalls || failure.Kind != kind || !strings.Contains(err.Error(), words) {
		r.Fatalf("%d calls and error %#v, want %d calls and a %v error about %q", calls, err, wantCalls, kind, words)
	}
	return *failure
}

func TestProcessesShareAForecastFor20Minutes(t *testing.T) {
	r := newRig(t, newSource("a"))
	r.expect(r.client(), r.query(gusts, 24), 1)

	r.clock.Advance(20*time.Minute - time.Second)
	nearby := r.query(gusts, 12)
	nearby.Site.Lat += 0.0002
	f := r.expect(r.client(), nearby, 0)
	if v, _ := f.Hours[23].Value(rule.WindGust); v != 7 || f.Source != "a" || !f.FetchedAt.Equal(noon) {
		t.Errorf("the shared forecast came back as %+v", f)
	}

	r.clock.Advance(time.Second)
	r.expect(r.client(), nearby, 1)
}

func TestAStoredForecastThatCannotBeReadIsFetchedAgain(t *testing.T) {
	inside := func(damage func([]byte) []byte) func([]byte) []byte {
		return func(stored []byte) []byte {
			data, _ := s2.Decode(nil, stored)
			return s2.Encode(nil, damage(data))
		}
	}
	for name, damage := range map[string]func([]byte) []byte{
		"cut short":         func(b []byte) []byte { return b[:len(b)/2] },
		"a damaged header":  inside(func(b []byte) []byte { return b[1:] }),
		"its last hour cut": inside(func(b []byte) []byte { return b[:len(b)-1] }),
	} {
		t.Run(name, func(t *testing.T) {
			r, ctx, key := newRig(t, newSource("a")), t.Context(), "forecast/3/a/"+site.Cell().String()
			r.expect(r.client(), r.query(gusts, 24), 1)
			stored, _ := r.cfg.Store.Load(ctx, key, noon)
			if swapped, err := r.cfg.Store.Swap(ctx, key, stored, damage(stored), noon, noon.Add(time.Hour)); !swapped {
				t.Fatal("the forecast could not be damaged:", err)
			}
			r.expect(r.client(), r.query(gusts, 24), 1)
			r.expect(r.client(), r.query(gusts, 24), 0)
		})
	}
}

func TestAMissFetchesTheUnion(t *testing.T) {
	s, rain := newSource("a"), rule.MetricsOf(rule.Precip)
	r := newRig(t, s)
	c := r.client()
	r.expect(c, r.query(gusts, 48), 1)
	r.expect(c, r.query(rain, 6), 1)
	r.expect(c, r.query(gusts|rain, 48), 0)
	r.expect(c, r.query(gusts, 49), 1)

	r.clock.Advance(time.Hour)
	r.expect(c, r.query(rain, 6), 1)
	if got, want := s.last.Load().Scope, r.query(rain, 6).Scope; got != want {
		t.Errorf("once the old forecast was stale it asked for %+v, want only %+v", got, want)
	}
}

func TestAPagedSourceIsAskedForLess(t *testing.T) {
	for paged, want := range map[bool]int{true: 9, false: 48} {
		s := newSource("a")
		s.info.Paged = paged
		r := newRig(t, s)
		q := r.query(gusts, 48)
		q.PagedUntil = noon.Add(9 * time.Hour)
		if got := len(r.expect(r.client(), q, 1).Hours); got != want {
			t.Errorf("paged %v: %d hours, want %d", paged, got, want)
		}
	}
}

func TestConcurrentCallersMakeOneFetch(t *testing.T) {
	s := newSource("a")
	r := newRig(t, s)
	r.cfg.Clock = nil // those who wait for another process need time to pass
	q := r.query(gusts, 0)
	q.From, q.Until = time.Now().Truncate(time.Hour), time.Now().Add(5*time.Hour)
	clients := []*forecast.Client{r.client(), r.client(), r.client()}
	var callers sync.WaitGroup
	for i := range 30 {
		callers.Go(func() {
			if _, _, err := clients[i%3].Forecast(t.Context(), q); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if got := s.fetches.Load(); got != 1 {
		t.Errorf("%d fetches", got)
	}
}

func TestExpiresIsHeeded(t *testing.T) {
	s := newSource("a")
	s.meddle = func(ctx context.Context, up *forecast.Upstream, f *forecast.Forecast) error {
		f.Expires, f.Tag = up.Now().Add(40*time.Minute), "v1"
		return up.Spend(ctx)
	}
	r := newRig(t, s)
	r.expect(r.client(), r.query(gusts, 24), 1)
	r.clock.Advance(39 * time.Minute)
	r.expect(r.client(), r.query(gusts, 24), 0)
	r.clock.Advance(time.Minute)
	r.expect(r.client(), r.query(gusts, 24), 1)
	if previous := s.last.Load().Previous; previous == nil || previous.Tag != "v1" {
		t.Errorf("the source was given %+v to revalidate", previous)
	}
}

func TestKept(t *testing.T) {
	free, limited := newSource("free"), newSource("limited")
	limited.info.Keep = time.Hour
	r := newRig(t, free, limited)
	for range 2 {
		for _, s := range r.cfg.Sources {
			q := r.query(gusts, 24)
			q.Sources = []forecast.Source{s}
			r.expect(r.client(), q, 1)
		}
		r.clock.Advance(3 * time.Hour)
	}
	if f, err := r.client().Kept(t.Context(), "free", site); err != nil || len(f.Hours) != 24 || !f.Hours[0].Start.Equal(noon) {
		t.Errorf("the hours that have passed were not kept: %+v, %v", f, err)
	}
	r.clock.Advance(-2 * time.Hour)
	if f, err := r.client().Kept(t.Context(), "limited", site); f != nil || err != nil {
		t.Errorf("kept beyond the source's terms: %+v, %v", f, err)
	}
}

func TestAnOlderIssuanceDoesNotReplaceANewer(t *testing.T) {
	s := newSource("a")
	r := newRig(t, s)
	c := r.client()
	r.expect(c, r.query(gusts, 24), 1)
	s.meddle = func(ctx context.Context, up *forecast.Upstream, f *forecast.Forecast) error {
		f.IssuedAt = noon.Add(-time.Hour)
		return up.Spend(ctx)
	}
	r.clock.Advance(time.Hour)
	if f := r.expect(c, r.query(gusts, 24), 1); !f.IssuedAt.Equal(noon) || !f.FetchedAt.Equal(noon) {
		t.Errorf("issued %v and fetched %v, want the forecast from noon", f.IssuedAt, f.FetchedAt)
	}
	r.expect(c, r.query(gusts, 24), 0)
}

func TestUnusableReplies(t *testing.T) {
	for words, spoil := range map[string]func(*forecast.Forecast){
		"issued 48 hours ago": func(f *forecast.Forecast) { f.IssuedAt = noon.Add(-48 * time.Hour) },
		"ended 5 hours ago":   func(f *forecast.Forecast) { f.Hours = []rule.Hour{{Start: noon.Add(-6 * time.Hour)}} },
		"no forecast hours":   func(f *forecast.Forecast) { f.Hours = nil },
		"panicked: oops":      func(*forecast.Forecast) { panic("oops") },
	} {
		s := newSource("a")
		s.meddle = func(_ context.Context, _ *forecast.Upstream, f *forecast.Forecast) error {
			spoil(f)
			return nil
		}
		r := newRig(t, s)
		r.expectFailure(r.client(), r.query(gusts, 24), 0, forecast.Transient, words)
	}
}

func TestTheNextSourceIsTried(t *testing.T) {
	down, lacking, good := newSource("down"), newSource("lacking"), newSource("good")
	down.meddle = func(context.Context, *forecast.Upstream, *forecast.Forecast) error {
		return forecast.Errorf(forecast.Permanent, "no")
	}
	lacking.info.Metrics = rule.MetricsOf(rule.Precip)
	r := newRig(t, down, lacking, good)
	c, q := r.client(), r.query(gusts, 24)
	q.Suits = func(held rule.Metrics) bool { return held.Has(rule.WindGust) }
	if f := r.expect(c, q, 2); f.Source != "good" {
		t.Errorf("used %s", f.Source)
	}
	q.Sources = q.Sources[:2]
	if f := r.expect(c, q, 0); f.Source != "lacking" {
		t.Errorf("with nothing better, used %s", f.Source)
	}
	if got := down.fetches.Load(); got != 1 {
		t.Errorf("the source that had just failed was asked %d times", got)
	}
}

func TestCandidates(t *testing.T) {
	keyless, southern := newSource("keyless"), newSource("southern")
	keyless.info.Unavailable = "needs a key"
	southern.info.Covers = func(s forecast.Site) bool { return s.Lat < 0 }
	c := newRig(t, keyless, southern, newSource("synthetic"), newSource("a"), newSource("b")).client()
	for name, want := range map[string]string{
		"auto": "a b", "synthetic": "synthetic", "keyless": "keyless: needs a key", "southern": "southern: does not cover 35.7796,-78.6382",
		"c": `there is no source named "c"; there are keyless, southern, synthetic, a, b`,
	} {
		var got []string
		sources, err := c.Candidates(name, site)
		for _, s := range sources {
			got = append(got, s.Info().Name)
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestPreviewsHaveTheirOwnBudget(t *testing.T) {
	r := newRig(t, newSource("a"))
	r.cfg.MaxCallsPerDay = 1
	c := r.client()
	r.expect(c, r.query(gusts, 1), 1)
	q := r.query(gusts, 2)
	if failure := r.expectFailure(c, q, 0, forecast.OverBudget, "spent"); !failure.RetryAt.Equal(noon.Add(12 * time.Hour)) {
		t.Errorf("may retry at %v", failure.RetryAt)
	}
	q.Preview = true
	r.expect(c, q, 1)
}

// served returns a source that gets its URL from a handler.
func served(t *testing.T, handler http.HandlerFunc) *source {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	s := newSource("a")
	s.meddle = func(ctx context.Context, up *forecast.Upstream, _ *forecast.Forecast) error {
		reply, err := up.Get(ctx, server.URL+"/first?key=sesame", nil)
		if err == nil && reply.Status != http.StatusOK {
			return reply.Failure("refused")
		}
		return err
	}
	return s
}

func TestEachRequestIsCharged(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	redirect := func(to string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, http.StatusMovedPermanently) }
	}
	for _, tc := range []struct {
		words   string
		handler http.HandlerFunc
		calls   int
		kind    forecast.Kind
	}{
		{"HTTP 500", status(500), 2, forecast.Transient},
		{"HTTP 404", status(404), 1, forecast.Permanent},
		{"HTTP 429", status(429), 1, forecast.Transient},
		{"the request failed", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, 2, forecast.Transient},
		{"larger than 8 MiB", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 9<<20)) }, 1, forecast.Transient},
		{"more than 3 times", redirect("/again"), 4, forecast.Transient},
		{"another host", redirect("http://127.0.0.1:1/"), 1, forecast.Permanent},
	} {
		var requests atomic.Int32
		r := newRig(t, served(t, func(w http.ResponseWriter, req *http.Request) {
			requests.Add(1)
			tc.handler(w, req)
		}))
		failure := r.expectFailure(r.client(), r.query(gusts, 24), tc.calls, tc.kind, tc.words)
		if int(requests.Load()) != tc.calls || strings.Contains(failure.Error(), "sesame") {
			t.Errorf("%s: %d requests, and the error %q", tc.words, requests.Load(), failure.Error())
		}
	}
}

func TestRetryAfterHoldsEveryProcess(t *testing.T) {
	r := newRig(t, served(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	q := r.query(gusts, 24)
	r.expectFailure(r.client(), q, 1, forecast.Transient, "HTTP 429")
	q.Site.Lat++
	r.clock.Advance(599 * time.Second)
	r.expectFailure(r.client(), q, 0, forecast.Transient, "no requests until 2027-03-01T12:10:00Z")
	r.clock.Advance(time.Second)
	r.expectFailure(r.client(), q, 1, forecast.Transient, "HTTP 429")
}

func TestARequestTimesOutAfter10Seconds(t *testing.T) {
	var r *rig
	r = newRig(t, served(t, func(_ http.ResponseWriter, req *http.Request) {
		r.clock.Advance(10 * time.Second)
		<-req.Context().Done()
	}))
	r.expectFailure(r.client(), r.query(gusts, 24), 1, forecast.Transient, "within 10s")
}
