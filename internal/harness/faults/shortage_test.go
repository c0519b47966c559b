package faults_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/wake"
)

func (h host) as(owner string) host { return host{h.For(owner), h.w} }

func TestOneOwnersSitesDoNotMakeAnothersWakeLate(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		midnight := w.toMidnight()
		w.wind = func(lat string, hour, now time.Time) int {
			if lat == "5" && now.Sub(midnight) > 12*time.Hour { // the window shows late, so no check can be skipped
				return calmFrom(midnight.Add(21*time.Hour))(lat, hour, now)
			}
			return 31 // every check of the large owner's is worth a call
		}
		h := w.host()
		for n := range 100 {
			h.as("large").mustRegister(likely(n))
		}
		h.tickFor(3*time.Hour, time.Hour)
		small := must(h.as("small").register(likely(500)))
		if strings.Contains(fmt.Sprint(small.Warnings), "budget") {
			t.Errorf("the small owner is warned: %q", small.Warnings)
		}
		h.tickFor(12*time.Hour, time.Hour)
		v := h.expect(small.ID, "met/delivered")
		if !v.SettledAt.Equal(midnight.Add(15*time.Hour)) || v.Stats.Checks != 5 || v.Gap != nil {
			t.Errorf("the wake fired at %v after %d checks, with the gap %+v", v.SettledAt, v.Stats.Checks, v.Gap)
		}
	})
}

func TestOwnersWhoWantTooMuchGetEqualShares(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		w.toMidnight()
		w.wind = steady(31)
		h := w.host()
		for n := range 180 {
			h.as([]string{"large", "medium"}[n/150]).mustRegister(likely(n))
		}
		h.tickFor(day-time.Hour, time.Hour)
		if large, medium := callsOf(h.as("large")), callsOf(h.as("medium")); large > 100 || medium < 85 {
			t.Errorf("the owners of 150 and of 30 sites got %d and %d calls", large, medium)
		}
	})
}

func callsOf(h host) (calls int) {
	for _, v := range must(h.List(context.Background(), wake.Query{Limit: 500})).Items {
		calls += v.Stats.UpstreamCalls
	}
	return calls
}

func TestAnOwnersCallsCanBeCapped(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		w.toMidnight()
		w.wind, w.callsPerOwner = steady(31), map[string]int{"free": 10}
		h := w.host()
		var last wake.Wake
		for n := range 3 {
			h.as("paid").mustRegister(likely(10 + n))
			last = must(h.as("free").register(likely(n)))
		}
		if !strings.Contains(fmt.Sprint(last.Warnings), "the owner's share is 10") {
			t.Errorf("the warnings are %q", last.Warnings)
		}
		h.tickFor(day-time.Hour, time.Hour)
		if free, paid := callsOf(h.as("free")), callsOf(h.as("paid")); free < 8 || free > 10 || paid != 3*8 {
			t.Errorf("the capped owner got %d calls, and the other %d", free, paid)
		}
	})
}

func TestAShortBudgetGoesToTheWakesNearAWindow(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		w.toMidnight()
		w.checksPerDay = 60
		w.wind = func(lat string, _, _ time.Time) int { return map[bool]int{true: 32, false: 90}[len(lat) < 4] }
		h := w.host()
		var near, far []string
		for n := range 5 {
			near = append(near, h.mustRegister(likely(10+10*n)))
			far = append(far, h.mustRegister(likely(11+10*n)), h.mustRegister(likely(12+10*n)))
		}
		h.tickFor(9*time.Hour, 30*time.Minute)
		for _, id := range near {
			equal(t, "checks of a near miss", h.get(id).Stats.Checks, 4)
		}
		for _, id := range far {
			equal(t, "checks in a gale", h.get(id).Stats.Checks, 1)
		}
		equal(t, "warnings logged", w.warnings, 1)
	})
}

func TestABusyFleetSavesCallsAfterARush(t *testing.T) {
	for _, tc := range []struct{ rush, sites, checks int }{
		{rush: 6, sites: 4, checks: 1}, // hopeless checks are skipped, though the day would pay for them
		{rush: 6, sites: 2, checks: 4},
		{rush: 5, sites: 4, checks: 4},
	} {
		inBubble(t, func(t *testing.T, w *world) {
			w.checksPerDay, w.wind = 40, steady(10)
			h := w.host()
			for n := range tc.rush {
				h.mustRegister(likely(100 + n))
			}
			h.mustTick()
			w.toMidnight()
			h = w.host()
			w.wind = steady(90)
			var id string
			for n := range tc.sites {
				id = h.mustRegister(likely(n))
			}
			h.tickFor(9*time.Hour, time.Hour)
			equal(t, fmt.Sprintf("checks with %+v", tc), h.get(id).Stats.Checks, tc.checks)
		})
	}
}

func TestRaisingTheBudgetReleasesDeferredChecks(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		w.checksPerDay = 1
		h := w.host()
		h.mustRegister(likely(1))
		h.mustTick()
		id := h.mustRegister(likely(2))
		h.tickFor(time.Minute, time.Minute)
		says(t, h.expect(id, "pending/none").LastError, "is spent")

		w.checksPerDay = 200
		w.host().mustTick()
		h.expect(id, "met/delivered")
	})
}
