package openmeteo_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
)

// manySites answers a list of coordinates with a list. It puts every site in one
// grid cell, and the one at latitude 28 in India's time zone.
func manySites(q url.Values) string {
	var items []string
	lats, zones := strings.Split(q.Get("latitude"), ","), strings.Split(q.Get("timezone"), ",")
	for i, lat := range lats {
		service, one := vienna(), httptest.NewRecorder()
		if lat == "28" {
			service = model("Asia/Kolkata", 330*time.Minute)
		}
		q.Set("timezone", zones[i%len(zones)])
		service.ServeHTTP(one, &http.Request{URL: &url.URL{RawQuery: q.Encode()}})
		items = append(items, `{"latitude": 48.2, "longitude": 16.38, "elevation": 174,`+one.Body.String()[1:])
	}
	if len(lats) == 1 {
		return items[0]
	}
	return "[" + strings.Join(items, ",") + "]"
}

func TestManySitesInOneRequest(t *testing.T) {
	r := setUp(t, noon, rig.Query(manySites))
	_, err := r.Fetch(r.Next(site, 48)) // so that this site's zone is known
	rig.OrFatal(t, err)
	r.Requests()

	reqs := []forecast.Request{
		r.Next(site, 48), r.Next(forecast.Site{Lat: 48.21, Lng: 16.37}, 24),
		r.Next(forecast.Site{Lat: 28, Lng: 77}, 48), r.Next(forecast.Site{Lat: 47, Lng: 15}, 48),
	}
	forecasts, err := rig.Ask(r, func(up *forecast.Upstream) ([]*forecast.Forecast, error) {
		return r.Source.FetchBatch(t.Context(), up, reqs)
	})
	rig.OrFatal(t, err)
	rig.Equal(t, "zones asked for", fmt.Sprint(r.Params("timezone")), "[GMT,auto,auto,auto]")
	var got []string
	for _, f := range forecasts {
		if f == nil {
			got = append(got, "alone")
		} else {
			got = append(got, fmt.Sprint(f.Zone, " ", len(f.Hours), " ", f.GridCell))
		}
	}
	rig.Equal(t, "forecasts", strings.Join(got, "; "), "Europe/Vienna 384 48.2,16.38,170; Europe/Vienna 384 48.2,16.38,170; alone; Europe/Vienna 384 ")
}

func TestABatchAnsweredForOneSiteFails(t *testing.T) {
	r := setUp(t, noon, vienna())
	_, err := rig.Ask(r, func(up *forecast.Upstream) ([]*forecast.Forecast, error) {
		return r.Source.FetchBatch(t.Context(), up, []forecast.Request{r.Next(site, 48), r.Next(forecast.Site{}, 48)})
	})
	_ = rig.Fails(t, err, forecast.Transient, "")
}
