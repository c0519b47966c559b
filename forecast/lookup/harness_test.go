package lookup_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
)

var oslo = lookup.Query{Place: forecast.Place{Site: forecast.Site{Lat: 59.91, Lng: 10.75}}}

func at(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return t
}

// run returns n hours from start, each at 10 °C and then as set leaves it.
func run(start time.Time, n int, set func(i int, h *rule.Hour)) []rule.Hour {
	hours := make([]rule.Hour, n)
	for i := range hours {
		hours[i].Start = start.Add(time.Duration(i) * time.Hour)
		hours[i].Set(rule.Temperature, 10)
		if set != nil {
			set(i, &hours[i])
		}
	}
	return hours
}

// source has an hourly forecast and no other ability.
type source struct {
	info  forecast.Info
	calls atomic.Int32
	fetch func(context.Context, forecast.Request) (*forecast.Forecast, error)
}

func newSource(name string) *source {
	return &source{
		info: forecast.Info{Name: name, Metrics: rule.AllMetrics, Horizon: 240 * time.Hour},
		fetch: func(_ context.Context, req forecast.Request) (*forecast.Forecast, error) {
			return &forecast.Forecast{Hours: run(req.From, int(req.Until.Sub(req.From).Hours()), nil)}, nil
		},
	}
}

func (s *source) giving(f *forecast.Forecast, err error) *source {
	s.fetch = func(context.Context, forecast.Request) (*forecast.Forecast, error) { return f, err }
	return s
}

func (s *source) Info() forecast.Info { return s.info }

func (s *source) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	if err := up.Spend(ctx); err != nil {
		return nil, err
	}
	s.calls.Add(1)
	return s.fetch(ctx, req)
}

// ableSource can also search, observe and look back.
type ableSource struct {
	*source
	observed time.Time
	zone     string
}

func (s ableSource) Places(context.Context, *forecast.Upstream, string, string) (*lookup.Places, error) {
	s.calls.Add(1)
	return &lookup.Places{Places: []lookup.Place{{Name: "Oslo"}}}, nil
}

func (s ableSource) Current(context.Context, *forecast.Upstream, forecast.Site) (*lookup.Current, error) {
	return &lookup.Current{Time: s.observed, Values: run(s.observed, 1, nil)[0]}, nil
}

func (s ableSource) History(_ context.Context, _ *forecast.Upstream, _ forecast.Site, from, until time.Time) (*lookup.Hourly, error) {
	s.calls.Add(1)
	return &lookup.Hourly{Origin: lookup.Origin{Zone: s.zone}, Hours: run(from, int(until.Sub(from).Hours())+24, nil)}, nil
}

type world struct {
	*lookup.Service
	client *forecast.Client
	clock  *clockwork.FakeClock
}

func newWorld(t testing.TB, now string, sources ...forecast.Source) world {
	t.Helper()
	clock := clockwork.NewFakeClockAt(at(now))
	client, err := forecast.New(forecast.Config{Sources: sources, Store: memory.New(), Clock: clock, MaxLookupsPerDay: 1 << 30})
	if err != nil {
		t.Fatal(err)
	}
	svc, err := lookup.New(lookup.Config{Forecast: client, Clock: clock})
	if err != nil {
		t.Fatal(err)
	}
	return world{svc, client, clock}
}

func (w world) hourly(t testing.TB, q lookup.Query, hours int) lookup.Hourly {
	t.Helper()
	f, err := w.Hourly(t.Context(), q, 0, hours, 0)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func wantCalls(t *testing.T, s *source, want int32) {
	t.Helper()
	if got := s.calls.Load(); got != want {
		t.Errorf("%s was asked %d times, want %d", s.info.Name, got, want)
	}
}
