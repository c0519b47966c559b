package wakemcp_test

import (
	"context"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/internal/mcptool/tooltest"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakemcp"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	site = `"location":{"latitude":35.78,"longitude":-78.64}`
	calm = site + `,"rules":["wind_gust_kmh < 30"]`
)

type want = tooltest.Want

// world is the tools over a real engine. Its forecast starts at midnight on
// 1 May, with gusts of 40 km/h for three hours and then of 20.
type world struct {
	*tooltest.Client
	engine   *wake.Engine
	forecast *forecast.Client
	clock    *clockwork.FakeClock
	events   chan webhook.Message
}

func newWorld(t testing.TB, db store.Store, more ...forecast.Source) *world {
	t.Helper()
	start := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	hours := make([]rule.Hour, 384)
	for i := range hours {
		hours[i].Start = start.Add(time.Duration(i) * time.Hour)
		for m := range rule.AllMetrics.All() {
			hours[i].Set(m, 1)
		}
		hours[i].Set(rule.WindGust, map[bool]float64{true: 40, false: 20}[i < 3])
	}
	w := &world{clock: clockwork.NewFakeClockAt(start), events: make(chan webhook.Message, 10)}
	w.forecast = must(forecast.New(forecast.Config{
		Sources: append(more, synthetic.New(synthetic.Issuance{IssuedAt: start, Hours: hours, Zone: "America/New_York"})),
		Auto:    []string{"synthetic"}, Store: db, Clock: w.clock,
	}))
	w.engine = must(wake.New(wake.Config{
		Store: db, Forecast: w.forecast, Clock: w.clock,
		Notifier: wake.NotifierFunc(func(_ context.Context, msg webhook.Message) error {
			w.events <- msg
			return nil
		}),
	}))
	w.Client = tooltest.Connect(t, func(s *server.MCPServer) { wakemcp.Add(s, w.engine) })
	return w
}

// upstreamCalls returns what has been spent on checks and on lookups.
func (w *world) upstreamCalls(t *testing.T) [2]int {
	t.Helper()
	checks, lookups, err := w.forecast.Usage(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return [2]int{checks.Used, lookups.Used}
}

func id(r tooltest.Result) string { return `{"wake_id":` + r.At("wake_id") + `}` }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
