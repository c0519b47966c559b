package google_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/google"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/sourcetest"
	"github.com/weatherwake/weatherwake/internal/harness/standin"
)

// The replies in this file are invented.

var (
	dallas = forecast.Site{Lat: 32.7767, Lng: -96.797}
	noon   = rig.Time("2027-03-01T18:00:00Z") // in Dallas
)

const (
	hoursPath   = "/v1/forecast/hours:lookup"
	historyPath = "/v1/history/hours:lookup"
	daysPath    = "/v1/forecast/days:lookup"
	currentPath = "/v1/currentConditions:lookup"
	alertsPath  = "/v1/publicAlerts:lookup"

	mild        = `"temperature": {"degrees": 50, "unit": "FAHRENHEIT"}`
	unsupported = `{"error": {"code": 404, "message": "Information is not supported for this location.", "status": "NOT_FOUND"}}`
)

// paged serves a list in pages, with tokens that must be escaped to survive.
func paged(list, countParam string, pageSize int, items []string) http.Handler {
	return rig.Query(func(q url.Values) string {
		total, _ := strconv.Atoi(q.Get(countParam))
		from, _ := strconv.Atoi(strings.TrimSuffix(q.Get("pageToken"), "+/="))
		total = min(total, len(items))
		until, token := min(from+pageSize, total), ""
		if until < total {
			token = strconv.Itoa(until) + "+/="
		}
		return fmt.Sprintf(`{%q: [%s], "timeZone": {"id": "America/Chicago"}, "nextPageToken": %q}`,
			list, strings.Join(items[from:until], ","), token)
	})
}

func hours(from time.Time, n int, step time.Duration, fields string) (items []string) {
	for i := range n {
		items = append(items, fmt.Sprintf(`{"interval": {"startTime": %q}, %s}`, from.Add(time.Duration(i)*step).Format(time.RFC3339), fields))
	}
	return items
}

func days(fields string) (items []string) {
	for i := range 10 {
		items = append(items, fmt.Sprintf(`{"displayDate": {"year": 2027, "month": 3, "day": %d}, %s}`, i+1, fields))
	}
	return items
}

func service() rig.Routes {
	return rig.Routes{
		hoursPath:   paged("forecastHours", "hours", 24, hours(noon, 240, time.Hour, mild)),
		historyPath: paged("historyHours", "hours", 24, hours(noon.Add(-time.Hour), 24, -time.Hour, mild)),
		daysPath:    paged("forecastDays", "days", 5, days(`"maxTemperature": {"degrees": 9, "unit": "CELSIUS"}`)),
		currentPath: rig.OK(`{"currentTime": "2027-03-01T18:00:00.123456789Z", ` + mild + `}`),
		alertsPath:  rig.OK(`{"regionCode": "US"}`),
	}
}

// serving returns a rig whose service differs from the usual in the given routes.
func serving(t *testing.T, now time.Time, changes rig.Routes) *rig.Rig[*google.Source] {
	t.Helper()
	routes := service()
	maps.Copy(routes, changes)
	return rig.New(t, rig.Config[*google.Source]{Service: routes, Now: now, New: func(baseURL string) (*google.Source, error) {
		return google.New(google.Config{BaseURL: baseURL, APIKey: " made-up\n"})
	}})
}

func TestConformance(t *testing.T) {
	sourcetest.Run(t, sourcetest.Config{Forecasting: standin.Google, Service: service(), Now: noon, Site: dallas,
		New: func(baseURL, key string) (forecast.Source, error) {
			return google.New(google.Config{BaseURL: baseURL, APIKey: key})
		},
	})
}

func TestLive(t *testing.T) {
	source, err := google.New(google.Config{APIKey: os.Getenv("GOOGLE_MAPS_API_KEY")})
	rig.OrFatal(t, err)
	rig.Live(t, source, dallas)
}
