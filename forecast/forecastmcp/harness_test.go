package forecastmcp_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/forecastmcp"
	"github.com/weatherwake/weatherwake/forecast/google"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/forecast/metnorway"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/internal/mcptool/tooltest"
	"github.com/weatherwake/weatherwake/store/memory"
)

const (
	search  = "weather_search_locations"
	current = "weather_get_current_conditions"
	hourly  = "weather_get_hourly_forecast"
	daily   = "weather_get_daily_forecast"
	alerts  = "weather_get_alerts"
	history = "weather_get_historical_weather"
	air     = "weather_get_air_quality"

	oslo   = `"location":{"latitude":59.91,"longitude":10.75}`
	denver = `"location":{"latitude":39.74,"longitude":-104.99}`

	googleKey = "not-a-real-key"
	nwsPoint  = `{"properties":{"gridId":"BOU","gridX":1,"gridY":2,"timeZone":"America/Denver"}}`
)

type want = tooltest.Want

// routes gives the services' replies, by the pattern of a request's path.
type routes map[string]http.HandlerFunc

func body(text string) http.HandlerFunc { return status(http.StatusOK, text) }

func status(code int, text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		_, _ = io.WriteString(w, text)
	}
}

// world is the tools over the real sources, which all talk to one local server.
type world struct {
	*tooltest.Client
	requests atomic.Int32
	clock    *clockwork.FakeClock
}

func newWorld(t testing.TB, now string, replies routes) *world {
	t.Helper()
	w, mux := new(world), http.NewServeMux()
	for pattern, reply := range replies {
		mux.Handle(pattern, reply)
	}
	services := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.requests.Add(1)
		mux.ServeHTTP(rw, r)
	}))
	t.Cleanup(services.Close)

	clock := clockwork.NewFakeClockAt(at(now))
	w.clock = clock
	client := must(forecast.New(forecast.Config{
		Sources: []forecast.Source{
			must(nws.New(nws.Config{BaseURL: services.URL})),
			must(google.New(google.Config{BaseURL: services.URL, APIKey: googleKey})),
			must(openmeteo.New(openmeteo.Config{BaseURL: services.URL})),
			must(metnorway.New(metnorway.Config{BaseURL: services.URL})),
		},
		Store: memory.New(), Clock: clock, RetryWait: -1,
	}))
	svc := must(lookup.New(lookup.Config{Forecast: client, Clock: clock}))
	w.Client = tooltest.Connect(t, func(s *server.MCPServer) { forecastmcp.Add(s, svc) })
	return w
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func at(text string) time.Time { return must(time.Parse("2006-01-02 15:04", text)) }

// openMeteoHours is a reply with n stamps from start. Each variable gives the
// JSON for its value at a stamp.
func openMeteoHours(zone, start string, n int, variables map[string]func(i int) any) http.HandlerFunc {
	columns := map[string][]any{}
	for i := range n {
		columns["time"] = append(columns["time"], at(start).Unix()+int64(i)*3600)
		for name, value := range variables {
			columns[name] = append(columns[name], value(i))
		}
	}
	return body(fmt.Sprintf(`{"timezone":%q,"hourly":%s}`, zone, must(json.Marshal(columns))))
}

func always(v any) func(int) any { return func(int) any { return v } }

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, s := range unwanted {
		if strings.Contains(text, s) {
			t.Errorf("the text has %q:\n%.2000s", s, text)
		}
	}
}
