package storetest

import (
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

// emitTo gives a wake a pending event for each target.
func (s *suite) emitTo(id string, sequence int, due time.Time, targets ...string) {
	s.Helper()
	change := store.Change{Wake: s.get(id), Event: newEvent(id, sequence, due), Targets: targets}
	equal(s, "adding an event", s.commitWakes(change), []bool{true})
}

// markFor moves one target's event to a state.
func (s *suite) markFor(id string, sequence int, target string, state store.EventState) {
	s.Helper()
	for _, e := range s.events(store.EventQuery{WakeID: id, Limit: plenty}) {
		if e.Sequence == sequence && e.Target == target {
			e.State, e.Due = state, time.Time{}
			if state == store.Pending {
				e.Due = e.CreatedAt
			}
			equal(s, "marking an event", s.commitEvents(e), []bool{true})
			return
		}
	}
	s.Fatalf("found no event %s/%d for target %q", id, sequence, target)
}

// deliveries names events as id>target.
func deliveries(events []store.Event) []string {
	var names []string
	for _, e := range events {
		names = append(names, e.ID+">"+e.Target)
	}
	return names
}

func testTargets(s *suite) {
	stale := s.create(store.Wake{ID: "a", State: live, Owner: "ann"})
	s.emitTo("a", 1, at(1), "sms", "", "Mail")
	s.emit("a", 2, at(1))
	equal(s, "a stale change", s.commitWakes(store.Change{Wake: stale, Event: newEvent("a", 3, at(1)), Targets: []string{"x", "y"}}),
		[]bool{false})
	twice := store.Change{Wake: s.get("a"), Event: newEvent("a", 3, at(1)), Targets: []string{"x", "y", "x"}}
	if _, err := s.db.CommitWakes(s.Context(), []store.Change{twice}); err == nil {
		s.Error("a target named twice: no error")
	}

	all := s.events(store.EventQuery{Limit: plenty})
	equal(s, "events", deliveries(all), []string{"a/1>", "a/1>Mail", "a/1>sms", "a/2>"})
	want := *newEvent("a", 1, at(1))
	want.Version, want.Owner, want.Target = 1, "ann", "sms"
	equal(s, "one target's event", all[2], want)
	for _, q := range []store.EventQuery{{}, {WakeID: "a"}, {State: store.Pending}} {
		q.Limit = 1
		for _, e := range all {
			equal(s, "a page of one", s.events(q), []store.Event{e})
			q.AfterWakeID, q.AfterSequence, q.AfterTarget = e.WakeID, e.Sequence, e.Target
		}
		equal(s, "past the last page", s.events(q), nil)
	}

	s.settle("a", at(2))
	s.markFor("a", 2, "", store.Delivered)
	for _, target := range []string{"", "sms", "Mail"} {
		equal(s, "pruned while a target waits", s.prune(at(9), plenty), 0)
		s.markFor("a", 1, target, store.Delivered)
	}
	equal(s, "pruned once every target has the event", s.prune(at(9), plenty), 1)

	s.add("b", time.Time{})
	s.emitTo("b", 1, at(1), "sms", "mail")
	s.settle("b", at(2))
	s.markFor("b", 1, "mail", store.Delivered)
	equal(s, "pruned while a target waits for the only event", s.prune(at(9), plenty), 0)
}

func testOrderByTarget(s *suite) {
	s.add("a", time.Time{})
	s.emitTo("a", 1, at(1), "down", "up")
	s.emitTo("a", 2, at(1), "down", "new", "up")
	// Each lease lapses at once, so a claim shows all that may go.
	next := func() []string { return slices.Sorted(slices.Values(deliveries(s.claimEvents(lease(1, 1, plenty))))) }

	equal(s, "at first", next(), []string{"a/1>down", "a/1>up", "a/2>new"})
	s.markFor("a", 1, "up", store.Delivered)
	s.markFor("a", 2, "new", store.Delivered)
	equal(s, "once one target has the first", next(), []string{"a/1>down", "a/2>up"})
	s.markFor("a", 1, "down", store.Failed)
	s.markFor("a", 1, "up", store.Pending)
	equal(s, "after a failure and a redelivery", next(), []string{"a/1>up", "a/2>down"})
}

func testSkip(s *suite) {
	for i, owner := range []string{"ann", "bob", ""} {
		id := string(rune('a' + i))
		s.create(store.Wake{ID: id, State: live, Owner: owner})
		s.emitTo(id, 1, at(i), "", "sms")
	}
	claim := func(c store.Claim, skip store.Skip) string {
		events, err := s.db.ClaimEvents(s.Context(), c, skip)
		s.ok(err)
		return strings.Join(deliveries(events), " ")
	}
	busy := store.Skip{Targets: []string{""}, Routes: []store.Route{{Owner: "ann", Target: "sms"}, {Owner: "bobs", Target: "ms"}}}
	equal(s, "the first that is not busy", claim(lease(5, 9, 1), busy), "b/1>sms")
	equal(s, "the next", claim(lease(5, 9, plenty), busy), "c/1>sms")
	equal(s, "with only busy ones due", claim(lease(5, 9, plenty), busy), "")
	busy = store.Skip{Targets: []string{"sms"}, Routes: []store.Route{{}}}
	equal(s, "without the empty owner", claim(lease(5, 9, plenty), busy), "a/1> b/1>")
	equal(s, "with none busy", claim(lease(5, 9, plenty), store.Skip{}), "a/1>sms c/1>")
}

func testAddEvent(s *suite) {
	s.create(store.Wake{ID: "a", State: live, Owner: "ann"})
	s.emitTo("a", 1, at(1), "old")
	s.emitTo("a", 2, at(1), "new")
	add := func(e store.Event) bool {
		added, err := s.db.AddEvent(s.Context(), e)
		s.ok(err)
		return added
	}
	e := *newEvent("a", 1, at(1))
	e.Target, e.Owner, e.Version = "new", "ann", 1
	equal(s, "a copy, the same again, and one of no wake", []bool{add(e), add(e), add(*newEvent("b", 1, at(1)))},
		[]bool{true, false, false})
	equal(s, "the copy", s.events(store.EventQuery{Limit: 1}), []store.Event{e})
	s.markFor("a", 1, "old", store.Discarded)
	equal(s, "what may be sent", deliveries(s.claimEvents(lease(1, 2, plenty))), []string{"a/1>new"})

	s.settle("a", at(2))
	s.markFor("a", 1, "new", store.Discarded)
	s.markFor("a", 2, "new", store.Delivered)
	equal(s, "pruned, with events that were discarded", s.prune(at(9), plenty), 1)
}
