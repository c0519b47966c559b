package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
)

// costlySearch returns the fields of a search of 50 sites with 32 long rules. No two
// searches have the same rules, so that none can reuse another's work.
func costlySearch(n int64) (locations, rest string) {
	var sites, rules []string
	for i := range 50 {
		sites = append(sites, fmt.Sprintf(`{"latitude":%d,"longitude":10}`, i))
	}
	for i := range 32 {
		rules = append(rules, fmt.Sprintf(`"sum precip_mm < %d.%06d or wind_gust_kmh < 29 or temperature_c > 11 or dew_spread_c > 3 `+
			`during start-%dh..end+%dh missing ok"`, 5+i, n, 1+i, 48+i))
	}
	rest = `"source":"synthetic","for_hours":24,"within_hours":384,"confidence":0.99,"rules":[` + strings.Join(rules, ",") + "]"
	return `"locations":[` + strings.Join(sites, ",") + `],"order":"likeliest","limit":100,`, rest
}

// costly is a kind of request. One with a format posts a [costlySearch]. One without
// reads costly wakes, which were parked and checked before.
type costly struct{ path, format string }

// BenchmarkSharing times one owner's register, get and cancel, alone and while
// another keeps 128 of the costliest requests under way.
func BenchmarkSharing(b *testing.B) {
	sources := httptest.NewServer(http.NotFoundHandler())
	b.Cleanup(sources.Close)
	program := filepath.Join(programs.Build(b, "weatherwake"), "weatherwake")
	const site = `"location":{"latitude":1,"longitude":10},`
	var (
		windows  = costly{"/v1/windows", "{%s%s}"}
		tool     = costly{"/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"find_windows","arguments":{%s%s}}}`}
		previews = costly{"/v1/previews", "{%.0s" + site + "%s}"}
		wakes    = costly{"/v1/wakes", "{%.0s" + site + "%s}"}
		gets     = costly{path: "/v1/wakes/WAKE"}
		lists    = costly{path: "/v1/wakes?limit=500"}
		calendar = costly{path: "/calendar.ics"}
	)
	for _, load := range []struct {
		name   string
		kinds  []costly
		parked int
	}{
		{"windows", []costly{windows}, 0},
		{"tool", []costly{tool}, 0},
		{"previews", []costly{previews}, 0},
		{"wakes", []costly{wakes}, 0},
		{"gets", []costly{gets}, 1},
		{"lists", []costly{lists}, 500},
		{"calendar", []costly{calendar}, 500},
		{"mixed", []costly{windows, tool, previews, wakes, gets, lists, calendar}, 500},
	} {
		b.Run(load.name, func(b *testing.B) {
			env := programs.Environ(b, sources.URL, "WEATHERWAKE_OWNER_TOKENS=acme:acme,birch:birch", "WEATHERWAKE_MAX_LOOKUPS_PER_DAY=10000000")
			cmd := programs.Command(b, env, program, "serve", "--http", "127.0.0.1:0")
			c := caller{b, programs.Serve(b, cmd).URL, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}}
			id := c.park(load.parked)
			if id != "" {
				if out, err := programs.Command(b, env, program, "worker", "--once").CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
			}
			var alone, shared []time.Duration
			var served int64
			for b.Loop() { // in turns, so that both meet the same machine
				alone = append(alone, c.timeCheapCalls()...)
				stop := c.flood(load.kinds, id)
				shared = append(shared, c.timeCheapCalls()...)
				served += stop()
			}
			slices.Sort(alone)
			slices.Sort(shared)
			for name, i := range map[string]int{"median": len(alone) / 2, "p90": len(alone) * 9 / 10} {
				b.ReportMetric(alone[i].Seconds()*1000, name+"-alone-ms")
				b.ReportMetric(float64(shared[i])/float64(alone[i]), name+"-ratio")
			}
			b.ReportMetric(float64(served), "costly-served")
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if m := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); m != nil {
				kB, _ := strconv.ParseFloat(string(m[1]), 64)
				b.ReportMetric(kB/1000, "peak-MB")
			}
		})
	}
}

type caller struct {
	*testing.B
	url    string
	client *http.Client
}

func (c caller) call(ctx context.Context, owner, method, path, body string) (status int, reply []byte) {
	req, _ := http.NewRequestWithContext(ctx, method, c.url+path, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+owner)
	req.Header.Set("Content-Type", "application/json")
	resp, err := c.client.Do(req)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer resp.Body.Close()
	reply, _ = io.ReadAll(resp.Body)
	return resp.StatusCode, reply
}

// park registers costly wakes that see no window, each on its own site, and returns
// the last one's id.
func (c caller) park(wakes int) string {
	var w struct {
		ID string `json:"wake_id"`
	}
	for i := range wakes {
		_, rest := costlySearch(costlyRequests.Add(1))
		never := strings.NewReplacer("precip_mm < ", "precip_mm > 90", "< 29", "< 0.1", "> 11", "> 50", "> 3 ", "> 50 ")
		body := fmt.Sprintf(`{"location":{"latitude":%d,"longitude":%d},%s}`, i/100, i%100, never.Replace(rest))
		status, reply := c.call(c.Context(), "acme", http.MethodPost, "/v1/wakes", body)
		if json.Unmarshal(reply, &w) != nil || status != http.StatusCreated {
			c.Fatalf("%d %.300s", status, reply)
		}
	}
	return w.ID
}

// timeCheapCalls returns the time of each register, get and cancel together, at a pace
// within an owner's rate.
func (c caller) timeCheapCalls() (took []time.Duration) {
	const request = `{"location":{"latitude":35,"longitude":-78},"source":"synthetic","rules":["wind_gust_kmh < 30"]}`
	pace := time.NewTicker(50 * time.Millisecond)
	defer pace.Stop()
	for range 60 {
		<-pace.C
		began := time.Now()
		var w struct {
			ID string `json:"wake_id"`
		}
		_, reply := c.call(c.Context(), "birch", http.MethodPost, "/v1/wakes", request)
		_ = json.Unmarshal(reply, &w)
		for _, method := range []string{http.MethodGet, http.MethodDelete} {
			if status, _ := c.call(c.Context(), "birch", method, "/v1/wakes/"+w.ID, ""); status != http.StatusOK {
				c.Fatalf("%s gave %d, after %s", method, status, reply)
			}
		}
		took = append(took, time.Since(began))
	}
	return took
}

var costlyRequests atomic.Int64

// flood sends requests without pause, and returns once the first has been answered.
func (c caller) flood(kinds []costly, wakeID string) (stop func() (served int64)) {
	ctx, cancel := context.WithCancel(c.Context())
	var senders sync.WaitGroup
	var served atomic.Int64
	answered := make(chan struct{})
	first := sync.OnceFunc(func() { close(answered) })
	for i := range 128 {
		kind := kinds[i%len(kinds)]
		senders.Go(func() {
			defer first()
			for ctx.Err() == nil {
				method, body := http.MethodGet, ""
				if kind.format != "" {
					locations, rest := costlySearch(costlyRequests.Add(1))
					method, body = http.MethodPost, fmt.Sprintf(kind.format, locations, rest)
				}
				status, reply := c.call(ctx, "acme", method, strings.Replace(kind.path, "WAKE", wakeID, 1), body)
				switch {
				case status == http.StatusTooManyRequests || ctx.Err() != nil:
				case status/100 == 2 && !strings.Contains(string(reply), `"isError":true`):
					served.Add(1)
					first()
				default:
					c.Errorf("%d %.300s", status, reply)
					return
				}
			}
		})
	}
	<-answered
	return func() int64 {
		cancel()
		senders.Wait()
		return served.Load()
	}
}
