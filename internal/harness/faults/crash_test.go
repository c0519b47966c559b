package faults_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestAStalledWorkersWriteIsRefused(t *testing.T) {
	onStores(t, func(_ *testing.T, w *world) {
		other := w.host()
		id := other.mustRegister(likely(1))
		w.hostWith(w.clock, meanwhile(func() {
			w.pass(time.Hour)
			w.wind = steady(50)
			other.mustTick()
		}).at("CommitSites")).mustTick()
		other.expect(id, "pending/none")

		w.wind, w.target = steady(10), unreachable
		w.pass(3 * time.Hour)
		w.hostWith(w.clock, meanwhile(func() {
			w.pass(takeover)
			w.target = nil
			other.mustTick()
		}).at("CommitEvents")).mustTick()
		other.expect(id, "met/delivered")
	})
}

func TestEightWorkersRace(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		const wakes = 40
		client := w.host()
		for n := range wakes {
			client.mustRegister(likely(n))
		}
		var workers sync.WaitGroup
		for range 8 {
			workers.Go(w.host().mustTick)
		}
		workers.Wait()
		equal(t, "requests", len(w.requests), wakes)
		equal(t, "events sent", len(w.sends), wakes)
		for id := range w.wakes {
			equal(t, "checks", client.expect(id, "met/delivered").Stats.Checks, 1)
		}
	})
}

func TestDownForADay(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		h := w.host()
		short := likely(2)
		short.WithinHours = 12
		going, missed := h.mustRegister(likely(1)), h.mustRegister(short)
		w.wind = func(_ string, hour, _ time.Time) int { return 80 - 8*min(9, int(hour.Sub(morning).Hours())) }
		h.mustTick()
		if h.expect(going, "pending/none").Window == nil {
			t.Fatal("no window was in sight before the outage")
		}

		w.pass(day)
		before := len(w.requests)
		w.host().mustTick()
		equal(t, "requests", len(w.requests)-before, 1)
		equal(t, "reason", h.expect(missed, "expired/delivered").Reason, webhook.NoForecast)
		if v := h.expect(going, "met/delivered"); v.Window.Start.Before(w.clock.Now()) {
			t.Errorf("announced a window that began at %s", v.Window.Start)
		}
	})
}

func TestOneWakesFaultSparesTheOthers(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		ctx := t.Context()
		w.source = mishap(panicking).only("latitude=0.01")
		w.wrapNotifier = func(n wake.Notifier) wake.Notifier {
			return wake.NotifierFunc(func(ctx context.Context, msg webhook.Message) error {
				if must(msg.Event()).Condition.Location.Latitude == site(2).Lat {
					panic("a bug in the notifier")
				}
				return n.Notify(ctx, msg)
			})
		}
		h := w.host()
		badSource, badNotifier, garbled, fine := h.mustRegister(likely(1)), h.mustRegister(likely(2)), h.mustRegister(likely(3)), h.mustRegister(likely(4))
		rewrite := func(body []byte) (old []byte) {
			record := must(w.store.Get(ctx, garbled))
			old, record.Body = record.Body, body
			must(w.store.CommitWakes(ctx, []store.Change{{Wake: record}}))
			return old
		}
		whole := rewrite([]byte("\x00garbage"))
		h.mustTick()

		h.expect(fine, "met/delivered")
		says(t, h.expect(badSource, "pending/none").LastError, "panicked")
		says(t, h.expect(garbled, "pending/none").LastError, "cannot be read")
		if got := h.expect(badNotifier, "met/pending").Delivery.Events[0].Attempts[0].Error; !strings.Contains(got, "panicked") {
			t.Errorf("the attempt's error is %q", got)
		}
		rewrite(whole)
		w.wrapNotifier = nil
	})
}

func TestCancelAgainstMet(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		h := w.host()
		id := h.mustRegister(likely(1))
		w.hostWith(w.clock, meanwhile(func() { equal(t, "Cancel", h.cancel(id), nil) }).at("CommitSites")).mustTick()
		h.expect(id, "cancelled/none")

		id = h.mustRegister(likely(1))
		err := w.hostWith(w.clock, meanwhile(h.mustTick).at("CommitWakes")).cancel(id)
		if late := asSettled(err); late == nil || late.Status != wake.Met {
			t.Errorf("the late Cancel returned %v, want to be told that the wake was met", err)
		}
		h.expect(id, "met/delivered")
	})
}

func TestFiftyRegistrationsWithOneKey(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		spec, hosts := likely(1), []host{w.host(), w.host()}
		spec.Key = "lift"
		var clients sync.WaitGroup
		for i := range 50 {
			clients.Go(func() {
				_, err := hosts[i%2].register(spec)
				equal(t, "Register", err, nil)
			})
		}
		clients.Wait()
		equal(t, "wakes", countLive(w.store), 1)
	})
}

func TestNoGoroutineOutlivesRun(t *testing.T) {
	for _, stuckIn := range []string{"source", "target", "ClaimSites", "ClaimEvents", "CommitSites", "CommitEvents", "Load", "LoadAll", "Swap", "Take", "Prune"} {
		t.Run(stuckIn, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w *world) {
				w.host().mustRegister(likely(1))
				before := goleak.IgnoreCurrent()
				var stuck atomic.Int64
				stop := w.hostWith(w.clock, func(ctx context.Context, c call, do func(context.Context) error) error {
					if c.op != stuckIn && stuck.Load() == 0 {
						return do(ctx)
					}
					stuck.Add(1) // from here on, nothing answers
					return unanswered(ctx)
				}).run()
				w.pass(3 * time.Second)
				asked := w.clock.Now()
				stop()
				if took := w.clock.Since(asked); stuck.Load() == 0 || took > 30*time.Second {
					t.Errorf("Run took %s to stop, with %d calls stuck", took, stuck.Load())
				}
				goleak.VerifyNone(t, before)
			})
		})
	}
}
