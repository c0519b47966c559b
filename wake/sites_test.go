package wake_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

// writeCounter counts the wakes' rows that workers write, and the sites that they add.
type writeCounter struct {
	store.Store
	rows, added atomic.Int64
}

func (s *writeCounter) CommitSites(ctx context.Context, sites []store.SiteChange) ([]store.Applied, error) {
	for _, site := range sites {
		s.rows.Add(int64(len(site.Changes)))
		if site.Site.Lease == 0 {
			s.added.Add(1)
		}
	}
	return s.Store.CommitSites(ctx, sites)
}

func TestChecksThatLearnNothingWriteNoWakeAndAreStillCounted(t *testing.T) {
	onEveryKindOfStore(t, func(t *testing.T, inner store.Store) {
		ctx, db := t.Context(), &writeCounter{Store: inner}
		w := waketest.New(t, waketest.Config{Engine: wake.Config{Store: db}})
		w.Set(rule.WindGust, 55)
		ids := map[string]string{}
		for _, fate := range []string{"left", "cancelled", "renamed", "hurried"} {
			ids[fate] = w.MustRegister(lift(wake.Spec{Label: fate})).ID
		}
		w.Advance(7 * time.Hour)
		equal(t, "rows written in three rounds of checks", db.rows.Load(), 4)

		must(w.Cancel(ctx, ids["cancelled"]))
		must(w.Update(ctx, ids["renamed"], func(s *wake.Spec) { s.Label = "new" }))
		must(w.CheckNow(ctx, ids["hurried"]))
		for fate, next := range map[string]time.Time{"left": w.Hour(9), "cancelled": {}, "renamed": w.Hour(7), "hurried": w.Hour(7)} {
			got := must(w.Get(ctx, ids[fate]))
			equal(t, "the checks of the wake that was "+fate, got.Stats.Checks, 3)
			equal(t, "its last and next check", []time.Time{got.CheckedAt, got.NextCheck}, []time.Time{w.Hour(6), next})
		}
	})
}

func TestACrowdedCellIsSplitAndStillSharesItsFetches(t *testing.T) {
	onEveryKindOfStore(t, func(t *testing.T, inner store.Store) {
		db := &writeCounter{Store: inner}
		w := waketest.New(t, waketest.Config{Engine: wake.Config{Store: db}})
		w.Set(rule.WindGust, 55)
		// The second lot comes between two routine checks, within the life of the first forecast.
		for _, wakes := range []int{280, 110} {
			for range wakes {
				w.MustRegister(lift(wake.Spec{ExpiresAt: w.Hour(48)}))
			}
			w.Advance(10 * time.Minute)
		}
		w.Advance(3 * time.Hour)
		w.Set(rule.WindGust, 10)
		w.Advance(3 * time.Hour)
		equal(t, "sites added", db.added.Load(), 3)
		equal(t, "calls", must(w.Health(t.Context())).Checks.Used, 3)
		equal(t, "events", len(w.Events()), 390)
		for _, e := range w.Events() {
			equal(t, "checks", e.Stats.Checks, 3)
		}
	})
}

func TestABatchGivesBackTheCallsThatItDidNotMake(t *testing.T) {
	w := waketest.New(t, waketest.Config{Forecast: forecast.Config{MaxCallsPerDay: 100_000}})
	w.Set(rule.WindGust, 55)
	for round := range 2 { // the second time, most sites have a forecast already
		for site := range 20 + 3*round {
			w.MustRegister(wake.Spec{Site: forecast.Site{Lat: float64(site)}, Rules: []string{"wind_gust_kmh < 30"}, ExpiresAt: w.Hour(48)})
		}
		w.Advance(time.Minute)
		equal(t, "calls", must(w.Health(t.Context())).Checks.Used, 20+3*round)
	}
}

func TestWindowsUnderWayComeFirst(t *testing.T) {
	onEveryKindOfStore(t, func(t *testing.T, db store.Store) {
		w := waketest.New(t, waketest.Config{Engine: wake.Config{Store: db}})
		w.Set(rule.WindGust, 10)
		register := func(label string, start float64, guard bool, limit int) {
			w.MustRegister(wake.Spec{
				Site: forecast.Site{Lat: 1}, Rules: []string{fmt.Sprint("wind_gust_kmh < ", limit)},
				Label: label, ForHours: 8, NotBefore: w.Hour(start), LeadHours: 40, Guard: guard,
			})
		}
		register("a: interrupted", 1, true, 20)
		register("b: guarded", 2, true, 40)
		register("c: not guarded", 1, false, 40)
		register("d: to come", 30, true, 40)
		w.Advance(3 * time.Hour)
		w.Set(rule.WindGust, 30)
		w.Advance(2 * time.Hour)
		for _, limit := range []int{1, 0} {
			equal(t, "soonest first", listed(t.Context(), w.Engine, wake.Query{Order: wake.Soonest, Limit: limit}), "abdc")
		}
		for _, want := range []string{"a", ""} {
			for _, order := range []wake.Order{wake.Newest, wake.Soonest} {
				equal(t, "interrupted", listed(t.Context(), w.Engine, wake.Query{Attention: wake.Interrupted, Order: order}), want)
			}
			w.Advance(7 * time.Hour)
		}
	})
}

// slowCommits takes three seconds over each commit, and counts the wakes that are
// claimed and not yet committed.
type slowCommits struct {
	store.Store
	clock clockwork.Clock

	mu         sync.Mutex
	wakesAt    map[string]int
	held, most int
}

func (s *slowCommits) ClaimSites(ctx context.Context, c store.SiteClaim) ([]store.ClaimedSite, error) {
	sites, err := s.Store.ClaimSites(ctx, c)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, site := range sites {
		s.wakesAt[site.Key] = len(site.Wakes)
		s.held += len(site.Wakes)
	}
	s.most = max(s.most, s.held)
	return sites, err
}

func (s *slowCommits) CommitSites(ctx context.Context, sites []store.SiteChange) ([]store.Applied, error) {
	s.clock.Sleep(3 * time.Second)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, change := range sites {
		s.held -= s.wakesAt[change.Site.Key]
	}
	return s.Store.CommitSites(ctx, sites)
}

func TestABacklogIsNotAllClaimedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const sites, each = 100, 100
		var checks atomic.Int64
		db := &slowCommits{Store: memory.New(), wakesAt: map[string]int{}}
		w := waketest.New(t, waketest.Config{
			Engine:   wake.Config{Store: db, Hooks: wake.Hooks{CheckedContext: func(context.Context, wake.CheckReport) { checks.Add(1) }}},
			Forecast: forecast.Config{MaxCallsPerDay: 100_000},
		})
		db.clock = w.Clock
		w.Set(rule.WindGust, 55)
		for n := range sites * each {
			w.MustRegister(lift(wake.Spec{Site: forecast.Site{Lat: float64(n%sites) / 10, Lng: 10}}))
		}
		defer running(t, w)()
		pass(w, 60)
		equal(t, "checks", checks.Load(), sites*each)
		if db.most > 5000 {
			t.Errorf("the worker held %d wakes at once", db.most)
		}
	})
}
