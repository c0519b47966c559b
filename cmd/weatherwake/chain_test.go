package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// chain is an agent's server, a worker and a receiver, as separate processes.
type chain struct {
	*testing.T
	bin      string
	env      []string
	receiver *programs.Server
	requests atomic.Int32 // to the sources
}

func newChain(t *testing.T, bin string, replies map[string]string) *chain {
	c := &chain{T: t, bin: bin}
	sources := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.requests.Add(1)
		for prefix, body := range replies {
			if strings.HasPrefix(r.URL.Path, prefix) {
				fmt.Fprint(w, body)
				return
			}
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(sources.Close)
	c.env = programs.Environ(t, sources.URL, "WEATHERWAKE_WEBHOOK_SECRET="+webhook.NewSecret())
	c.receiver = programs.Serve(t, programs.Command(t, c.env, filepath.Join(bin, "weatherwake-receiver"), "--addr", "127.0.0.1:0"))
	c.env = append(c.env, "WEATHERWAKE_WEBHOOK_URL="+c.receiver.URL+"/any/path")
	return c
}

func (c *chain) ok(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// call connects to the MCP server over stdio, calls one tool and disconnects.
func call[Out any](c *chain, tool, arguments string) (out Out) {
	c.Helper()
	agent, err := client.NewStdioMCPClient(filepath.Join(c.bin, "weatherwake-mcp"), c.env)
	c.ok(err)
	defer agent.Close()
	_, err = agent.Initialize(c.Context(), mcp.InitializeRequest{})
	c.ok(err)
	result, err := agent.CallTool(c.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}})
	c.ok(err)
	if result.IsError {
		c.Fatalf("%s: %v", tool, result.Content)
	}
	data, err := json.Marshal(result.StructuredContent)
	c.ok(err)
	c.ok(json.Unmarshal(data, &out))
	return out
}

// work runs the worker twice, and returns the one event that the receiver resumed.
func (c *chain) work() (event webhook.Event) {
	c.Helper()
	for range 2 {
		programs.Output(c, programs.Command(c, c.env, filepath.Join(c.bin, "weatherwake-worker"), "--once"))
	}
	var jobs struct{ Items []struct{ Key string } }
	c.ok(json.Unmarshal(programs.Output(c, programs.Command(c, c.env, filepath.Join(c.bin, "weatherwake-receiver"), "jobs", "--json")), &jobs))
	if len(jobs.Items) != 1 {
		c.Fatalf("the receiver has the jobs %v, want one", jobs.Items)
	}
	c.ok(json.NewDecoder(c.receiver.Stdout).Decode(&event))
	w := call[wake.Wake](c, "wake_status", `{"wake_id":"`+event.WakeID+`"}`)
	if w.Delivery.Status != "delivered" || jobs.Items[0].Key != "wake:"+w.ID {
		c.Errorf("the wake's delivery is %+v, and its job %v", w.Delivery, jobs.Items[0])
	}
	return event
}

var stamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\+00:00|Z)`)

// shifted moves every time in a reply by as much as takes from to to.
func shifted(reply, from string, to time.Time) string {
	origin, _ := time.Parse(time.RFC3339, from)
	return stamp.ReplaceAllStringFunc(reply, func(text string) string {
		t, _ := time.Parse(time.RFC3339, text)
		return t.Add(to.Sub(origin)).Format(time.RFC3339)
	})
}

// Invented replies, in which the gusts drop at 04:00.
const (
	madeUpStart = "2027-03-01T00:00:00Z"
	madeUpPoint = `{"properties":{"gridId":"BMX","gridX":32,"gridY":69,"timeZone":"America/Chicago"}}`
	madeUpGrid  = `{"properties":{"updateTime":"2027-03-01T00:00:00Z",
		"windGust":{"uom":"wmoUnit:km_h-1","values":[{"validTime":"2027-03-01T00:00:00Z/PT4H","value":45},{"validTime":"2027-03-01T04:00:00Z/P2D","value":27.78}]},
		"quantitativePrecipitation":{"uom":"wmoUnit:mm","values":[{"validTime":"2027-03-01T00:00:00Z/P2D","value":0}]}}}`
	madeUpPlaces = `{"results":[{"id":1,"name":"Oslo","latitude":59.9127,"longitude":10.7461,"timezone":"Europe/Oslo","country":"Norway","country_code":"NO"}]}`
)

func osloForecasts(hour time.Time) (openMeteo, metNorway string) {
	var times, gusts, dry, series []string
	for i := range 50 {
		at, gust := hour.Add(time.Duration(i)*time.Hour), 5 // m/s
		if i < 4 {
			gust = 15
		}
		// Open-Meteo stamps a gust at the end of its hour.
		times, gusts, dry = append(times, fmt.Sprint(at.Add(time.Hour).Unix())), append(gusts, fmt.Sprint(gust)), append(dry, "0")
		series = append(series, fmt.Sprintf(`{"time":%q,"data":{"instant":{"details":{"wind_speed_of_gust":%d}},"next_1_hours":{"details":{"precipitation_amount":0}}}}`,
			at.Format(time.RFC3339), gust))
	}
	join := func(items []string) string { return "[" + strings.Join(items, ",") + "]" }
	return `{"timezone":"Europe/Oslo","utc_offset_seconds":3600,"hourly_units":{"time":"unixtime","wind_gusts_10m":"m/s","precipitation":"mm"},
			"hourly":{"time":` + join(times) + `,"wind_gusts_10m":` + join(gusts) + `,"precipitation":` + join(dry) + `}}`,
		`{"properties":{"meta":{"updated_at":"` + hour.Format(time.RFC3339) + `","units":{"wind_speed_of_gust":"m/s","precipitation_amount":"mm"}},"timeseries":` + join(series) + `}}`
}

func TestChain(t *testing.T) {
	bin := programs.Build(t, "weatherwake-mcp", "weatherwake-worker", "weatherwake-receiver")
	hour := time.Now().UTC().Truncate(time.Hour)
	const lift = `"rules":["wind_gust_kmh < 30","precip_mm <= 0"],"for_hours":3,"resume":{"run":9007199254740993}`

	expectMet := func(c *chain, source string) webhook.Event {
		c.Helper()
		e := c.work()
		if e.Type != webhook.Met || !e.Window.Start.Equal(hour.Add(4*time.Hour)) || e.Source != source || e.Attribution == "" || string(e.Resume) != `{"run":9007199254740993}` {
			c.Fatalf("got %+v with the window %+v; want one from %s, 4 hours after %v", e, e.Window, source, hour)
		}
		return e
	}
	nws := func(t *testing.T, point, grid string) {
		c := newChain(t, bin, map[string]string{"/points/33.211,-87.566": point, "/gridpoints/BMX/32,69": grid})
		call[wake.Wake](c, "register_wake", `{"location":{"latitude":33.211,"longitude":-87.566},`+lift+`}`)
		if n := c.requests.Load(); n != 0 {
			t.Errorf("registering made %d requests", n)
		}
		if e := expectMet(c, "nws"); e.Window.Hours[0].Values["wind_gust_kmh"] != 27.78 || e.Stats.UpstreamCalls != 2 || c.requests.Load() != 2 {
			t.Errorf("the first hour is %+v, after %+v and %d requests", e.Window.Hours[0], e.Stats, c.requests.Load())
		}
	}

	t.Run("an invented NWS grid", func(t *testing.T) { nws(t, madeUpPoint, shifted(madeUpGrid, madeUpStart, hour)) })

	// Its gusts are above 30 km/h from 20:00 to 23:00, and it is dry.
	t.Run("a recorded NWS grid", func(t *testing.T) {
		grid := testenv.Recorded(t, "nws/gridpoint-BMX-32-69-2024-02-23.json")
		nws(t, string(testenv.Recorded(t, "nws/points-BMX-32-69.json")), shifted(string(grid), "2024-02-23T19:00:00Z", hour))
	})

	t.Run("expiry needs no call", func(t *testing.T) {
		then := clockwork.NewFakeClockAt(hour.Add(-10 * time.Hour))
		c := newChain(t, bin, map[string]string{"/points/": madeUpPoint, "/gridpoints/": shifted(madeUpGrid, madeUpStart, then.Now())})
		for _, args := range [][]string{
			{"register", "--lat=33.211", "--lng=-87.566", "--rule=wind_gust_kmh < 30", "--for-hours=3", "--within-hours=5"},
			{"worker", "--once"},
		} {
			if status := cli.Run(t.Context(), "", cli.Process{Args: args, Environ: c.env, Stdout: t.Output(), Stderr: t.Output(), Clock: then}); status != 0 {
				t.Fatalf("%v: exit status %d", args, status)
			}
		}
		before := c.requests.Load()
		if e := c.work(); e.Type != webhook.Expired || e.Reason != webhook.NoWindow || e.Closest == nil || c.requests.Load() != before {
			t.Errorf("got %+v after %d more requests", e, c.requests.Load()-before)
		}
	})

	t.Run("a station tells the outcome and teaches the next worker", func(t *testing.T) { followStation(t, bin) })

	openMeteo, metNorway := osloForecasts(hour)
	for source, replies := range map[string]map[string]string{
		"open-meteo": {"/v1/search": madeUpPlaces, "/weatherapi/": metNorway, "/v1/forecast": openMeteo},
		"met-norway": {"/v1/search": madeUpPlaces, "/weatherapi/": metNorway},
	} {
		t.Run("Oslo with no key, from "+source, func(t *testing.T) {
			c := newChain(t, bin, replies)
			found := call[struct {
				Items []struct {
					ID string `json:"location_id"`
				}
			}](c, "weather_search_locations", `{"query":"Oslo"}`)
			call[wake.Wake](c, "register_wake", `{"location":{"location_id":"`+found.Items[0].ID+`"},`+lift+`}`)
			expectMet(c, source)
		})
	}
}
