package resume_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jonboulle/clockwork"
	"go.uber.org/goleak"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/memory"
)

func TestMain(m *testing.M) {
	actAsCommand()
	goleak.VerifyTestMain(m,
		// An adapter's idle connections end when its server does, a moment later.
		goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"),
		goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// event returns an event with an id such as "a1", and value as its resume value.
func event(kind webhook.EventType, wake string, sequence int, value any) webhook.Message {
	e := webhook.Event{
		Type: kind, WakeID: wake, Sequence: sequence, WebhookID: fmt.Sprint(wake, sequence), Timestamp: noon,
		Label: "<lift> & $(go) 😀", Resume: must(json.Marshal(value)),
	}
	if kind == webhook.Met {
		e.Window = &webhook.Window{Start: noon.Add(time.Hour), End: noon.Add(2 * time.Hour)}
	}
	return webhook.Message{ID: e.WebhookID, Body: must(e.Encode())}
}

func met(wake string, sequence int) webhook.Message { return event(webhook.Met, wake, sequence, nil) }

func delivery(m webhook.Message) resume.Delivery {
	return resume.Delivery{Message: m, Event: must(m.Event()), Now: noon}
}

// rig is a worker on a simulated clock.
type rig struct {
	*resume.Worker
	t     *testing.T
	clock *clockwork.FakeClock
	queue resume.Queue
}

func newRig(t *testing.T, cfg resume.Config) *rig {
	r := &rig{t: t, clock: clockwork.NewFakeClockAt(noon), queue: cfg.Queue}
	if r.queue == nil {
		r.queue = memory.New()
	}
	cfg.Clock, cfg.Queue = r.clock, r.queue
	r.Worker = must(resume.New(cfg))
	return r
}

func (r *rig) accept(messages ...webhook.Message) *rig {
	r.t.Helper()
	for _, m := range messages {
		if err := r.Accept(r.t.Context(), m, must(m.Event())); err != nil {
			r.t.Fatal(err)
		}
	}
	return r
}

// pass ticks now, and then after every step until d has passed.
func (r *rig) pass(d, step time.Duration) *rig {
	r.t.Helper()
	for end := r.clock.Now().Add(d); ; r.clock.Advance(step) {
		if err := r.Tick(r.t.Context()); err != nil {
			r.t.Fatal(err)
		}
		if !r.clock.Now().Before(end) {
			return r
		}
	}
}

func (r *rig) tick() *rig { return r.pass(0, 0) }

func (r *rig) job(id string) resume.Job { return must(r.queue.Get(r.t.Context(), id)) }

// shows checks every job's id and state, as in "a1 sent".
func (r *rig) shows(want ...string) {
	r.t.Helper()
	var got, details []string
	for _, job := range must(r.queue.List(r.t.Context(), resume.Query{})) {
		got, details = append(got, job.ID+" "+string(job.State)), append(details, job.Detail)
	}
	equal(r.t, fmt.Sprintf("jobs with the details %q", details), got, want)
}

// log is a list that handlers and resumers may add to at once.
type log struct {
	mu    sync.Mutex
	lines []string
}

func (l *log) add(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, line)
}

func (l *log) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lines
}

// Resume makes a log a resumer that notes each event's id.
func (l *log) Resume(_ context.Context, d resume.Delivery) (resume.State, error) {
	l.add(d.Message.ID)
	return resume.Resumed, nil
}

func serve(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

// listen serves a receiver with a guard, and returns a sender to it.
func listen(t *testing.T, guard webhook.Guard, now func() time.Time) *webhook.Sender {
	secrets := must(webhook.ParseSecrets(webhook.NewSecret()))
	url := serve(t, must(webhook.NewHandler(webhook.HandlerConfig{Secrets: secrets, Guard: guard, Now: now})))
	return must(webhook.NewSender(webhook.SenderConfig{URL: url, Secrets: secrets, Now: now}))
}

func send(t *testing.T, sender *webhook.Sender, messages ...webhook.Message) {
	t.Helper()
	for _, m := range messages {
		if err := sender.Notify(t.Context(), m); err != nil {
			t.Error(err)
		}
	}
}
