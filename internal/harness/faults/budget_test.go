package faults_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

// overloadedWorld has, at midnight, 30 sites that want 240 calls a day from a
// budget of 50. The higher a site's number, the nearer its deadline.
func overloadedWorld(w *world) (h host, warned []bool) {
	w.pass(morning.Truncate(day).Add(day).Sub(morning))
	w.checksPerDay = 50
	h = w.host()
	for n := range 30 {
		v := must(h.register(hopeless(1+n, time.Duration(100-n)*time.Hour)))
		warned = append(warned, strings.Contains(strings.Join(v.Warnings, " "), "does not fit the budget"))
	}
	return h, warned
}

func TestMoreSitesThanCalls(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, w *world) {
		h, warned := overloadedWorld(w)
		equal(t, "wakes that fitted without a warning", slices.Index(warned, true), 50/8)
		h.tickFor(2*day-30*time.Minute, 30*time.Minute)

		var quarters [8]int
		looks := map[string]int{}
		for _, r := range w.requests {
			quarters[r.at.Sub(w.requests[0].at)/(6*time.Hour)]++
			looks[r.lat]++
		}
		if quarters[0] < 25 || quarters[3] < 3 || quarters[7] < 3 {
			t.Errorf("the calls of each six hours are %v, want most first checks at once, and calls left each evening", quarters)
		}
		equal(t, "the first sites served", w.requests[0].lat+" "+w.requests[1].lat+" "+w.requests[2].lat, "0.3 0.29 0.28")
		if len(looks) != 30 || slices.Min(slices.Collect(maps.Values(looks))) < 2 {
			t.Errorf("a site was starved: the calls by site are %v", looks)
		}
	})
}

func TestTheReserveServesWakesAboutToBeDecided(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		h, _ := overloadedWorld(w)
		for n := range 20 { // with these, first checks alone would take the whole day's calls
			h.mustRegister(likely(200 + n))
		}
		h.tickFor(40*time.Minute, 40*time.Minute)
		var urgent []string
		for n := range w.checksPerDay / 10 {
			spec := likely(100 + n)
			spec.WithinHours = 1.4 // the one window starts in 20 minutes
			urgent = append(urgent, h.mustRegister(spec))
		}
		routine := h.mustRegister(likely(300))
		h.mustTick()
		for _, id := range urgent {
			h.expect(id, "met/delivered")
		}
		says(t, h.get(routine).LastError, "is being spread over the day")
		w.pass(5 * day)
	})
}

func TestASpentBudgetDelaysNoExpiry(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		w.checksPerDay = 1
		h := w.host()
		h.mustRegister(likely(1))
		h.mustTick()
		id := h.mustRegister(hopeless(2, 2*time.Hour))
		h.tickFor(time.Hour, 10*time.Minute)
		says(t, h.expect(id, "pending/none").LastError, "is spent")
		h.tickFor(tick, tick)
		h.expect(id, "expired/delivered")
	})
}
