// Package storetest is the contract of [store.Store] as a test suite. Every
// store that ships passes it, and so should any other.
package storetest

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weatherwake/weatherwake/store"
)

// Run tests a store. It calls open once for each subtest, which must return an
// empty store and see to its cleanup.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	t.Helper()
	for _, test := range []struct {
		name string
		run  func(*suite)
	}{
		{"Create", testCreate},
		{"OddValues", testOddValues},
		{"BytesAreCopied", testBytesAreCopied},
		{"GetByKey", testGetByKey},
		{"List", testList},
		{"ClaimSites", testClaimSites},
		{"ClaimLimits", testClaimLimits},
		{"CommitSites", testCommitSites},
		{"CommitWakes", testCommitWakes},
		{"CommitIsAtomic", testCommitIsAtomic},
		{"Prune", testPrune},
		{"Events", testEvents},
		{"ClaimEvents", testClaimEvents},
		{"EventOrder", testEventOrder},
		{"Counts", testCounts},
		{"KeepsFields", testKeepsFields},
		{"Find", testFind},
		{"Targets", testTargets},
		{"OrderByTarget", testOrderByTarget},
		{"Skip", testSkip},
		{"AddEvent", testAddEvent},
		{"PruneEvents", testPruneEvents},
		{"Take", testTake},
		{"Swap", testSwap},
		{"ManyValues", testManyValues},
		{"CancelledContext", testCancelledContext},
		{"RaceForKey", testRaceForKey},
		{"RaceForSites", testRaceForSites},
		{"RaceToCommit", testRaceToCommit},
		{"RaceInOutbox", testRaceInOutbox},
		{"RaceForValues", testRaceForValues},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(&suite{T: t, db: open(t)}) })
	}
}

// suite is one subtest and its store. Its methods end the test on an error, so
// they are for the test's own goroutine.
type suite struct {
	*testing.T
	db store.Store
}

const (
	live    = "pending"
	settled = "met"
	plenty  = 10_000
)

// at returns a time so many minutes into a test.
func at(minutes int) time.Time {
	return time.Date(2027, 3, 1, 0, minutes, 0, 0, time.UTC)
}

func lease(now, until, limit int) store.Claim {
	return store.Claim{Now: at(now), Until: at(until), Limit: limit}
}

func numbered(i int) string { return fmt.Sprintf("w%04d", i) }

func newEvent(wakeID string, sequence int, due time.Time) *store.Event {
	id := fmt.Sprintf("%s/%d", wakeID, sequence)
	return &store.Event{ID: id, WakeID: wakeID, Sequence: sequence, State: store.Pending, CreatedAt: due, Due: due, Body: []byte(id)}
}

func (s *suite) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// equal holds times to their zone too, and takes empty for nil.
func equal[T any](s *suite, what string, got, want T) {
	s.Helper()
	if reflect.DeepEqual(got, want) {
		return // cmp is slow over large bodies
	}
	sameTime := cmp.Comparer(func(a, b time.Time) bool { return a.Equal(b) && a.Location() == b.Location() })
	if diff := cmp.Diff(want, got, sameTime, cmpopts.EquateEmpty()); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s *suite) create(w store.Wake) store.Wake {
	s.Helper()
	w, err := s.db.Create(s.Context(), w)
	s.ok(err)
	return w
}

func (s *suite) add(id string, due time.Time) store.Wake {
	s.Helper()
	return s.create(store.Wake{ID: id, Site: "at " + id, State: live, Due: due, Body: []byte(id)})
}

func (s *suite) get(id string) store.Wake {
	s.Helper()
	w, err := s.db.Get(s.Context(), id)
	s.ok(err)
	return w
}

func (s *suite) list(q store.Query) []store.Wake {
	s.Helper()
	wakes, err := s.db.Find(s.Context(), q)
	s.ok(err)
	return wakes
}

func (s *suite) events(q store.EventQuery) []store.Event {
	s.Helper()
	events, err := s.db.Events(s.Context(), q)
	s.ok(err)
	return events
}

func (s *suite) claimEvents(c store.Claim) []store.Event {
	s.Helper()
	events, err := s.db.ClaimEvents(s.Context(), c, store.Skip{})
	s.ok(err)
	return events
}

func (s *suite) commitWakes(changes ...store.Change) []bool {
	s.Helper()
	applied, err := s.db.CommitWakes(s.Context(), changes)
	s.ok(err)
	return applied
}

func (s *suite) commitEvents(events ...store.Event) []bool {
	s.Helper()
	applied, err := s.db.CommitEvents(s.Context(), events)
	s.ok(err)
	return applied
}

func (s *suite) prune(before time.Time, limit int) int {
	s.Helper()
	n, err := s.db.Prune(s.Context(), before, limit)
	s.ok(err)
	return n
}

// emit gives a wake a pending event.
func (s *suite) emit(id string, sequence int, due time.Time) {
	s.Helper()
	equal(s, "adding an event", s.commitWakes(store.Change{Wake: s.get(id), Event: newEvent(id, sequence, due)}), []bool{true})
}

// settle ends a wake, with no event.
func (s *suite) settle(id string, when time.Time) {
	s.Helper()
	w := s.get(id)
	w.State, w.Site, w.Due, w.SettledAt = settled, "", time.Time{}, when
	equal(s, "settling", s.commitWakes(store.Change{Wake: w}), []bool{true})
}

// mark moves an event to a state. One that is pending again is due as it first was.
func (s *suite) mark(id string, sequence int, state store.EventState) {
	s.Helper()
	found := s.events(store.EventQuery{WakeID: id, FromSequence: sequence, Limit: 1})
	if len(found) != 1 {
		s.Fatalf("found %d events %s/%d, want 1", len(found), id, sequence)
	}
	e := found[0]
	e.State, e.Due = state, time.Time{}
	if state == store.Pending {
		e.Due = e.CreatedAt
	}
	equal(s, "marking an event", s.commitEvents(e), []bool{true})
}

func wakeIDs(wakes []store.Wake) []string {
	var ids []string
	for _, w := range wakes {
		ids = append(ids, w.ID)
	}
	return ids
}

func eventIDs(events []store.Event) []string {
	var ids []string
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return ids
}
