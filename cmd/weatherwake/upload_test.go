package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
)

// uploadTo starts a worker with some stations, and returns it with a function that
// sends a console's reading and fails unless that is acknowledged.
func uploadTo(tb testing.TB, cmd *exec.Cmd, stations int) (*programs.Server, func(station int, at time.Time)) {
	var tokens []string
	for i := range stations {
		tokens = append(tokens, fmt.Sprintf("mast-%d:token-%[1]d", i))
	}
	cmd.Env = append(cmd.Env, "WEATHERWAKE_STATION_TOKENS="+strings.Join(tokens, ","))
	worker := programs.Serve(tb, cmd)
	return worker, func(station int, at time.Time) {
		body := "PASSKEY=AB&stationtype=GW2000A&tempf=41.2&humidity=83&winddir=240&windspeedmph=9.17&windgustmph=14.99&solarradiation=120" +
			"&uv=1&baromrelin=29.9&totalrainin=31.406&dateutc=" + url.QueryEscape(at.UTC().Format(time.DateTime))
		request, _ := http.NewRequestWithContext(tb.Context(), http.MethodPost, fmt.Sprint(worker.URL, "/upload/token-", station), strings.NewReader(body))
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			tb.Fatal(err)
		}
		defer reply.Body.Close()
		if text, _ := io.ReadAll(reply.Body); reply.StatusCode != http.StatusOK {
			tb.Fatalf("%s: %s", reply.Status, text)
		}
	}
}

func offline(tb testing.TB) []string {
	sources := httptest.NewServer(http.NotFoundHandler())
	tb.Cleanup(sources.Close)
	return programs.Environ(tb, sources.URL)
}

func TestAnAcknowledgedReadingSurvivesAKill(t *testing.T) {
	program, env := filepath.Join(programs.Build(t, "weatherwake"), "weatherwake"), offline(t)
	hour := time.Now().Truncate(time.Hour).Add(-time.Hour)
	for i, command := range []string{"worker", "serve"} { // the second completes the hour that the first began
		server, upload := uploadTo(t, programs.Command(t, env, program, command, "--http", "127.0.0.1:0"), 1)
		upload(0, hour.Add(time.Duration(i)*time.Hour))
		server.Kill()
	}
	listed := programs.Output(t, programs.Command(t, env, program, "stations", "--json"))
	if !strings.Contains(string(listed), `"temperature_c"`) {
		t.Errorf("the station has no hour: %s", listed)
	}
}

// BenchmarkUploads reports the share of a core that a worker on SQLite spends on 1,000
// stations that upload every 16 seconds. The uploads come one at a time.
func BenchmarkUploads(b *testing.B) {
	const every = 16 * time.Second
	program := filepath.Join(programs.Build(b, "weatherwake"), "weatherwake")
	for _, c := range []struct{ stations, rounds int }{{1000, 8}, {25, 230}} { // the turn of an hour, and a whole hour
		b.Run(fmt.Sprintf("%d stations for %s", c.stations, time.Duration(c.rounds)*every), func(b *testing.B) {
			for b.Loop() {
				cmd := programs.Command(b, offline(b), program, "worker", "--http", "127.0.0.1:0")
				worker, upload := uploadTo(b, cmd, c.stations)
				first := time.Now().Truncate(time.Hour).Add(-2*time.Hour - time.Minute)
				for i := range c.rounds * c.stations {
					upload(i%c.stations, first.Add(time.Duration(i/c.stations)*every))
				}
				worker.Kill()
				each := (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()) / time.Duration(c.rounds*c.stations)
				b.ReportMetric(float64(each.Microseconds()), "cpu-µs/upload")
				b.ReportMetric(1000*each.Seconds()/every.Seconds(), "cores")
			}
		})
	}
}
