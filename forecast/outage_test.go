package forecast_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
)

func (r *rig) queryAt(n int) forecast.Query {
	q := r.query(gusts, 200)
	q.Site.Lat += float64(n)
	return q
}

// failingAt returns a source that fails for the sites that down names.
func failingAt(down func(n int) bool) *source {
	s := newSource("a")
	s.meddle = func(ctx context.Context, up *forecast.Upstream, _ *forecast.Forecast) error {
		if err := up.Spend(ctx); err != nil || !down(int(s.last.Load().Site.Lat-site.Lat+0.5)) {
			return err
		}
		return &forecast.Error{Status: http.StatusServiceUnavailable}
	}
	return s
}

func TestADownSourceIsProbedOnceForAllSitesAndProcesses(t *testing.T) {
	down := true
	r := newRig(t, failingAt(func(int) bool { return down }))
	for n := range 3 {
		r.expectFailure(r.client(), r.queryAt(n), 1, forecast.Transient, "HTTP 503")
	}
	for _, gap := range []time.Duration{time.Minute, 4 * time.Minute, 8 * time.Minute, 9 * time.Minute, 9 * time.Minute} {
		held := r.expectFailure(r.client(), r.queryAt(9), 0, forecast.Transient, "HTTP 503: failing since 2027-03-01T12:00:00Z")
		if wait := held.RetryAt.Sub(r.clock.Now()); !held.Outage || wait != gap {
			t.Fatalf("told to wait %v (outage: %t), want %v", wait, held.Outage, gap)
		}
		r.clock.Advance(gap + 25*time.Second)
		r.expectFailure(r.client(), r.queryAt(0), 1, forecast.Transient, "HTTP 503")
	}
	down = false
	r.clock.Advance(9 * time.Minute)
	for n := range 10 {
		r.expect(r.client(), r.queryAt(9-n), 1)
	}
}

func TestSitesWithFaultsOfTheirOwnShutOutNoOther(t *testing.T) {
	r := newRig(t, failingAt(func(n int) bool { return n < 3 }))
	for n := range 3 {
		r.expectFailure(r.client(), r.queryAt(n), 1, forecast.Transient, "HTTP 503")
	}
	r.clock.Advance(time.Minute)
	r.expectFailure(r.client(), r.queryAt(0), 0, forecast.Transient, "failing since") // the others get the probe first
	r.expect(r.client(), r.queryAt(5), 1)
	for n := range 3 {
		if r.expectFailure(r.client(), r.queryAt(n), 1, forecast.Transient, "HTTP 503").Outage {
			t.Errorf("the failure of site %d was taken for an outage", n)
		}
	}
	r.expect(r.client(), r.queryAt(6), 1)
}

// slow takes a second over each request, for one site or for many.
type slow struct {
	*source
	refuseBatches bool
	requests      atomic.Int32
}

func (s *slow) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	s.requests.Add(1)
	time.Sleep(time.Second)
	f, err := s.source.Fetch(ctx, up, req)
	f.Tag = req.Site.String()
	return f, err
}

func (*slow) Together(_, _ forecast.Request) bool { return true }

func (s *slow) FetchBatch(ctx context.Context, up *forecast.Upstream, reqs []forecast.Request) ([]*forecast.Forecast, error) {
	first, err := s.Fetch(ctx, up, reqs[0])
	if err != nil || s.refuseBatches {
		return nil, errors.Join(err, errors.New("one site at a time"))
	}
	var all []*forecast.Forecast
	for _, req := range reqs {
		all = append(all, &forecast.Forecast{Hours: first.Hours, Tag: req.Site.String()})
	}
	return all, nil
}

func bubbleRig(t *testing.T, s forecast.Source) *rig {
	time.Sleep(time.Until(noon))
	r := newRig(t, s)
	r.cfg.Clock = clockwork.NewRealClock()
	return r
}

func TestQueuedChecksAreFetchedTogether(t *testing.T) {
	for _, tc := range []struct {
		name            string
		refuse          bool
		requests, units int
	}{
		{"each site costs a unit", false, 1 + 4, 41},
		{"a refused batch is fetched site by site, and stops batching", true, 41 + 1, 41 + 10},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &slow{source: newSource("a"), refuseBatches: tc.refuse}
				r := bubbleRig(t, s)
				r.cfg.Limits = map[string]forecast.Limits{"a": {AtOnce: 1, SitesPerRequest: 10}}
				c := r.client()
				var checks sync.WaitGroup
				for n := range 41 {
					checks.Go(func() {
						q := r.queryAt(n)
						if f, _, err := c.Forecast(t.Context(), q); err != nil || f.Tag != f.Site.String() || f.Site.Cell() != q.Site.Cell() {
							t.Errorf("site %d got %+v, %v", n, f, err)
						}
					})
				}
				checks.Wait()
				if used, _, _ := c.Usage(t.Context()); int(s.requests.Load()) != tc.requests || used.Used != tc.units {
					t.Errorf("%d requests and %d units, want %d and %d", s.requests.Load(), used.Used, tc.requests, tc.units)
				}
			})
		})
	}
}

func TestPreviewsDelayNoCheck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := bubbleRig(t, &slow{source: newSource("a")})
		c := r.client()
		var previews sync.WaitGroup
		for n := range 150 {
			previews.Go(func() {
				q := r.query(gusts, 24)
				q.Site.Lng, q.Preview = float64(n), true
				if _, _, err := c.Forecast(t.Context(), q); err != nil {
					t.Error(err)
				}
			})
			synctest.Wait()
		}
		q := r.query(gusts, 24)
		q.Site.Lng = 149.0001 // the last preview's site, for which the check does not wait
		if r.expect(c, q, 1); time.Since(noon) != time.Second {
			t.Errorf("the check took %v, want the second of its own request", time.Since(noon))
		}
		previews.Wait()
	})
}

func TestSitesInOneGridCellShareFetches(t *testing.T) {
	s, cell := newSource("a"), "RAH/75,57"
	s.meddle = func(ctx context.Context, up *forecast.Upstream, f *forecast.Forecast) error {
		f.GridCell = cell
		return up.Spend(ctx)
	}
	r := newRig(t, s)
	r.expect(r.client(), r.queryAt(0), 1)
	r.expect(r.client(), r.queryAt(1), 1) // to learn its cell

	r.clock.Advance(time.Hour)
	r.expect(r.client(), r.queryAt(0), 1)
	if f := r.expect(r.client(), r.queryAt(1), 0); f.Site.Cell() != r.queryAt(1).Site.Cell() || !f.FetchedAt.Equal(r.clock.Now()) {
		t.Errorf("the second site got a forecast for %v, fetched at %v", f.Site, f.FetchedAt)
	}

	r.clock.Advance(time.Hour)
	cell = "RAH/76,57" // the grid has been renumbered
	r.expect(r.client(), r.queryAt(0), 1)
	r.expect(r.client(), r.queryAt(1), 1)
}

func TestBadLimitsAreRefused(t *testing.T) {
	for want, limits := range map[string]map[string]forecast.Limits{
		`forecast: Config.Limits: there is no source named "b"; there are a`:              {"b": {}},
		"forecast: Config.Limits for a: AtOnce is -1; it must be from 1 to 256":           {"a": {AtOnce: -1}},
		"forecast: Config.Limits for a: SitesPerRequest is 101; it must be from 1 to 100": {"a": {SitesPerRequest: 101}},
	} {
		cfg := newRig(t, newSource("a")).cfg
		cfg.Limits = limits
		if _, err := forecast.New(cfg); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
