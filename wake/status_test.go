package wake_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestStatusSaysWhyAWakeIsWaiting(t *testing.T) {
	stale := func(_ float64, f *forecast.Forecast) error {
		f.IssuedAt = hour(-48)
		return nil
	}
	for _, tc := range []struct {
		spec    wake.Spec
		weather weather
		meddle  func(float64, *forecast.Forecast) error
		budget  int
		want    string
	}{
		{spec: wake.Spec{NotBefore: hour(20)}, want: "the first check is at Mon 1 Mar 14:00 UTC"},
		{weather: calmDuring(20, 30), want: "A window shows at Mon 1 Mar 20:00 UTC. The wake fires when that is 6 h away"},
		{spec: wake.Spec{Confirmations: 3, Timezone: "Asia/Kolkata"}, weather: calmDuring(4, 9), want: "09:30 IST, seen on 1 of the 3 checks"},
		{spec: wake.Spec{Watch: true}, weather: calmDuring(4, 9), want: "Announced a window for Mon 1 Mar 04:00 UTC, and checks it"},
		{spec: wake.Spec{Repeat: true}, weather: calmDuring(4, 9), want: "waits for the next clear run"},
		{weather: calmDuring(0, 9), meddle: stale, want: "issued 48 hours ago"},
		{budget: -1, want: "budget of 0 calls a day"},
	} {
		r := newRig(t, tc.weather, func(_ *rig, cfg *forecast.Config) { cfg.MaxCallsPerDay = tc.budget })
		r.source.meddle = tc.meddle
		id := r.register(tc.spec)
		r.runTo(0)
		contains(t, "the reason", r.get(id).Waiting, tc.want)
	}
}

func TestStatusWarnsWhenNoWorkerTicks(t *testing.T) {
	r := newRig(t, calmDuring(), func(r *rig, _ *forecast.Config) { r.cfg.StoreName = "/data/wakes.db" })
	w, err := r.Register(t.Context(), lift(wake.Spec{}))
	r.ok(err)
	contains(t, "on registering", strings.Join(w.Warnings, " "), "No worker", "/data/wakes.db")
	r.runTo(0)
	equal(t, "after a tick", r.get(w.ID).Warnings, nil)
	r.clock.Advance(time.Hour)
	contains(t, "an hour on", strings.Join(r.get(w.ID).Warnings, " "), "since 2027-03-01T00:00:00Z")
}

func TestStatusShowsHowTheWindowMovedWithoutFetching(t *testing.T) {
	r := newRig(t, calmDuring(30, 40).until(5, calmDuring()).until(8, calmDuring(25, 40)))
	id := r.register(wake.Spec{})
	r.runTo(12)
	r.clock.Advance(2 * time.Hour)
	fetches := len(r.source.requests)

	w := r.get(id)
	equal(t, "sightings", w.Sightings, []wake.Sighting{{At: hour(0), Start: hour(30)}, {At: hour(6)}, {At: hour(9), Start: hour(25)}})
	if w.Confidence == nil || w.Basis == "" {
		t.Error("the expected window has no confidence")
	}
	chart, err := r.Chart(t.Context(), w, hour(14), hour(26))
	r.ok(err)
	equal(t, "hours charted", len(chart.Traces[0].Points), 12)
	equal(t, "fetches", len(r.source.requests), fetches)
}

func TestPreview(t *testing.T) {
	r := newRig(t, calmDuring(0, 3, 30, 40))
	r.clock.Advance(10 * time.Minute)
	p, err := r.Preview(t.Context(), lift(wake.Spec{}))
	r.ok(err)
	equal(t, "the window, however far off", since(p.Window.Start)+" "+since(p.Window.ClearUntil), "30 40")
	equal(t, "the hours", since(p.Hours[0].Start)+" "+since(p.Hours[len(p.Hours)-1].Start), "0 48")

	p, err = r.Preview(t.Context(), lift(wake.Spec{ForHours: 12}))
	r.ok(err)
	if p.Window != nil || p.Closest.Suggestion.ForHours != 10 {
		t.Errorf("with no window: %+v and %+v", p.Window, p.Closest)
	}

	health, err := r.Health(t.Context())
	r.ok(err)
	equal(t, "calls for checks and for lookups", []int{health.Checks.Used, health.Lookups.Used}, []int{0, 1})
}

func TestListPages(t *testing.T) {
	r := newRig(t, calmDuring())
	for label := range strings.SplitSeq("abcde", "") {
		if id := r.register(wake.Spec{Label: label}); label == "c" {
			_, err := r.Cancel(t.Context(), id)
			r.ok(err)
		}
	}
	for status, want := range map[wake.Status]string{"": "ed cb a ", "Pending": "ed ba ", "canceled": "c ", wake.Met: " "} {
		var got string
		for q := (wake.Query{Status: status, Limit: 2}); ; {
			page, err := r.List(t.Context(), q)
			r.ok(err)
			for _, w := range page.Items {
				got += w.Label
			}
			if got, q.Cursor = got+" ", page.NextCursor; q.Cursor == "" {
				break
			}
		}
		equal(t, "pages of "+string(status), got, want)
	}
	for field, q := range map[string]wake.Query{"status": {Status: "done"}, "cursor": {Cursor: "2"}, "limit": {Limit: 501}} {
		_, err := r.List(t.Context(), q)
		refused(t, err, field, "must be")
	}
}

func TestWhichRefusalsAreRetried(t *testing.T) {
	for _, tc := range []struct {
		status   int
		retryAll bool
		want     string
	}{
		{408, false, "pending"}, {429, false, "pending"}, {503, false, "pending"},
		{301, false, "failed"}, {401, false, "failed"}, {404, false, "failed"},
		{301, true, "pending"}, {404, true, "pending"}, {410, true, "failed"},
	} {
		r := newRig(t, calmDuring(0, 9), func(r *rig, _ *forecast.Config) { r.cfg.RetryAll = tc.retryAll })
		r.refuse = func(webhook.Event) error { return &webhook.StatusError{Status: tc.status} }
		id := r.register(wake.Spec{})
		r.runTo(0)
		d := r.get(id).Delivery
		if string(d.Status) != tc.want || d.Events[0].Attempts[0].HTTPStatus != tc.status {
			t.Errorf("%+v: %+v", tc, d)
		}
	}
}

func TestAFailedEventIsKeptAndCanBeSentAgain(t *testing.T) {
	r := newRig(t, calmDuring(0, 9))
	r.refuse = func(webhook.Event) error { return errors.New("unreachable") }
	id := r.register(wake.Spec{})
	r.runTo(71)
	equal(t, "within 72 hours", r.get(id).Delivery.Status, "pending")
	r.runTo(24 * 40)
	equal(t, "long after", r.get(id).Delivery.Status, "failed")

	r.refuse = func(webhook.Event) error { return &webhook.StatusError{Status: http.StatusServiceUnavailable} }
	queued, err := r.RedeliverFailed(t.Context())
	r.ok(err)
	r.runTo(24*40 + 0.1)
	equal(t, "a fresh round of retries", []any{queued, r.get(id).Delivery.Status}, []any{1, wake.DeliveryPending})
	r.refuse = nil
	r.runTo(24*40 + 0.5)

	for _, step := range []struct {
		id   string
		want int
	}{{id, 0}, {r.events[0].WebhookID, 1}} {
		queued, err := r.Redeliver(t.Context(), step.id)
		r.ok(err)
		equal(t, "queued for "+step.id, queued, step.want)
	}
	r.runTo(24*40 + 0.6)
	equal(t, "the repeat", r.events[1], r.events[0])

	r.runTo(24 * 41)
	if _, err := r.Get(t.Context(), id); !errors.Is(err, wake.ErrNotFound) {
		t.Errorf("once delivered, the old wake was not pruned: %v", err)
	}
}

func TestAnEventWaits90DaysForATarget(t *testing.T) {
	for name, tc := range map[string]struct {
		then named
		want string
	}{
		"none ever comes":                     {named{}, ""},
		"only others come":                    {named{"desk": &inbox{}, "ops": &inbox{}}, ""},
		"it comes back with a stopped worker": {named{"phone": &inbox{}}, "met"},
	} {
		t.Run(name, func(t *testing.T) {
			db := memory.New()
			w := worldWith(t, wake.Config{Store: db, Targets: named{"phone": nil}})
			id := w.MustRegister(roof("phone")).ID
			w.Advance(89 * 24 * time.Hour)
			equal(t, "the delivery after 89 days", deliveries(t, w, id)[0], "1 phone pending 0")

			later := waketest.New(t, waketest.Config{Start: w.Hour(91 * 24), Engine: wake.Config{Store: db, Targets: tc.then}})
			later.Advance(0)
			equal(t, "what was sent", strings.TrimSuffix(sent(later), "@0"), tc.want)
			later.Advance(2 * time.Hour)
			if err := later.Tick(t.Context()); err != nil {
				t.Fatal(err)
			}
			if _, err := later.Get(t.Context(), id); !errors.Is(err, wake.ErrNotFound) {
				t.Errorf("the wake was not pruned: %v", err)
			}
		})
	}
}

func TestEventsWaitForANotifier(t *testing.T) {
	r := newRig(t, calmDuring(0, 9), func(r *rig, _ *forecast.Config) { r.cfg.Notifier, r.cfg.Targets = nil, named{} })
	id := r.register(wake.Spec{})
	r.runTo(100)
	contains(t, "why it is not sent", r.get(id).Delivery.Waiting, "webhook URL and a secret")

	r.cfg.Notifier = wake.NotifierFunc(r.notify)
	waketest.New(t, waketest.Config{Start: r.clock.Now(), Engine: r.cfg}).Advance(0)
	equal(t, "events", r.story(), "1 met at 0 for 0")
}
