//go:build integration

package engines_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

func buildTemporalExample(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "example")
	offline := func(args ...string) ([]byte, error) {
		cmd := programs.Command(t, append(os.Environ(), "GOPROXY=off"), "go", args...)
		cmd.Dir = filepath.Join(testenv.Root(t), "examples", "temporal")
		return cmd.CombinedOutput()
	}
	if out, err := offline("list", "-deps", "-f", "{{/**/}}"); err != nil {
		testenv.Missing(t, "`go mod tidy` to be run in examples/temporal:\n"+string(out))
	}
	if out, err := offline("build", "-buildvcs=false", "-ldflags=-s -w", "-o", path); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return path
}

// startTemporal returns the addresses of a new server's gRPC and HTTP APIs.
func startTemporal(t *testing.T, program string) (grpc, url string) {
	grpcPort, httpPort := freePort(t), freePort(t)
	env := []string{"HOME=" + t.TempDir(), "TEMPORAL_VERSION_CHECK_DISABLED=1"}
	background(t, programs.Command(t, env, program, "server", "start-dev", "--headless", "--log-level", "error",
		"--ip", "127.0.0.1", "--port", grpcPort, "--http-port", httpPort))
	url = "http://127.0.0.1:" + httpPort
	eventually(t, "Temporal is ready", func() bool {
		resp, err := http.Get(url + "/api/v1/namespaces/default")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
	return "127.0.0.1:" + grpcPort, url
}

// history is what has happened to a run.
type history struct {
	signals int
	results []outcome
}

func readHistory(t *testing.T, workflowURL string) (h history) {
	type event struct {
		EventType string
		Completed struct{ Result []outcome } `json:"workflowExecutionCompletedEventAttributes"`
	}
	reply := decode[struct{ History struct{ Events []event } }](t, request(t, http.MethodGet, workflowURL+"/history", "", http.StatusOK))
	for _, e := range reply.History.Events {
		if e.EventType == "EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED" {
			h.signals++
		}
		h.results = append(h.results, e.Completed.Result...)
	}
	return h
}

func TestTemporal(t *testing.T) {
	t.Parallel()
	temporal := testenv.Program(t, "temporal")
	example, bin := buildTemporalExample(t), programs.Build(t, "weatherwake")

	for name, s := range scenarios() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, bin)
			grpc, url := startTemporal(t, temporal)
			background(t, programs.Command(t, r.env, example, "-temporal", grpc, "-store", filepath.Join(r.dataDir, "weatherwake.db")))
			workflow := url + "/api/v1/namespaces/default/workflows/lift-42"
			request(t, http.MethodPost, workflow,
				`{"workflowType":{"name":"Lift"},"taskQueue":{"name":"lifts"},"requestId":"start","input":[`+s.request+`]}`, http.StatusOK)
			id := r.parked()

			// The first receiver stores the event, cannot reach Temporal, and dies.
			outage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				_, _ = io.Copy(io.Discard, req.Body)
				w.WriteHeader(http.StatusServiceUnavailable)
			}))
			defer outage.Close()
			r.startReceiver("temporal", outage.URL)
			w := r.deliver(id)
			eventually(t, "an attempt has failed", func() bool { return r.job().Detail != "" })
			r.receiver.Kill()
			if h, job := readHistory(t, workflow), r.job(); h.signals != 0 || len(h.results) != 0 || job.State != resume.Pending {
				t.Fatalf("the run is not parked: it has %+v, and its job is %s", h, job.State)
			}

			r.startReceiver("temporal", url)
			r.deliverAgain(w)
			r.awaitResumed()
			var h history
			eventually(t, "the run goes on", func() bool {
				h = readHistory(t, workflow)
				return len(h.results) > 0
			})
			if h.signals != 1 {
				t.Errorf("the run had %d signals, want one", h.signals)
			}
			r.expect(h.results[0], s.action, w)
		})
	}
}
