package storetest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/store"
)

const racers = 8

// race runs n goroutines to their end. The first error stops the rest.
func (s *suite) race(n int, run func(ctx context.Context, i int) error) {
	s.Helper()
	group, ctx := errgroup.WithContext(s.Context())
	for i := range n {
		group.Go(func() error { return run(ctx, i) })
	}
	s.ok(group.Wait())
}

func (s *suite) addMany(n int) []store.Wake {
	s.Helper()
	wakes := make([]store.Wake, n)
	for i := range wakes {
		wakes[i] = s.add(numbered(i), at(0))
	}
	return wakes
}

func testRaceForKey(s *suite) {
	got := make([]store.Wake, 50)
	s.race(len(got), func(ctx context.Context, i int) (err error) {
		got[i], err = s.db.Create(ctx, store.Wake{ID: numbered(i), Key: "k", State: live, Body: []byte(numbered(i))})
		return err
	})
	stored := s.list(store.Query{Limit: plenty})
	equal(s, "wakes stored", len(stored), 1)
	equal(s, "wakes returned", got, slices.Repeat(stored, len(got)))
}

func testRaceForSites(s *suite) {
	wakes := s.addMany(100)
	s.race(racers, func(ctx context.Context, _ int) error {
		for {
			claimed, err := s.db.ClaimSites(ctx, siteClaim(lease(1, 2, 3)))
			if err != nil || len(claimed) == 0 {
				return err
			}
			changes := make([]store.SiteChange, len(claimed))
			for i, site := range claimed {
				changes[i].Site = store.Site{Key: site.Key, Lease: site.Lease}
				for _, w := range site.Wakes {
					w.State, w.Site, w.Due, w.SettledAt = settled, "", time.Time{}, at(1)
					changes[i].Changes = append(changes[i].Changes, store.Change{Wake: w, Event: newEvent(w.ID, 1, at(1))})
				}
			}
			applied, err := s.db.CommitSites(ctx, changes)
			refused := func(a store.Applied) bool { return !a.Site || slices.Contains(a.Wakes, false) }
			if err != nil || slices.ContainsFunc(applied, refused) {
				return errors.Join(err, fmt.Errorf("the holder of %q applied %v", describe(claimed), applied))
			}
		}
	})
	equal(s, "events", len(s.events(store.EventQuery{Limit: plenty})), len(wakes))
	equal(s, "sites left", s.claimSites(lease(99, 100, plenty)), nil)
}

// Batches that overlap in different orders would deadlock a store that locked
// rows as they came.
func testRaceToCommit(s *suite) {
	const rounds = 4
	wakes := s.addMany(60)
	for round := 1; round <= rounds; round++ {
		wakes := s.list(store.Query{Limit: plenty})
		var wins atomic.Int64
		count := func(applied []bool, err error) error {
			wins.Add(int64(len(slices.DeleteFunc(applied, func(ok bool) bool { return !ok }))))
			return err
		}
		s.race(racers, func(ctx context.Context, i int) error {
			var changes []store.Change
			for _, w := range shuffled(wakes, i) {
				changes = append(changes, store.Change{Wake: w, Event: newEvent(w.ID, round, at(1))})
			}
			return count(s.db.CommitWakes(ctx, changes))
		})
		equal(s, "changes applied", wins.Swap(0), int64(len(wakes)))

		events := s.events(store.EventQuery{State: store.Pending, Limit: plenty})
		for i := range events {
			events[i].State, events[i].Due = store.Delivered, time.Time{}
		}
		s.race(racers, func(ctx context.Context, i int) error {
			return count(s.db.CommitEvents(ctx, shuffled(events, i)))
		})
		equal(s, "events marked", wins.Load(), int64(len(wakes)))
	}
	equal(s, "events", len(s.events(store.EventQuery{Limit: plenty})), rounds*len(wakes))
}

func shuffled[T any](items []T, seed int) []T {
	items = slices.Clone(items)
	rand.New(rand.NewPCG(uint64(seed), 0)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// An event is added just as the one before it is delivered, and a prune looks
// on. None may be stranded, lost, sent twice or sent early.
func testRaceInOutbox(s *suite) {
	const rounds = 20
	wakes := s.addMany(10)
	var mu sync.Mutex
	sent := map[string]int{}
	deliver := func(ctx context.Context, events []store.Event) error {
		mu.Lock()
		for i, e := range events {
			if sent[e.WakeID]++; sent[e.WakeID] != e.Sequence {
				s.Errorf("%s was claimed as number %d", e.ID, sent[e.WakeID])
			}
			events[i].State, events[i].Due = store.Delivered, time.Time{}
		}
		mu.Unlock()
		return errorOf(s.db.CommitEvents(ctx, events))
	}
	for round := 1; round <= rounds; round++ {
		before := s.claimEvents(lease(1, 2, plenty))
		if round > 1 && len(before) != len(wakes) {
			s.Fatalf("round %d: claimed %q, want one event of each wake", round, eventIDs(before))
		}
		var changes []store.Change
		for _, w := range s.list(store.Query{Limit: plenty}) {
			if round == rounds {
				w.State, w.Due, w.SettledAt = settled, time.Time{}, at(1)
			}
			changes = append(changes, store.Change{Wake: w, Event: newEvent(w.ID, round, at(1))})
		}
		s.race(3, func(ctx context.Context, i int) error {
			switch i {
			case 0:
				return deliver(ctx, before)
			case 1:
				return errorOf(s.db.CommitWakes(ctx, changes))
			default:
				return errorOf(s.db.Prune(ctx, at(9), plenty))
			}
		})
	}
	s.race(racers, func(ctx context.Context, _ int) error {
		for {
			events, err := s.db.ClaimEvents(ctx, lease(1, 2, 1), store.Skip{})
			if err != nil || len(events) == 0 {
				return err
			}
			if err := deliver(ctx, events); err != nil {
				return err
			}
		}
	})
	for _, w := range wakes {
		equal(s, "events sent for "+w.ID, sent[w.ID], rounds)
	}
	equal(s, "pruned at the end", s.prune(at(9), plenty), len(wakes))
}

func testRaceForValues(s *suite) {
	const limit, each = 20, 5
	var units atomic.Int64
	s.race(50, func(ctx context.Context, _ int) error {
		count, taken, err := s.db.Take(ctx, "calls", 1, limit, at(9))
		if taken {
			units.Add(int64(count))
		}
		return err
	})
	equal(s, "the sum of the counts handed out", units.Load(), limit*(limit+1)/2)

	s.race(racers, func(ctx context.Context, _ int) error {
		for done := 0; done < each; {
			old, err := s.db.Load(ctx, "n", at(0))
			if err != nil {
				return err
			}
			n, _ := strconv.Atoi(string(old)) // no value is 0
			swapped, err := s.db.Swap(ctx, "n", old, []byte(strconv.Itoa(n+1)), at(0), at(9))
			if err != nil {
				return err
			}
			if swapped {
				done++
			}
		}
		return nil
	})
	equal(s, "a value raised by swapping", s.load("n", at(0)), strconv.Itoa(racers*each))
}
