package openmeteo_test

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
)

// check fetches as a wake's check does, for a site that no earlier check shares.
func check(t *testing.T, r *sourceRig, lng float64, metrics ...rule.Metric) error {
	req := r.Next(forecast.Site{Lat: 48, Lng: lng}, 48, metrics...)
	_, _, err := r.Client.Forecast(t.Context(), forecast.Query{Sources: []forecast.Source{r.Source}, Site: req.Site, Scope: req.Scope})
	return err
}

func TestLookupsStayInsideTheLimitsByWeight(t *testing.T) {
	r := setUp(t, noon, rig.Routes{"/": vienna(), "/v1/archive": rig.OK(fourStamps("", `"precipitation": [0]`))})
	// A year is 367 dates of 13 variables, and weighs 34.08.
	yearsUntilRefused := func() (n int, _ *forecast.Error) {
		for ; ; n++ {
			if _, err := history(t, r, noon.AddDate(-1, 0, 0), noon.Add(-time.Hour)); err != nil {
				return n, rig.Fails(t, err, forecast.Transient, "kept for checks")
			}
		}
	}
	r.Clock.Advance(36 * time.Hour) // to a midnight
	start := r.Clock.Now()
	n, refusal := yearsUntilRefused()
	rig.Equal(t, "years in a minute, and requests", []int{n, len(r.Requests())}, []int{13, 13})
	rig.Equal(t, "RetryAt", refusal.RetryAt, start.Add(time.Minute))

	var waits []time.Duration
	for refusal.RetryAt.Before(start.Add(24 * time.Hour)) {
		r.Clock.Advance(refusal.RetryAt.Sub(r.Clock.Now()))
		var more int
		more, refusal = yearsUntilRefused()
		n, waits = n+more, append(waits, refusal.RetryAt.Sub(start))
	}
	rig.Equal(t, "years in a day", n, 220)
	rig.Equal(t, "the hour's share ran out too", slices.Contains(waits, time.Hour), true)
}

func TestChecksGoOnWhenLookupsHaveUsedTheirShare(t *testing.T) {
	r := setUp(t, noon, rig.Routes{"/": vienna(), "/v1/archive": rig.OK(fourStamps("", `"precipitation": [0]`))})
	for err := error(nil); err == nil; {
		_, err = history(t, r, noon.AddDate(-1, 0, 0), noon)
	}
	for err := error(nil); err == nil; {
		_, err = daily(t, r)
	}
	rig.OrFatal(t, check(t, r, 1))
}

func TestARefusalHoldsUpOneHost(t *testing.T) {
	asks := map[string]func(*sourceRig, float64) error{
		"/v1/forecast": func(r *sourceRig, lng float64) error { return check(t, r, lng) },
		"/v1/archive": func(r *sourceRig, _ float64) error {
			_, err := history(t, r, noon.AddDate(0, 0, -1), noon)
			return err
		},
		"/v1/air-quality": func(r *sourceRig, _ float64) error {
			_, err := rig.At(r, site, r.Source.AirQuality)
			return err
		},
	}
	for refusing, ask := range asks {
		r := setUp(t, noon, rig.Routes{"/": vienna(), refusing: rig.Reply(429, `{"error": true, "reason": "Daily API request limit exceeded."}`)})
		_ = rig.Fails(t, ask(r, 1), forecast.Transient, "Daily")
		r.Clock.Advance(time.Hour)
		for path, other := range asks {
			if err := other(r, 2); path == refusing {
				rig.Equal(t, "RetryAt", rig.Fails(t, err, forecast.Transient, "no requests until").RetryAt, noon.Add(12*time.Hour))
			} else if err != nil {
				t.Errorf("a refusal of %s holds up %s: %v", refusing, path, err)
			}
		}
		rig.Equal(t, "requests", len(r.Requests()), len(asks))
		r.Clock.Advance(11 * time.Hour)
		_ = rig.Fails(t, ask(r, 3), forecast.Transient, "Daily")
	}
}

func TestARefusalOfWavesHoldsUpNoOtherCheck(t *testing.T) {
	r := setUp(t, noon, rig.Routes{"/": vienna(), "/v1/marine": rig.Reply(429, "")})
	_ = rig.Fails(t, check(t, r, 1, rule.WaveHeight), forecast.Transient, "429")
	rig.OrFatal(t, check(t, r, 2))
}

func TestAPlanWithoutHistoryIsExplained(t *testing.T) {
	r := setUp(t, noon, rig.Reply(http.StatusForbidden, `{"error": true, "reason": "This API endpoint requires another subscription"}`))
	_, err := history(t, r, noon.AddDate(0, 0, -1), noon)
	_ = rig.Fails(t, err, forecast.Permanent, "only Professional and above")
}

// weighing answers in process, and adds up the weight of each minute as the service does.
type weighing map[time.Time]float64

func (w weighing) RoundTrip(req *http.Request) (*http.Response, error) {
	count := func(name string) float64 { return float64(len(strings.Split(req.FormValue(name), ","))) }
	w[time.Now().Truncate(time.Minute)] += count("models") * (count("hourly") + count("current")) / 10 * 16 / 14
	answer := httptest.NewRecorder()
	fmt.Fprintf(answer, `{"timezone": "UTC", "hourly": {"time": [%d], "temperature_2m": [1]}}`, time.Now().Unix())
	return answer.Result(), nil
}

func TestADaysChecksAtOnceStayInsideTheFreeLimits(t *testing.T) {
	heavy := rule.MetricsOf(rule.ET0, rule.UVIndex, rule.WindSpeed80m, rule.WindSpeed120m, rule.SoilTemperature,
		rule.SolarRadiation, rule.SurfaceTemperature, rule.SnowDepth, rule.Pressure)
	for metrics, want := range map[rule.Metrics]float64{0: 1600, heavy: 2629} {
		synctest.Test(t, func(t *testing.T) {
			source, err := openmeteo.New(openmeteo.Config{})
			rig.OrFatal(t, err)
			minutes, sources := weighing{}, []forecast.Source{source}
			client, err := forecast.New(forecast.Config{Sources: sources, Store: memory.New(), HTTPClient: &http.Client{Transport: minutes}})
			rig.OrFatal(t, err)
			q := forecast.Query{Sources: sources, Site: site, Scope: forecast.Scope{Metrics: metrics}}
			for range client.CallsPerDay() {
				q.Site.Lng += 0.001
				_, _, err := client.Forecast(t.Context(), q)
				rig.OrFatal(t, err)
			}
			total := 0.0
			for minute, weight := range minutes {
				total += weight
				if weight > 600 {
					t.Errorf("the minute from %s weighs %.0f", minute, weight)
				}
			}
			rig.Equal(t, "the day's weight", math.Round(total), want)
		})
	}
}
