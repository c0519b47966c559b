//go:build integration

// Package engines_test runs the examples on real workflow engines, with the
// real programs.
package engines_test

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

const patience = 90 * time.Second

// scenario is a wake, and how the run that parks on it must go on.
type scenario struct{ request, action string }

func scenarios() map[string]scenario {
	const site = `"location":{"latitude":35.7796,"longitude":-78.6382},"source":"synthetic"`
	return map[string]scenario{
		// The notice keeps the window from starting while the test runs.
		"met": {`{` + site + `,"rules":["wind_gust_kmh < 30"],"for_hours":3,"min_notice_hours":1,"lead_hours":24}`, "schedule"},
		// An hour stops fitting a moment after it is registered.
		"expired": {`{` + site + `,"rules":["wind_gust_kmh < 1"],"within_hours":1}`, "give_up"},
	}
}

// outcome is what both examples return.
type outcome struct {
	Action string
	Window *webhook.Window
	Reason webhook.Reason
}

// rig is one installation: a store, a secret and a receiver.
type rig struct {
	*testing.T
	program, dataDir string
	env              []string
	receiver         *programs.Server
}

func newRig(t *testing.T, bin string) *rig {
	sources := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a source was asked for %s", r.URL)
	}))
	t.Cleanup(sources.Close)
	r := &rig{T: t, program: filepath.Join(bin, "weatherwake"), dataDir: t.TempDir()}
	r.env = programs.Environ(t, sources.URL, "WEATHERWAKE_DATA_DIR="+r.dataDir, "WEATHERWAKE_WEBHOOK_SECRET="+webhook.NewSecret())
	return r
}

func (r *rig) command(args ...string) *exec.Cmd {
	return programs.Command(r, r.env, r.program, args...)
}

func (r *rig) startReceiver(engine, url string) {
	r.env = append(r.env, "WEATHERWAKE_RESUME_URL="+url)
	r.receiver = programs.Serve(r, r.command("receiver", "--addr", "127.0.0.1:0", "--resume", engine))
	r.env = append(r.env, "WEATHERWAKE_WEBHOOK_URL="+r.receiver.URL)
}

func ask[T any](r *rig, args ...string) T {
	r.Helper()
	return decode[T](r, programs.Output(r, r.command(append(args, "--json")...)))
}

// parked waits for a run to register its wake, and returns the wake's id.
func (r *rig) parked() string {
	r.Helper()
	var page wake.Page
	eventually(r, "the run registers a wake", func() bool {
		page = ask[wake.Page](r, "list")
		return len(page.Items) > 0
	})
	if len(page.Items) != 1 || page.Items[0].Status != wake.Pending {
		r.Fatalf("the wakes are %+v, want one pending", page.Items)
	}
	return page.Items[0].ID
}

// deliver runs the worker until the receiver has taken the wake's event.
func (r *rig) deliver(id string) (w wake.Wake) {
	r.Helper()
	eventually(r, "the event is delivered", func() bool {
		programs.Output(r, r.command("worker", "--once"))
		w = ask[wake.Wake](r, "status", id)
		return w.Delivery.Status == "delivered"
	})
	return w
}

// deliverAgain sends the wake's event to the receiver once more.
func (r *rig) deliverAgain(w wake.Wake) {
	r.Helper()
	programs.Output(r, r.command("redeliver", w.Delivery.Events[0].WebhookID))
	if done := ask[struct{ Delivered int }](r, "worker", "--once"); done.Delivered != 1 {
		r.Fatalf("the worker delivered %d events, want the one again", done.Delivered)
	}
}

// job returns the receiver's job, of which there must be just one.
func (r *rig) job() resume.Job {
	r.Helper()
	jobs := ask[struct{ Items []resume.Job }](r, "receiver", "jobs").Items
	if len(jobs) != 1 {
		r.Fatalf("the receiver has the jobs %+v, want one", jobs)
	}
	return jobs[0]
}

func (r *rig) awaitResumed() {
	r.Helper()
	eventually(r, "the job is settled", func() bool { return r.job().State != resume.Pending })
	if job := r.job(); job.State != resume.Resumed {
		r.Fatalf("the job is %s: %s", job.State, job.Detail)
	}
}

// expect checks that the run went on with what the wake settled on.
func (r *rig) expect(got outcome, action string, w wake.Wake) {
	r.Helper()
	if got.Action != action || got.Reason != w.Reason {
		r.Fatalf("the run gave %+v; want %s with the reason %q", got, action, w.Reason)
	}
	if action != "schedule" {
		if w.Status != wake.Expired || got.Reason == "" || got.Window != nil {
			r.Errorf("the run gave %+v for a wake that is %s", got, w.Status)
		}
		return
	}
	if diff := cmp.Diff([]time.Time{w.Window.Start, w.Window.End}, []time.Time{got.Window.Start, got.Window.End}); diff != "" {
		r.Errorf("the window (-wake +run):\n%s", diff)
	}
	if hours := got.Window.Hours; len(hours) != 3 || hours[0].Values["wind_gust_kmh"] == 0 {
		r.Errorf("the run got the hours %+v, want three with their gusts", hours)
	}
}

// eventually polls, since other processes have no clock that a test can move.
func eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	limit := time.Now().Add(patience)
	for tick := time.Tick(100 * time.Millisecond); !done(); <-tick {
		if time.Now().After(limit) {
			tb.Fatalf("timed out before %s", what)
		}
	}
}

// background starts a command that is killed when the test ends.
func background(tb testing.TB, cmd *exec.Cmd) {
	tb.Helper()
	cmd.Stderr = tb.Output()
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = cmd.Wait() }) // it was killed
}

func freePort(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// request makes a request that must be answered with the given status.
func request(tb testing.TB, method, url, body string, status int) []byte {
	tb.Helper()
	req, err := http.NewRequestWithContext(tb.Context(), method, url, strings.NewReader(body))
	if err != nil {
		tb.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := (&http.Client{Timeout: patience}).Do(req)
	if err != nil {
		tb.Fatal(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != status {
		tb.Fatalf("%s %s: %s, %v; want %d\n%s", method, url, resp.Status, err, status, reply)
	}
	return reply
}

func decode[T any](tb testing.TB, data []byte) (v T) {
	tb.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		tb.Fatalf("%v\n%s", err, data)
	}
	return v
}
