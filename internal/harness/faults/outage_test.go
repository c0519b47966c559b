package faults_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// calmFrom forecasts a gale, but for two hours from the given time.
func calmFrom(start time.Time) windFunc {
	return func(_ string, hour, _ time.Time) int {
		if hour.Before(start) || hour.Sub(start) >= 2*time.Hour {
			return 60
		}
		return 10
	}
}

func (h host) health() wake.Health { return must(h.Health(context.Background())) }

// toMidnight moves to the start of the next UTC day, and returns it.
func (w *world) toMidnight() time.Time {
	midnight := w.clock.Now().UTC().Truncate(day).Add(day)
	w.pass(w.clock.Until(midnight))
	return midnight
}

func TestAnOutageCostsAFifthOfTheBudgetAtMost(t *testing.T) {
	for name, fault := range map[string]mishap{"503": answering(http.StatusServiceUnavailable, ""), "no network": unreachable} {
		for _, tc := range []struct {
			sites  int
			length time.Duration
		}{{10, 35 * time.Minute}, {10, 20 * time.Hour}, {1, 20 * time.Hour}} {
			t.Run(fmt.Sprintf("%s at %d sites for %v", name, tc.sites, tc.length), func(t *testing.T) {
				inBubble(t, func(t *testing.T, w *world) {
					midnight := w.toMidnight()
					w.sources, w.lookupsPerDay, w.wind = []string{"main", "spare", "third"}, 1000, calmFrom(midnight.Add(tc.length+11*time.Hour))
					hosts := []host{w.host(), w.host()}
					tickFor := func(span time.Duration) {
						for n := range int(span / (30 * time.Second)) {
							hosts[n%2].mustTick()
							w.pass(30 * time.Second)
						}
					}
					var ids []string
					for n := range tc.sites {
						ids = append(ids, hosts[0].mustRegister(likely(n)))
					}
					hosts[0].mustTick()
					w.pass(3 * time.Hour)

					w.source = fault
					tickFor(tc.length)
					health, ended := hosts[0].health(), w.clock.Now()
					if checks, lookups := health.Checks.Used-tc.sites, health.Lookups.Used; checks > 200/5 || lookups > 1000/5 {
						t.Errorf("the outage cost %d calls for checks and %d for lookups", checks, lookups)
					}
					if health.Unchecked < tc.length-2*time.Minute {
						t.Errorf("wakes are said to be unchecked for %v", health.Unchecked)
					}

					w.source = nil
					tickFor(10 * time.Minute)
					for _, id := range ids {
						if v := hosts[0].get(id); v.CheckedAt.Before(ended) {
							t.Errorf("10 minutes after the outage, a wake has the error %v", v.LastError)
						}
					}
					hosts[0].tickFor(8*time.Hour, 30*time.Minute)
					for _, id := range ids {
						hosts[0].expect(id, "met/delivered")
					}
				})
			})
		}
	}
}

func TestOneBadSiteShutsOutNoOther(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		w.source = answering(http.StatusInternalServerError, "").only("latitude=0.01&")
		h := w.host()
		bad := h.mustRegister(hopeless(1, 2*day))
		h.tickFor(30*time.Minute, time.Minute)
		good := h.mustRegister(hopeless(2, 2*day))
		h.tickFor(day, 2*time.Minute)
		equal(t, "checks of the good site", h.get(good).Stats, webhook.Stats{Checks: 9, UpstreamCalls: 9})
		if calls := h.get(bad).Stats.UpstreamCalls; calls > 25 {
			t.Errorf("the bad site cost %d calls", calls)
		}
	})
}

func TestAWindowThatPassedUnseenIsNotBlamedOnTheWeather(t *testing.T) {
	window := morning.Truncate(time.Hour).Add(10 * time.Hour)
	for cause, blind := range map[string]func(*world, host){
		"no worker": func(w *world, _ host) { w.pass(14 * time.Hour) },
		"HTTP 503": func(w *world, h host) {
			w.source = answering(http.StatusServiceUnavailable, "")
			h.tickFor(14*time.Hour, time.Hour)
			w.source = nil
		},
		"is spent": func(w *world, _ host) {
			w.checksPerDay = 1
			w.host().tickFor(14*time.Hour, time.Hour)
			w.checksPerDay = 200
		},
	} {
		t.Run(cause, func(t *testing.T) {
			onStores(t, func(t *testing.T, w *world) {
				w.wind = calmFrom(window)
				h, spec := w.host(), likely(1)
				spec.WithinHours = 30
				id := h.mustRegister(spec)
				h.mustTick()
				blind(w, h)
				h.tickFor(16*time.Hour, time.Hour)

				v := h.expect(id, "expired/delivered")
				event := must(webhook.Message{Body: w.bodies[w.sends[0]]}.Event())
				for _, gap := range []*webhook.Gap{v.Gap, event.Gap} {
					if gap == nil || !strings.Contains(gap.Cause, cause) || !gap.From.Equal(morning.Add(3*time.Hour)) || !gap.ExpectedStart.Equal(window) || gap.Until.Before(morning.Add(14*time.Hour)) {
						t.Errorf("the gap is %+v", gap)
					}
				}
				if v.Reason != webhook.NoForecast || event.Reason != webhook.NoForecast || event.Closest != nil || !strings.Contains(event.Summary, cause) {
					t.Errorf("the reasons are %s and %s, with the advice %+v and the summary %q", v.Reason, event.Reason, event.Closest, event.Summary)
				}
			})
		})
	}
}

func TestALeaseThatOutlastsAnUncheckedWakeHidesNoGap(t *testing.T) {
	for _, updated := range []bool{false, true} {
		inBubble(t, func(t *testing.T, w *world) {
			h, spec := w.host(), likely(1)
			spec.WithinHours = 4
			id := h.mustRegister(spec)
			if updated {
				must(h.Update(t.Context(), id, func(s *wake.Spec) { s.Rules = []string{"wind_speed_kmh < 25"} }))
			}
			w.pass(3*time.Hour - time.Second)
			claim := store.Claim{Now: w.clock.Now(), Until: w.clock.Now().Add(100 * time.Second), Limit: 1}
			equal(t, "sites leased", len(must(w.store.ClaimSites(t.Context(), store.SiteClaim{Claim: claim, Wakes: 1, WakesPerSite: 1}))), 1)
			h.tickFor(takeover, takeover)
			if v := h.expect(id, "expired/delivered"); v.Reason != webhook.NoForecast || v.Gap == nil || !v.Gap.From.Equal(morning) {
				t.Errorf("updated %t: the reason is %s, with the gap %+v", updated, v.Reason, v.Gap)
			}
		})
	}
}

func TestAPauseThatHidNoWindowLeavesNoGap(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		h := w.host()
		id := h.mustRegister(hopeless(1, day))
		h.mustTick()
		w.pass(5 * time.Hour) // less than the lead
		h.tickFor(day, 5*time.Minute)
		if v := h.expect(id, "expired/delivered"); v.Reason != webhook.NoWindow || v.Gap != nil {
			t.Errorf("the reason is %s, with the gap %+v", v.Reason, v.Gap)
		}
	})
}

func TestAClockThatLeapsAheadStrandsNoWake(t *testing.T) {
	for _, confirmations := range []int{1, 2} {
		t.Run(fmt.Sprint(confirmations, " confirmations"), func(t *testing.T) {
			onStores(t, func(_ *testing.T, w *world) {
				w.wind = func(_ string, hour, _ time.Time) int {
					return min(calmFrom(morning.Add(6*time.Hour))("", hour, hour), calmFrom(morning.Add(14*time.Hour))("", hour, hour))
				}
				h, leapt, spec := w.host(), w.hostWith(skewed{w.clock, 9 * time.Hour}, safe), likely(1)
				spec.Confirmations, spec.LeadHours = confirmations, 3
				before := h.mustRegister(spec)
				h.mustTick()
				leapt.mustTick()
				during := leapt.mustRegister(spec)
				w.pass(time.Minute)
				h.tickFor(8*time.Hour, 20*time.Minute)
				h.expect(before, "met/delivered")
				h.expect(during, "met/delivered")
			})
		})
	}
}

func TestAWorkerThatCannotCheckIsNotHealthy(t *testing.T) {
	for _, op := range []string{"ClaimSites", "CommitSites"} {
		t.Run(op, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w *world) {
				broken := false
				worker, server := w.hostWith(w.clock, hazard(func(ctx context.Context, _ call, do func(context.Context) error) error {
					if broken {
						return errInjected
					}
					return do(ctx)
				}).at(op)), w.host()
				worker.mustTick()
				equal(t, "working", server.health().Working, true)

				broken = true
				id := server.mustRegister(likely(1))
				for range 60 {
					_ = worker.tick(t.Context())
					if h := server.health(); h.Working || !strings.Contains(h.Failure, errInjected.Error()) {
						t.Fatalf("the health is %+v", h)
					}
					w.pass(30 * time.Second)
				}
				if unchecked := server.health().Unchecked; unchecked < 29*time.Minute {
					t.Errorf("wakes are said to be unchecked for %v", unchecked)
				}
				if warnings := must(server.register(likely(2))).Warnings; !strings.Contains(fmt.Sprint(warnings), "failing to check wakes") {
					t.Errorf("registering warns %q", warnings)
				}

				broken = false
				worker.tickFor(takeover+time.Minute, time.Minute)
				server.expect(id, "met/delivered")
				if h := server.health(); !h.Working || h.Failure != "" || h.Unchecked != 0 {
					t.Errorf("the health is %+v", h)
				}
			})
		})
	}
}

func TestASlowSourcesBacklogDelaysNoOtherWake(t *testing.T) {
	t.Run("two at once", func(t *testing.T) { testBacklog(t, 1000, forecast.Limits{AtOnce: 2}, 150*time.Second) })
	t.Run("four a second", func(t *testing.T) { testBacklog(t, 600, forecast.Limits{PerSecond: 4}, 150*time.Second) })
}

// Four claims stand before the new wake. The first is too short for any site to be
// deferred, and too slow to end before the next poll.
func TestSlowClaimsDoNotWaitForTheNextPoll(t *testing.T) {
	inBubble(t, func(_ *testing.T, w *world) {
		w.limits = map[string]forecast.Limits{"main": {AtOnce: 64}}
		w.sources, w.checksPerDay = []string{"main", "spare"}, 100_000
		w.source = mishap(func(req *http.Request, healthy wire) (*http.Response, error) {
			time.Sleep(300 * time.Millisecond)
			return healthy(req)
		}).only("/main/")
		h := w.host()
		for n := range 2000 {
			h.mustRegister(hopeless(n, day))
		}
		defer h.run()()
		time.Sleep(10 * time.Millisecond)
		spec := likely(2000)
		spec.Source = "spare"
		id := h.mustRegister(spec)
		time.Sleep(900 * time.Millisecond)
		h.expect(id, "met/delivered")
	})
}

// testBacklog has sites fall due together on a source that takes 300 ms a request,
// and whose limits allow them all in the given time.
func testBacklog(t *testing.T, sites int, limits forecast.Limits, allowed time.Duration) {
	inBubble(t, func(t *testing.T, w *world) {
		const perRequest = 300 * time.Millisecond
		w.limits = map[string]forecast.Limits{"main": limits}
		w.sources, w.checksPerDay = []string{"main", "spare"}, 100_000
		w.source = mishap(func(req *http.Request, healthy wire) (*http.Response, error) {
			time.Sleep(perRequest)
			return healthy(req)
		}).only("/main/")
		h := w.host()
		w.pass(50*time.Minute - 20*time.Second) // to 20 s before the hour
		expiring := hopeless(sites+1, time.Hour+30*time.Second)
		expiring.Source = "spare"
		expires := h.mustRegister(expiring)
		var backlog []string
		for n := range sites {
			backlog = append(backlog, h.mustRegister(hopeless(n, day)))
		}
		defer h.run()()

		start := w.clock.Now()
		for n := range 4 {
			time.Sleep(time.Duration(n*n)*7*time.Second + 10*time.Millisecond)
			spec := likely(sites + 2 + n)
			spec.Source = "spare"
			id := h.mustRegister(spec)
			time.Sleep(2 * time.Second)
			h.expect(id, "met/delivered")
		}
		if v := h.expect(expires, "expired/delivered"); v.SettledAt.Sub(start) > 22*time.Second {
			t.Errorf("the expiry came after %v, want 20 s", v.SettledAt.Sub(start))
		}

		time.Sleep(time.Until(start.Add(allowed * 11 / 10)))
		unchecked := 0
		for _, id := range backlog {
			if !must(w.store.Get(t.Context(), id)).Due.IsZero() { // its site keeps the time from its first check on
				unchecked++
			}
		}
		equal(t, "sites unchecked after 1.1 times what the source's limit allows", unchecked, 0)
	})
}

func TestAHazardInItsLastHourIsNotCheckedWithoutPause(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		h := w.host()
		id := h.mustRegister(wake.Spec{Site: site(1), Rules: []string{"wind_speed_kmh > 5"}, Hazard: true, WithinHours: 3.8})
		h.tickFor(2*time.Hour+20*time.Minute, 20*time.Minute)
		must(h.CheckNow(t.Context(), id))
		h.tickFor(2*time.Hour, time.Minute)
		if checks := h.expect(id, "expired/delivered").Stats.Checks; checks > 8 {
			t.Errorf("it was checked %d times", checks)
		}
	})
}
