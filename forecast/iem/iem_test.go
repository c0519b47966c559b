package iem_test

import (
	"math"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/iem"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/sourcetest"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/internal/harness/airports"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
)

var (
	now     = rig.Time("2027-03-01T12:10:00Z")
	service = airports.Service{Now: func() time.Time { return now }, Airports: []airports.Airport{
		{ID: "KRDU", Lat: 35.89, Lng: -78.78, Elevation: 120, Weather: airports.Steady(8)},
		{ID: "EGLL", Lat: 51.48, Lng: -0.46, Weather: airports.Steady(8)},
	}}
)

func newObserver(baseURL, _ string) (forecast.Observer, error) {
	return iem.New(iem.Config{BaseURL: baseURL})
}

func TestConformance(t *testing.T) {
	sourcetest.RunObserver(t, sourcetest.ObserverConfig{New: newObserver, Service: service, Now: now, Station: "KRDU"})
}

func TestARecordedStormyDay(t *testing.T) {
	from := rig.Time("2025-01-01T00:00:00Z")
	client := rig.Observing(t, newObserver, rig.OK(testenv.Recorded(t, "stations/iem-asos-jfk.csv")), now)
	m, err := client.Measurements(t.Context(), client.Observers()[0], "KJFK", from, from.Add(24*time.Hour))
	rig.OrFatal(t, err)

	var hours []rule.Hour
	var reported []int
	for i, o := range m.Hours {
		if hours = append(hours, o.Hour); !o.GustIsLowerBound {
			reported = append(reported, i)
		}
	}
	knots := func(m rule.Metric) []float64 {
		values := rig.Column(hours, m, from, 24)
		for i := range values {
			values[i] = math.Round(values[i] / 1.852)
		}
		return values
	}
	// The peaks at 18:53 and 22:59 come in the next hour's report, and belong to their own.
	rig.Equal(t, "gusts", knots(rule.WindGust), []float64{25, 28, 32, 35, 9, 4, 3, 11, 9, 8, 11, 11, 12, 12, 13, 12, 24, 16, 32, 25, 40, 37, 39, 29})
	rig.Equal(t, "hours with a reported gust", reported, []int{0, 1, 2, 3, 16, 18, 19, 20, 21, 22, 23})
	// At 08:00 the routine report of 07:51 counts, and not the special one of 07:58.
	rig.Equal(t, "wind", knots(rule.WindSpeed), []float64{14, 14, 17, 23, 16, 5, 4, 3, 8, 9, 8, 11, 11, 12, 12, 12, 11, 14, 16, 20, 15, 23, 20, 25})
	// The 0.02 inches of 02:32 are part of the 0.14 of 02:51.
	rig.Equal(t, "precipitation", rig.Column(hours, rule.Precip, from, 24),
		[]float64{0, 0, 3.556, 6.096, 0.05, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.05, 0.05, 0.05, 0, 0})
	rig.Equal(t, "temperature", rig.Column(hours, rule.Temperature, from, 3), []float64{9.444, 10, 10.556})
}

func TestAYearIsAskedForInParts(t *testing.T) {
	client := rig.Observing(t, newObserver, service, now)
	until := now.Truncate(time.Hour)
	m, err := client.Measurements(t.Context(), client.Observers()[0], "KRDU", until.AddDate(-1, 0, 0), until)
	rig.OrFatal(t, err)
	rig.Equal(t, "hours", len(m.Hours), 8760)
	rig.Equal(t, "station", m.Station, forecast.Station{ID: "KRDU", Site: &forecast.Site{Lat: 35.89, Lng: -78.78}, Elevation: new(120.0)})
	_, lookups, err := client.Usage(t.Context())
	rig.OrFatal(t, err)
	rig.Equal(t, "requests", lookups.Used, 4)
}

func TestAReplyThatTakesAMinuteIsAwaited(t *testing.T) {
	clock := clockwork.NewFakeClockAt(now)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		clock.Advance(time.Minute)
		service.ServeHTTP(w, r)
	}))
	defer server.Close()
	observer, err := newObserver(server.URL, "")
	rig.OrFatal(t, err)
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{&synthetic.Source{}}, Observers: []forecast.Observer{observer},
		Store: memory.New(), Clock: clock, RetryWait: -1,
	})
	rig.OrFatal(t, err)

	until := now.Truncate(time.Hour)
	m, err := client.Measurements(t.Context(), observer, "KRDU", until.AddDate(0, 0, -30), until)
	rig.OrFatal(t, err)
	rig.Equal(t, "hours", len(m.Hours), 30*24)
}

func TestAZeroAbroadIsNotADryHour(t *testing.T) {
	rig.Equal(t, "an hour", rig.Measured(t, rig.Observing(t, newObserver, service, now), "EGLL", now)[0],
		`{"start":"2027-02-27T13:00:00Z","temperature_c":15,"wind_gust_kmh":14.816,"wind_speed_kmh":14.816,"gust_reported":false}`)
}
