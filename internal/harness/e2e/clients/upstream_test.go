//go:build integration

package clients_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"
)

// upstream serves invented replies in place of the sources, and returns its
// address. It answers 503 to the rest, which includes NWS grids and webhooks.
func upstream(t *testing.T) string {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	for pattern, body := range map[string]string{
		"/v1/search": `{"results":[{"id":1,"name":"Oslo","latitude":59.9127,"longitude":10.7461,"timezone":"Europe/Oslo","country":"Norway","country_code":"NO"}]}`,
		"/points/":   `{"properties":{"gridId":"RAH","gridX":1,"gridY":2,"timeZone":"America/New_York"}}`,
		"/alerts/active": fmt.Sprintf(`{"features":[{"properties":{"event":"Wind Advisory","severity":"Moderate","areaDesc":"Wake","description":"Gusts.","onset":%q,"ends":%q}}]}`,
			time.Now().Format(time.RFC3339), time.Now().Add(6*time.Hour).Format(time.RFC3339)),
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}
	for _, path := range []string{"/v1/forecast", "/v1/archive", "/v1/air-quality"} {
		mux.HandleFunc(path, openMeteo)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// openMeteo gives 10 for every variable that is asked for.
func openMeteo(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	first := time.Now().Truncate(24 * time.Hour).Add(-24 * time.Hour)
	if start, err := time.Parse(time.DateOnly, query.Get("start_date")); err == nil {
		first = start
	}
	section := func(name, value, times string) {
		if !query.Has(name) {
			return
		}
		fmt.Fprintf(w, `,%q:{"time":%s`, name, times)
		for variable := range strings.SplitSeq(query.Get(name), ",") {
			fmt.Fprintf(w, `,%q:%s`, variable, value)
		}
		fmt.Fprint(w, "}")
	}
	series := func(name string, step time.Duration) {
		var values, times []string
		for at := first; at.Sub(first) < 8*24*time.Hour; at = at.Add(step) {
			values, times = append(values, "10"), append(times, strconv.FormatInt(at.Unix(), 10))
		}
		section(name, "["+strings.Join(values, ",")+"]", "["+strings.Join(times, ",")+"]")
	}
	fmt.Fprint(w, `{"timezone":"GMT","utc_offset_seconds":0`)
	section("current", "10", strconv.FormatInt(time.Now().Unix(), 10))
	series("hourly", time.Hour)
	series("daily", 24*time.Hour)
	fmt.Fprint(w, "}")
}
