package resume_test

import (
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/sqlite"
)

// temporal is a real server. Its workflows have no worker, and need none: what
// reaches a run shows in its history.
type temporal struct{ url string }

func startTemporal(t *testing.T) temporal {
	program, addresses := testenv.Program(t, "temporal"), testenv.FreeAddresses(t, 2)
	testenv.Start(t, []string{"TEMPORAL_VERSION_CHECK_DISABLED=1"}, program,
		"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port(addresses[0]), "--http-port", port(addresses[1]))
	return temporal{"http://" + addresses[1]}
}

func (s temporal) workflow(id string) string {
	return s.url + "/api/v1/namespaces/default/workflows/" + url.PathEscape(id)
}

func (s temporal) park(t *testing.T, id string) {
	call(t, "POST", s.workflow(id), `{"workflowType":{"name":"Lift"},"taskQueue":{"name":"q"},"requestId":"start"}`)
}

func (s temporal) signals(t *testing.T, id string) (events []webhook.Event) {
	var reply struct {
		History struct {
			Events []struct {
				Signal struct {
					SignalName string
					Input      struct{ Payloads []struct{ Data []byte } }
				} `json:"workflowExecutionSignaledEventAttributes"`
			}
		}
	}
	// The default view of a payload rounds large numbers; this is what a worker gets.
	if err := json.Unmarshal(call(t, "GET", s.workflow(id)+"/history?noPayloadShorthand", ""), &reply); err != nil {
		t.Fatal(err)
	}
	for _, e := range reply.History.Events {
		if e.Signal.SignalName == "weatherwake" {
			for _, payload := range e.Signal.Input.Payloads {
				events = append(events, must(webhook.Message{Body: payload.Data}.Event()))
			}
		}
	}
	return events
}

func TestRealTemporal(t *testing.T) {
	server := startTemporal(t)
	resumer := must(resume.NewTemporal(resume.TemporalConfig{URL: server.url}))

	for _, kind := range []webhook.EventType{webhook.Met, webhook.Expired} {
		t.Run(string(kind)+" is signalled once across a crash", func(t *testing.T) {
			id := "lift 42?#%é " + string(kind)
			server.park(t, id)
			m := event(kind, "a", 1, object{"n": 9007199254740993, "workflow_id": id})
			file := filepath.Join(t.TempDir(), "queue.db")

			// The first receiver signals, and is gone before it can record that.
			queue := must(sqlite.Open(t.Context(), file))
			first := newRig(t, resume.Config{Queue: queue})
			send(t, listen(t, first, first.clock.Now), m)
			must(queue.Claim(t.Context(), noon, noon.Add(time.Minute), 1))
			must(resumer.Resume(t.Context(), delivery(m)))
			queue.Close()

			queue = must(sqlite.Open(t.Context(), file))
			defer queue.Close()
			second := newRig(t, resume.Config{Queue: queue, Resumer: resumer})
			send(t, listen(t, second, second.clock.Now), m)
			second.pass(time.Minute, time.Minute).shows("a1 resumed")
			equal(t, "signals", server.signals(t, id), []webhook.Event{must(m.Event())})
		})
	}

	t.Run("early events wait for the workflow", func(t *testing.T) {
		first, later := event(webhook.Met, "a", 1, "early"), event(webhook.Revoked, "a", 2, "early")
		r := newRig(t, resume.Config{Resumer: resumer}).accept(first, later).tick()
		r.shows("a1 pending", "a2 pending")
		server.park(t, "early")
		r.pass(time.Second, time.Second).shows("a1 resumed", "a2 resumed")
		equal(t, "signals", server.signals(t, "early"), []webhook.Event{must(first.Event()), must(later.Event())})
	})

	t.Run("a closed workflow is undeliverable", func(t *testing.T) {
		server.park(t, "closed")
		call(t, "POST", server.workflow("closed")+"/terminate", `{}`)
		newRig(t, resume.Config{Resumer: resumer}).accept(event(webhook.Met, "a", 1, "closed")).tick().shows("a1 undeliverable")
	})

	t.Run("an unknown namespace fails at once", func(t *testing.T) {
		lost := must(resume.NewTemporal(resume.TemporalConfig{URL: server.url, Namespace: "typo"}))
		if _, err := lost.Resume(t.Context(), delivery(event(webhook.Met, "a", 1, "x"))); !errors.Is(err, resume.ErrPermanent) {
			t.Errorf("got %v", err)
		}
	})
}
