package lookup_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/lookup"
)

func TestHowLongAForecastIsServed(t *testing.T) {
	start := at("2026-05-01 12:00")
	for name, tc := range map[string]struct {
		expires, issued time.Time
		keep, want      time.Duration
	}{
		"five minutes":                   {want: 5 * time.Minute},
		"until it expires":               {expires: start.Add(30 * time.Minute), want: 30 * time.Minute},
		"no longer than its terms allow": {expires: start.Add(3 * time.Hour), keep: time.Hour, want: time.Hour},
		"not once it is stale":           {expires: start.Add(3 * time.Hour), issued: start.Add(-23 * time.Hour), want: time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSource("a").giving(&forecast.Forecast{Hours: run(start, 48, nil), Expires: tc.expires, IssuedAt: tc.issued}, nil)
			s.info.Keep = tc.keep
			w, q := newWorld(t, "2026-05-01 12:00", s), oslo
			q.Source = "a"
			w.hourly(t, q, 1)
			w.clock.Advance(tc.want - time.Second)
			w.hourly(t, q, 40)
			wantCalls(t, s, 1)
			w.clock.Advance(time.Second)
			w.hourly(t, q, 1)
			wantCalls(t, s, 2)
		})
	}
}

func TestAnExpiredForecastIsOfferedBackToItsSource(t *testing.T) {
	s := newSource("a")
	var previous *forecast.Forecast
	s.fetch = func(_ context.Context, req forecast.Request) (*forecast.Forecast, error) {
		previous = req.Previous
		return &forecast.Forecast{Hours: run(req.From, 9, nil), Tag: "first", Complete: true}, nil
	}
	w := newWorld(t, "2026-05-01 12:00", s)
	w.hourly(t, oslo, 1)
	w.clock.Advance(time.Hour)
	w.hourly(t, oslo, 1)
	if previous == nil || previous.Tag != "first" {
		t.Errorf("Previous = %v, want the first reply", previous)
	}
}

func TestPlacesAreServedForADayHoweverTheyAreTyped(t *testing.T) {
	s := ableSource{source: newSource("a")}
	w := newWorld(t, "2026-05-01 12:00", s)
	for _, step := range []struct {
		wait           time.Duration
		query, country string
		calls          int32
	}{{0, "New York", "US", 1}, {24*time.Hour - 1, " new  YORK\r\n", " us", 1}, {1, "New York", "US", 2}, {0, "New York", "", 3}} {
		w.clock.Advance(step.wait)
		if _, err := w.Places(t.Context(), step.query, step.country); err != nil {
			t.Fatal(err)
		}
		wantCalls(t, s.source, step.calls)
	}
}

func TestRequestsInFlightShareACall(t *testing.T) {
	for name, tc := range map[string]struct {
		cancelled int // which caller leaves; the first is the one whose call is shared
		calls     int32
	}{"a follower leaves": {3, 1}, "the first leaves": {0, 2}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, release := newSource("a"), make(chan struct{})
				answer := s.fetch
				s.fetch = func(ctx context.Context, req forecast.Request) (*forecast.Forecast, error) {
					select {
					case <-release:
						return answer(ctx, req)
					case <-ctx.Done():
						return nil, ctx.Err()
					}
				}
				w := newWorld(t, "2026-05-01 12:00", s)
				leaving, leave := context.WithCancel(t.Context())
				var callers sync.WaitGroup
				for i := range 10 {
					ctx, want := t.Context(), error(nil)
					if i == tc.cancelled {
						ctx, want = leaving, context.Canceled
					}
					callers.Go(func() {
						if _, err := w.Hourly(ctx, oslo, 0, 1, 0); !errors.Is(err, want) {
							t.Errorf("caller %d got %v, want %v", i, err, want)
						}
					})
					synctest.Wait()
				}
				leave()
				synctest.Wait()
				close(release)
				callers.Wait()
				wantCalls(t, s, tc.calls)
			})
		})
	}
}

func nthPlace(i int) forecast.Site {
	return forecast.Site{Lat: float64(i%1000) / 20, Lng: float64(i/1000) / 20}
}

func TestTheLeastUsedAnswersMakeRoom(t *testing.T) {
	s := newSource("a")
	w, q := newWorld(t, "2026-05-01 12:00", s), oslo
	const places = 600 // of about 30 kB each
	for i := range places {
		q.Site = nthPlace(i)
		w.hourly(t, q, 1)
		w.hourly(t, oslo, 1)
	}
	wantCalls(t, s, places+1)
	for i := range places {
		q.Site = nthPlace(i)
		w.hourly(t, q, 1)
	}
	if s.calls.Load() == places+1 {
		t.Error("no answer made room")
	}
}

// BenchmarkMemoryOverPlaces reports the live heap after 10,000 and 100,000 places.
func BenchmarkMemoryOverPlaces(b *testing.B) {
	for b.Loop() {
		w, q := newWorld(b, "2026-05-01 12:00", newSource("a")), oslo
		for i := range 100_000 {
			q.Site = nthPlace(i)
			w.hourly(b, q, 24)
			if unit, ok := map[int]string{10_000: "MB-at-10k", 100_000: "MB-at-100k"}[i+1]; ok {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				b.ReportMetric(float64(stats.HeapAlloc)/1e6, unit)
			}
		}
		runtime.KeepAlive(w)
	}
}

func BenchmarkCachedHourly(b *testing.B) {
	w := newWorld(b, "2026-05-01 12:00", newSource("a"))
	for b.Loop() {
		w.hourly(b, oslo, 24)
	}
}

func TestNobodyAsksAgainBeforeAForecastExpires(t *testing.T) {
	start := at("2026-05-01 12:00")
	for name, tc := range map[string]struct {
		expires        time.Time
		order          string // l is a lookup by a new service, and c a check, 6 minutes apart
		lookups, calls int
	}{
		"lookups first":             {start.Add(time.Hour), "lcl", 1, 1},
		"a check first":             {start.Add(time.Hour), "cll", 0, 1},
		"once it has expired":       {start.Add(10 * time.Minute), "lll", 2, 2},
		"with no expiry, five only": {time.Time{}, "cll", 2, 3},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSource("a").giving(&forecast.Forecast{Hours: run(start, 48, nil), Expires: tc.expires, Complete: true}, nil)
			w := newWorld(t, "2026-05-01 12:00", s)
			for _, who := range tc.order {
				svc, err := lookup.New(lookup.Config{Forecast: w.client, Clock: w.clock})
				rig.OrFatal(t, err)
				if who == 'l' {
					_, err = svc.Hourly(t.Context(), oslo, 0, 1, 0)
				} else {
					_, _, err = w.client.Forecast(t.Context(), forecast.Query{Sources: []forecast.Source{s}, Site: oslo.Site})
				}
				rig.OrFatal(t, err)
				w.clock.Advance(6 * time.Minute)
			}
			checks, lookups, err := w.client.Usage(t.Context())
			rig.OrFatal(t, err)
			rig.Equal(t, "spent on lookups and in all", []int{lookups.Used, lookups.Used + checks.Used}, []int{tc.lookups, tc.calls})
		})
	}
}
