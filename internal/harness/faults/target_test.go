package faults_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

func TestATargetDownForTwoDaysGetsEverythingWithoutAStampede(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, w *world) {
		const wakes = 60
		h := w.host()
		for range wakes {
			h.mustRegister(likely(1))
		}
		w.target = unreachable
		h.tickFor(2*day, 10*time.Minute)

		var mu sync.Mutex
		var open, mostOpen int
		perTick := map[time.Time]int{}
		w.target = func(req *http.Request, healthy wire) (*http.Response, error) {
			mu.Lock()
			open++
			mostOpen = max(mostOpen, open)
			perTick[time.Now().Truncate(10*time.Minute)]++
			mu.Unlock()
			time.Sleep(50 * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			open--
			return healthy(req)
		}
		h.tickFor(4*time.Hour, 10*time.Minute)
		equal(t, "all is delivered", w.finished(), true)
		if mostOpen > 8 || len(perTick) < 5 {
			t.Errorf("the events came in %d waves, up to %d at once", len(perTick), mostOpen)
		}
	})
}

func TestRevokedWaitsForMet(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		spec := likely(1)
		spec.Watch = true
		h := w.host()
		id := h.mustRegister(spec)
		w.target = answering(http.StatusServiceUnavailable, "")
		h.mustTick()
		w.wind = steady(50)
		h.tickFor(45*time.Minute, 5*time.Minute)
		events := h.expect(id, "pending/pending").Delivery.Events
		if len(events) != 2 || events[1].Type != webhook.Revoked {
			t.Fatalf("the events are %+v, want wake.met and wake.revoked", events)
		}

		w.target = nil
		h.tickFor(2*time.Hour, 2*time.Hour)
		equal(t, "order of sending", strings.Join(slices.Compact(w.sentSoFar()), " "), events[0].WebhookID+" "+events[1].WebhookID)
	})
}

// deadQueue is a receiver that dies between verifying and storing.
type deadQueue struct{ resume.Queue }

func (deadQueue) Add(context.Context, resume.Job) error { return errInjected }

func dropsAfterAccepting(req *http.Request, healthy wire) (*http.Response, error) {
	if resp, err := healthy(req); err == nil {
		resp.Body.Close()
	}
	return nil, errInjected
}

func TestDeliveryFaults(t *testing.T) {
	var read atomic.Int64
	for _, tc := range []struct {
		name          string
		fault         func(*world)
		first, second string // the delivery's status after the fault, and once that is over
		sends         int
	}{
		{"accepts, then drops the connection", func(w *world) { w.target = dropsAfterAccepting }, "pending", "delivered", 2},
		{"dies before storing", func(w *world) { w.queue = deadQueue{} }, "pending", "delivered", 2},
		{"hangs", func(w *world) { w.target = hanging }, "pending", "delivered", 2},
		{"redirects", func(w *world) {
			w.target = answering(http.StatusTemporaryRedirect, "", "Location", "/moved").only(canary)
		}, "failed", "failed", 1},
		{"replies with a gigabyte", func(w *world) {
			w.target = func(req *http.Request, healthy wire) (*http.Response, error) {
				_, _ = dropsAfterAccepting(req, healthy)
				return gigabyte(&read)(req, healthy)
			}
		}, "delivered", "delivered", 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w *world) {
				queue := w.queue
				tc.fault(w)
				h := w.host()
				id := h.mustRegister(likely(1))
				h.mustTick()
				h.expect(id, "met/"+tc.first)

				w.target, w.queue = nil, queue
				w.host().tickFor(time.Minute, time.Minute)
				h.expect(id, "met/"+tc.second)
				equal(t, "sends", len(w.sends), tc.sends)
				if read.Load() > 64<<10 {
					t.Errorf("%d bytes of a reply were read", read.Load())
				}
			})
		})
	}
}

func TestAnEventThatFailsForThreeDaysIsKeptAndMakesOneJob(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		h := w.host()
		id := h.mustRegister(likely(1))
		w.target = dropsAfterAccepting
		h.tickFor(3*day, 12*time.Hour)
		h.expect(id, "met/failed")

		w.target = nil
		equal(t, "events queued", must(h.Redeliver(t.Context(), id)), 1)
		h.mustTick()
		h.expect(id, "met/delivered")
	})
}
