//go:build integration

package cli_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
)

// The store's time limits are real ones, so this test waits them out.
func TestEveryRouteAnswersWhenConnectionsGoSilent(t *testing.T) {
	_, schema := postgrestest.New(t)
	proxy := postgrestest.NewProxy(t)
	s := newShell(t, "WEATHERWAKE_DATABASE_URL="+proxy.URL, "WEATHERWAKE_DATABASE_SCHEMA="+schema)
	server, worker := s.serve("serve --http 127.0.0.1:0"), s.serve("worker --http 127.0.0.1:0")
	const spec = `{"location":{"latitude":35.78,"longitude":-78.64},"rules":["wind_gust_kmh < 30"],"source":"synthetic"}`
	routes := []struct{ method, url, body string }{
		{http.MethodPost, server + "/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"register_wake","arguments":` + spec + `}}`},
		{http.MethodPost, server + "/v1/wakes", spec},
		{http.MethodGet, server + "/v1/wakes", ""},
		{http.MethodGet, server + "/readyz", ""},
		{http.MethodGet, worker + "/readyz", ""},
		{http.MethodGet, worker + "/metrics", ""},
	}
	askAll := func(mustWork bool) {
		var asking sync.WaitGroup
		for _, r := range routes {
			asking.Go(func() {
				began := time.Now()
				status, reply := request(t, r.method, r.url, r.body)
				if took := time.Since(began); took > 10*time.Second || mustWork && status >= 300 {
					t.Errorf("%s %s gave %d after %v: %.200s", r.method, r.url, status, took, reply)
				}
			})
		}
		asking.Wait()
	}
	askAll(true)
	proxy.Silence()
	askAll(false)
	askAll(true)
}
