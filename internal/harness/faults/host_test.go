package faults_test

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// host is one process: an engine with its own memory, clock and luck.
type host struct {
	*wake.Engine
	w *world
}

func (w *world) host() host { return w.hostWith(w.clock, safe) }

func (w *world) hostWith(clock clockwork.Clock, h hazard) host {
	db, log := riskyStore{w.store, h, &w.witness}, w.logger()
	client := must(forecast.New(forecast.Config{
		Sources: w.newSources(), Store: db, MaxCallsPerDay: w.checksPerDay, MaxLookupsPerDay: w.lookupsPerDay, Limits: w.limits,
		HTTPClient: &http.Client{Transport: w.wireToSource(clock, h)}, RetryWait: -1, Clock: clock, Logger: log,
	}))
	var notifier wake.Notifier = must(webhook.NewSender(webhook.SenderConfig{
		URL: "http://127.0.0.1" + targetPath, Secrets: must(webhook.ParseSecrets(signingSecret)),
		HTTPClient: &http.Client{Transport: w.wireToTarget(h)}, Now: clock.Now,
	}))
	if w.wrapNotifier != nil {
		notifier = w.wrapNotifier(notifier)
	}
	var targets map[string]wake.Notifier
	if w.namedTargets != nil {
		targets = w.namedTargets(h)
	}
	return host{must(wake.New(wake.Config{
		Store: db, Forecast: client, Notifier: notifier, Targets: targets, MaxLive: w.maxLive, Clock: clock, Logger: log,
		MaxCallsPerOwner: func(owner string) int { return w.callsPerOwner[owner] },
		Hooks:            wake.Hooks{CheckedContext: func(_ context.Context, r wake.CheckReport) { w.told(r.WakeID, r.Status) }},
	})), w}
}

func (w *world) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(&w.witness, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

// skewed is a clock that is wrong by an offset.
type skewed struct {
	clockwork.Clock
	by time.Duration
}

func (c skewed) Now() time.Time                  { return c.Clock.Now().Add(c.by) }
func (c skewed) Since(t time.Time) time.Duration { return c.Now().Sub(t) }
func (c skewed) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }

// register, cancel and tick tell the witness what their caller was told.

func (h host) register(spec wake.Spec) (wake.Wake, error) {
	v, err := h.Register(context.Background(), spec)
	if h.w.seeError(err); err == nil {
		h.w.acknowledged(v)
	}
	return v, err
}

func (h host) cancel(id string) error {
	v, err := h.Cancel(context.Background(), id)
	if settled := asSettled(err); settled != nil {
		v.Status = settled.Status
	}
	h.w.told(id, v.Status)
	h.w.seeError(err)
	return err
}

func (h host) tick(ctx context.Context) error {
	err := h.Tick(ctx)
	h.w.seeError(err)
	return err
}

func (h host) mustRegister(spec wake.Spec) string {
	h.w.t.Helper()
	v, err := h.register(spec)
	if err != nil {
		h.w.t.Fatalf("Register: %v", err)
	}
	return v.ID
}

func (h host) mustTick() {
	h.w.t.Helper()
	if err := h.tick(context.Background()); err != nil {
		h.w.t.Errorf("Tick: %v", err)
	}
}

// tickFor ticks at once, and after each step until the span has passed.
func (h host) tickFor(span, step time.Duration) {
	h.w.t.Helper()
	for h.mustTick(); span > 0; span -= step {
		h.w.pass(step)
		h.mustTick()
	}
}

// run starts Run, and returns a function that stops it and waits.
func (h host) run() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- h.Run(ctx) }()
	return func() {
		cancel()
		if err := <-done; err != nil {
			h.w.t.Errorf("Run: %v", err)
		}
	}
}

func (h host) get(id string) wake.Wake { return must(h.Get(context.Background(), id)) }

// expect checks a wake's status and that of its delivery, as in "met/delivered".
func (h host) expect(id, want string) wake.Wake {
	h.w.t.Helper()
	v := h.get(id)
	if got := string(v.Status) + "/" + string(v.Delivery.Status); got != want {
		h.w.t.Errorf("the wake is %s, want %s; last error: %+v", got, want, cmp.Or(v.LastError, &wake.CheckError{}))
	}
	return v
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func says(t *testing.T, err *wake.CheckError, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Message, want) {
		t.Errorf("the last error is %+v, want one that says %q", err, want)
	}
}
