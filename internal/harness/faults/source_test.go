package faults_test

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

func dripping(req *http.Request, _ wire) (*http.Response, error) {
	return reply(http.StatusOK, readerFunc(func(p []byte) (int, error) {
		time.Sleep(time.Second)
		return copy(p, " "), req.Context().Err()
	})), nil
}

func halfABody(req *http.Request, healthy wire) (*http.Response, error) {
	resp, err := healthy(req)
	resp.Body = io.NopCloser(io.LimitReader(resp.Body, 150))
	return resp, err
}

func TestABrokenSourceCountsAsNoForecast(t *testing.T) {
	var read atomic.Int64
	for _, tc := range []struct {
		name   string
		source mishap
		says   string
	}{
		{"hangs", hanging, "no whole reply within 10s"},
		{"drips", dripping, "no whole reply within 10s"},
		{"resets", unreachable, "the request failed"},
		{"sends HTML", answering(http.StatusOK, "<html>Sign in</html>"), "main: "},
		{"sends half a body", halfABody, "main: "},
		{"sends a gigabyte", gigabyte(&read), "larger than 8 MiB"},
		{"echoes the key", answering(http.StatusUnauthorized, `{"reason":"bad key `+sourceKey+`"}`), "bad key [key]"},
		{"sends a forecast days old", func(req *http.Request, _ wire) (*http.Response, error) {
			return wireTo(weatherService(steady(10), morning.Add(-3*day)))(req)
		}, "56 hours ago"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w *world) {
				w.source = tc.source
				h, brief := w.host(), likely(1)
				brief.WithinHours = 1.01
				expiring, lasting := h.mustRegister(brief), h.mustRegister(likely(1))
				h.mustTick()
				if took := w.clock.Since(morning); took > 11*time.Second || read.Load() > 9<<20 {
					t.Errorf("the check took %s and read %d bytes", took, read.Load())
				}
				says(t, h.expect(lasting, "pending/none").LastError, tc.says)

				w.source = nil
				h.tickFor(3*time.Hour, time.Hour)
				equal(t, "reason", h.expect(expiring, "expired/delivered").Reason, webhook.NoForecast)
				h.expect(lasting, "met/delivered")
			})
		})
	}
}

func TestAutoMovesOnAndTheEventNamesTheSource(t *testing.T) {
	for name, down := range map[string]mishap{"refuses": unreachable, "hangs": hanging} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w *world) {
				w.sources, w.source, w.checksPerDay = []string{"main", "spare"}, down.only("/main/"), 1000
				h := w.host()
				for n := range 40 {
					h.mustRegister(likely(n))
				}
				h.mustTick()
				equal(t, "events", len(w.bodies), 40)
				for _, body := range w.bodies {
					equal(t, "source", must(webhook.Message{Body: body}.Event()).Source, "spare")
				}
			})
		})
	}
}

func TestASiteThatHangsHoldsUpNoOther(t *testing.T) {
	inBubble(t, func(_ *testing.T, w *world) {
		w.source = mishap(hanging).only("latitude=0.01")
		h := w.host()
		stuck, other := h.mustRegister(likely(1)), h.mustRegister(likely(2))
		defer h.run()()
		w.pass(tick + time.Millisecond)
		h.expect(stuck, "pending/none")
		h.expect(other, "met/delivered")
	})
}

func TestRetryAfterHoldsBackEveryWakeOnTheSource(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		w.source = answering(http.StatusTooManyRequests, "", "Retry-After", "3600")
		first, second := w.host(), w.host()
		refused := first.mustRegister(likely(1))
		first.mustTick()

		w.source = nil
		bystander := second.mustRegister(likely(2))
		second.tickFor(50*time.Minute, 10*time.Minute)
		equal(t, "requests", len(w.requests), 1)
		says(t, second.get(bystander).LastError, "asked for no requests until")

		second.tickFor(10*time.Minute, 10*time.Minute)
		second.expect(refused, "met/delivered")
		second.expect(bystander, "met/delivered")
	})
}

// Each second, one wake is due to expire, and another falls due for what hangs.
func TestWhatHangsDelaysNoExpiry(t *testing.T) {
	for _, tc := range []struct {
		name           string
		source, target mishap
		crowd          int // further wakes that fall due at the start
		delay          time.Duration
	}{
		{"source", hanging, nil, 0, tick},
		{"target", nil, hanging, 0, tick},
		{"both", hanging, hanging, 0, tick},
		{"source, with more wakes than a worker will hold", hanging, nil, 2000, 20*time.Second + tick},
	} {
		t.Run(tc.name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w *world) {
				const seconds = 40
				w.checksPerDay = 10_000
				h := w.host()
				lastMoment := morning.Truncate(time.Hour).Add(time.Hour)
				w.pass(lastMoment.Sub(morning) - 5*time.Minute)
				for range seconds {
					// With no forecast, a wake can fire until an hour before its deadline.
					lastMoment = lastMoment.Add(time.Second)
					h.mustRegister(wake.Spec{Site: site(0), Rules: likely(0).Rules, ExpiresAt: lastMoment.Add(time.Hour)})
				}
				w.source = answering(http.StatusBadRequest, "")
				h.mustTick()
				w.pass(5*time.Minute + tick/2)

				w.source, w.target = tc.source, tc.target
				client := w.host()
				for n := range tc.crowd {
					client.mustRegister(hopeless(1+n%20, 3*time.Hour))
				}
				stop := h.run()
				for n := range seconds + 1 {
					client.mustRegister(likely(1 + n))
					w.pass(time.Second)
				}
				stop()

				expired := must(h.List(context.Background(), wake.Query{Status: wake.Expired})).Items
				equal(t, "wakes expired", len(expired), seconds)
				for _, v := range expired {
					if late := v.SettledAt.Sub(v.Condition.ExpiresAt.Add(-time.Hour)); late > tc.delay {
						t.Fatalf("a wake expired %s late", late)
					}
				}
			})
		})
	}
}
