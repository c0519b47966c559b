package openmeteo_test

import (
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/forecast/sourcetest"
	"github.com/weatherwake/weatherwake/internal/harness/standin"
)

// The replies in this file are invented.

var (
	site    = forecast.Site{Lat: 48.2082, Lng: 16.3738}
	noon    = rig.Time("2027-03-01T12:00:00Z")
	missing = math.NaN()
)

// model answers as the service would at noon, for a site in the given zone. Every
// value asked for is 1.
func model(zone string, offset time.Duration) http.Handler {
	return rig.Query(func(q url.Values) string {
		zone, offset := zone, offset
		if q.Get("timezone") != "auto" {
			zone, offset = "GMT", 0
		}
		past, _ := strconv.Atoi(q.Get("past_days"))
		days, _ := strconv.Atoi(q.Get("forecast_days"))
		first := noon.Add(offset).Truncate(24*time.Hour).AddDate(0, 0, -past)
		if start, err := time.Parse(time.DateOnly, q.Get("start_date")); err == nil {
			end, _ := time.Parse(time.DateOnly, q.Get("end_date"))
			first, days = start, int(end.Sub(start).Hours()/24)+1
		}
		var body strings.Builder
		fmt.Fprintf(&body, `{"utc_offset_seconds": %d, "timezone": %q`, int(offset.Seconds()), zone)
		for section, step := range map[string]int{"hourly": 1, "daily": 24} {
			if q.Has(section) {
				var stamps []string
				for hour := 0; hour < (past+days)*24; hour += step {
					stamps = append(stamps, fmt.Sprint(first.Add(time.Duration(hour)*time.Hour-offset).Unix()))
				}
				ones := `": [1` + strings.Repeat(",1", len(stamps)-1) + `], "`
				fmt.Fprintf(&body, `, %q: {"%stime": [%s]}`, section, strings.ReplaceAll(q.Get(section)+",", ",", ones), strings.Join(stamps, ","))
			}
		}
		if q.Has("current") {
			fmt.Fprintf(&body, `, "current": {"%stime": %d, "interval": 900}`, strings.ReplaceAll(q.Get("current")+",", ",", `": 1, "`), noon.Unix())
		}
		return body.String() + "}"
	})
}

func vienna() http.Handler { return model("Europe/Vienna", time.Hour) }

type sourceRig = rig.Rig[*openmeteo.Source]

func setUp(t testing.TB, now time.Time, service http.Handler, models ...string) *sourceRig {
	t.Helper()
	return rig.New(t, rig.Config[*openmeteo.Source]{Service: service, Now: now, New: func(baseURL string) (*openmeteo.Source, error) {
		return openmeteo.New(openmeteo.Config{BaseURL: baseURL, Models: models})
	}})
}

func daily(t *testing.T, r *sourceRig) (*lookup.Daily, error) {
	return rig.Ask(r, func(up *forecast.Upstream) (*lookup.Daily, error) { return r.Source.Daily(t.Context(), up, site, 16) })
}

func history(t *testing.T, r *sourceRig, from, until time.Time) (*lookup.Hourly, error) {
	return rig.Ask(r, func(up *forecast.Upstream) (*lookup.Hourly, error) {
		return r.Source.History(t.Context(), up, site, from, until)
	})
}

func places(t *testing.T, r *sourceRig, query, country string) *lookup.Places {
	t.Helper()
	found, err := rig.Ask(r, func(up *forecast.Upstream) (*lookup.Places, error) {
		return r.Source.Places(t.Context(), up, query, country)
	})
	rig.OrFatal(t, err)
	return found
}

func TestConformance(t *testing.T) {
	sourcetest.Run(t, sourcetest.Config{
		Forecasting: standin.OpenMeteo,
		New: func(baseURL, key string) (forecast.Source, error) {
			return openmeteo.New(openmeteo.Config{BaseURL: baseURL, APIKey: key})
		},
		Service: rig.Routes{"/": vienna(), "/v1/search": rig.OK(`{"results": [{"name": "Springfield"}]}`)},
		Now:     noon, Site: site,
	})
}

func TestLive(t *testing.T) {
	source, err := openmeteo.New(openmeteo.Config{APIKey: os.Getenv("OPEN_METEO_API_KEY")})
	rig.OrFatal(t, err)
	rig.Live(t, source, site)
}
