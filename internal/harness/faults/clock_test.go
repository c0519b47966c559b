package faults_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestWrongClocksConfirmNothingTwice(t *testing.T) {
	onStores(t, func(_ *testing.T, w *world) {
		spec := likely(1)
		spec.Confirmations = 2
		h := w.host()
		id := h.mustRegister(spec)
		for _, skew := range []time.Duration{0, time.Minute, -time.Minute, -2 * time.Hour, 0, 45 * time.Minute, -day, 0} {
			w.hostWith(skewed{w.clock, skew}, safe).mustTick()
			w.pass(time.Minute)
			h.expect(id, "pending/none")
		}
		h.tickFor(time.Hour, time.Hour)
		h.expect(id, "met/delivered")
	})
}

func TestAClockThatLeapsAndReturnsRenewsNoBudget(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		w.checksPerDay = 1
		for n, skew := range []time.Duration{0, 3 * day, 0, -day, 0} {
			h := w.hostWith(skewed{w.clock, skew}, safe)
			h.mustRegister(likely(n))
			h.mustTick()
		}
		if diff := cmp.Diff(map[int]int{5: 1, 6: 1, 9: 1}, w.requestsByDay()); diff != "" {
			t.Errorf("requests by day of the month (-want +got):\n%s", diff)
		}
	})
}

func (w *world) requestsByDay() map[int]int {
	days := map[int]int{}
	for _, r := range w.requests {
		days[r.at.Day()]++
	}
	return days
}

func TestEachRequestIsChargedToItsOwnDay(t *testing.T) {
	toMidnight := morning.Truncate(day).Add(day).Sub(morning)
	used := func(h host) int { return must(h.Health(context.Background())).Checks.Used }

	t.Run("midnight between two requests", func(t *testing.T) {
		onStores(t, func(t *testing.T, w *world) {
			w.pass(toMidnight - time.Second)
			w.source = func(req *http.Request, healthy wire) (*http.Response, error) {
				if len(w.requests) > 1 {
					return healthy(req)
				}
				w.pass(2 * time.Second)
				return nil, errInjected
			}
			h := w.host()
			id := h.mustRegister(likely(1))
			h.mustTick()
			h.expect(id, "met/delivered")
			equal(t, "units of the old day", used(w.hostWith(skewed{w.clock, -time.Hour}, safe)), 1)
			equal(t, "units of the new day", used(h), 1)
		})
	})
	t.Run("midnight while the unit is being taken", func(t *testing.T) {
		onStores(t, func(t *testing.T, w *world) {
			w.pass(toMidnight - time.Second)
			h := w.host()
			slow := w.hostWith(w.clock, func(ctx context.Context, c call, do func(context.Context) error) error {
				err := do(ctx)
				if c.op == "Take" && used(h) > 0 {
					w.pass(2 * time.Second)
				}
				return err
			})
			h.mustRegister(likely(1))
			slow.mustTick()
			equal(t, "requests on the new day", w.requestsByDay()[morning.Day()+1], 1)
			equal(t, "units of the new day", used(h), 1)
		})
	})
}
