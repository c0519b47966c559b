package cli_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func request(t *testing.T, method, url, body string, headers ...string) (status int, reply string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Close = true
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if req.Header.Set(name, value); name == "Host" {
			req.Host = value
		}
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, string(data)
}

const bearer = "Authorization: Bearer sesame"

func TestMCPOverHTTPIsGuarded(t *testing.T) {
	url := newShell(t, "WEATHERWAKE_HTTP_TOKEN=sesame", "WEATHERWAKE_HTTP_HOSTS=Wakes.example").serve("serve --http 127.0.0.1:0") + "/mcp"
	const list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	for _, tc := range []struct {
		headers []string
		want    int
	}{
		{[]string{bearer}, 200},
		{[]string{"Authorization: bearer  sesame"}, 200},
		{[]string{"Authorization: Basic eDpzZXNhbWU="}, 200}, // x:sesame
		{nil, 401},
		{[]string{"Authorization: Bearer sesam"}, 401},
		{[]string{"Authorization: Bearer "}, 401},
		{[]string{bearer, "Host: localhost:1", "Origin: http://localhost:6274"}, 200},
		{[]string{bearer, "Host: wakes.example", "Origin: https://wakes.example"}, 200},
		{[]string{bearer, "Host: rebound.example"}, 403},
		{[]string{bearer, "Host: 127.0.0.1.rebound.example"}, 403},
		{[]string{bearer, "Origin: https://other.example"}, 403},
		{[]string{bearer, "Origin: null"}, 403},
	} {
		status, reply := request(t, http.MethodPost, url, list, tc.headers...)
		if status != tc.want || strings.Contains(reply, "register_wake") != (tc.want == 200) {
			t.Errorf("%q: %d %.80s", tc.headers, status, reply)
		}
	}
	for header, want := range map[string]int{bearer: 200, "Authorization: Bearer sesam": 401} {
		if status, _ := request(t, http.MethodPost, url+"/", list, header); status != want {
			t.Errorf("with a trailing slash and %q: %d, want %d", header, status, want)
		}
	}
	// Asking first keeps the refusal from racing the upload.
	if status, _ := request(t, http.MethodPost, url, list+strings.Repeat(" ", 1<<20), bearer, "Expect: 100-continue"); status != http.StatusRequestEntityTooLarge {
		t.Errorf("a large body: %d", status)
	}
	if status, _ := request(t, http.MethodGet, url, "", bearer); status != http.StatusMethodNotAllowed {
		t.Errorf("asking for a stream: %d", status)
	}
}

func TestWorkerRoutes(t *testing.T) {
	s := newShell(t, "WEATHERWAKE_HTTP_TOKEN=sesame")
	s.expect("register "+lift+"--lead-hours 12", 0)
	url := s.serve("worker --http 127.0.0.1:0")
	for path, want := range map[string]int{"/healthz": 200, "/readyz": 200, "/metrics": 401} {
		if status, _ := request(t, http.MethodGet, url+path, ""); status != want {
			t.Errorf("%s without the token: %d, want %d", path, status, want)
		}
	}

	// The worker's first check is under way. Each request takes long enough to pace this.
	var metrics string
	for tries := 0; tries < 5000 && !strings.Contains(metrics, `weatherwake_events_total{type="wake.met"} 1`); tries++ {
		_, metrics = request(t, http.MethodGet, url+"/metrics", "", bearer)
	}
	_, metrics = request(t, http.MethodGet, url+"/metrics", "", bearer)
	for _, want := range []string{
		"weatherwake_checks_total 1", "weatherwake_upstream_calls_total 1", "weatherwake_due_lag_seconds_count 1",
		`weatherwake_budget_left{budget="checks"} 199`, "weatherwake_outbox_pending 1", "weatherwake_outbox_oldest_age_seconds 0",
		`weatherwake_check_failures_total{reason="transient"} 0`, "weatherwake_store_up 1",
	} {
		if !strings.Contains(metrics, want+"\n") {
			t.Errorf("the metrics lack %s", want)
		}
	}
}
