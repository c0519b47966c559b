package rig

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/store/memory"
)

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
