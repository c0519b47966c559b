package storetest

import (
	"time"

	"github.com/weatherwake/weatherwake/store"
)

func testEvents(s *suite) {
	for _, id := range []string{"b", "C", "a"} {
		s.add(id, time.Time{})
		for _, sequence := range []int{1, 2, 10} {
			s.emit(id, sequence, at(1))
		}
	}
	s.mark("a", 1, store.Delivered)
	s.mark("a", 2, store.Failed)
	s.mark("b", 1, store.Failed)
	for _, test := range []struct {
		name  string
		query store.EventQuery
		want  []string
	}{
		{"first page", store.EventQuery{Limit: 4}, []string{"C/1", "C/2", "C/10", "a/1"}},
		{"next page", store.EventQuery{AfterWakeID: "a", AfterSequence: 1, Limit: 3}, []string{"a/2", "a/10", "b/1"}},
		{"past the end", store.EventQuery{AfterWakeID: "b", AfterSequence: 10, Limit: 3}, nil},
		{"one wake", store.EventQuery{WakeID: "a", Limit: plenty}, []string{"a/1", "a/2", "a/10"}},
		{"a page of one wake", store.EventQuery{WakeID: "a", AfterWakeID: "a", AfterSequence: 1, Limit: 1}, []string{"a/2"}},
		{"one wake after an earlier one", store.EventQuery{WakeID: "a", AfterWakeID: "C", AfterSequence: 10, Limit: 1}, []string{"a/1"}},
		{"one wake after a later one", store.EventQuery{WakeID: "a", AfterWakeID: "b", Limit: 1}, nil},
		{"one wake in one state", store.EventQuery{WakeID: "b", State: store.Pending, Limit: plenty}, []string{"b/2", "b/10"}},
		{"one wake from a sequence number", store.EventQuery{WakeID: "a", FromSequence: 3, Limit: 1}, []string{"a/10"}},
		{"an absent wake", store.EventQuery{WakeID: "D", Limit: plenty}, nil},
		{"delivered", store.EventQuery{State: store.Delivered, Limit: plenty}, []string{"a/1"}},
		{"failed", store.EventQuery{State: store.Failed, Limit: plenty}, []string{"a/2", "b/1"}},
		{"a page of pending", store.EventQuery{State: store.Pending, AfterWakeID: "C", AfterSequence: 2, Limit: 3},
			[]string{"C/10", "a/10", "b/2"}},
	} {
		equal(s, test.name, eventIDs(s.events(test.query)), test.want)
	}
}

func testClaimEvents(s *suite) {
	equal(s, "an empty commit", s.commitEvents(), nil)
	leased := func(id string, due int) store.Event {
		s.add(id, time.Time{})
		s.emit(id, 1, at(due))
		e := *newEvent(id, 1, at(due))
		e.Version = 2
		return e
	}
	a, b, c := leased("a", 3), leased("b", 1), leased("c", 2)

	equal(s, "a claim before any is due", s.claimEvents(lease(0, 10, plenty)), nil)
	equal(s, "the longest due", s.claimEvents(lease(3, 10, 2)), []store.Event{b, c})
	equal(s, "one due this very moment", s.claimEvents(lease(3, 9, plenty)), []store.Event{a})
	equal(s, "a claim while all are leased", s.claimEvents(lease(8, 12, plenty)), nil)

	stalled := a
	a.Due, a.Version = at(9), 3
	equal(s, "once a lease lapsed", s.claimEvents(lease(9, 30, plenty)), []store.Event{a})

	stalled.State, stalled.Due = store.Failed, time.Time{}
	b.State, b.Due, b.History = store.Delivered, time.Time{}, []byte("200")
	c.Due, c.History = at(20), []byte("503")
	tampered := c
	tampered.Body, tampered.CreatedAt = []byte("other bytes"), at(7)
	absent := *newEvent("absent", 1, at(1))
	absent.Version = 1
	equal(s, "applied", s.commitEvents(tampered, stalled, absent, b), []bool{true, false, false, true})

	a.Due, b.Version, c.Version = at(30), 3, 3
	equal(s, "events", s.events(store.EventQuery{Limit: plenty}), []store.Event{a, b, c})
	equal(s, "due later", eventIDs(s.claimEvents(lease(99, 100, plenty))), []string{"c/1", "a/1"})
	equal(s, "the wake's version after its event changed", s.get("b").Version, 2)
}

func testEventOrder(s *suite) {
	s.add("a", time.Time{})
	s.add("b", time.Time{})
	s.emit("a", 1, at(5))
	s.emit("a", 2, at(1))
	s.emit("a", 3, at(1))
	s.emit("b", 1, at(2))
	// Each lease lapses at once, so a claim shows all that may go.
	next := func(now, limit int) []string { return eventIDs(s.claimEvents(lease(now, now, limit))) }

	equal(s, "while the first is not due", next(2, 1), []string{"b/1"})
	s.mark("b", 1, store.Delivered)
	equal(s, "while the first is pending", next(5, plenty), []string{"a/1"})
	s.mark("a", 1, store.Failed)
	equal(s, "once the first has failed", next(5, plenty), []string{"a/2"})
	s.mark("a", 1, store.Pending)
	equal(s, "once the first is to be sent again", next(5, plenty), []string{"a/1"})

	both := s.events(store.EventQuery{WakeID: "a", Limit: 2})
	for i := range both {
		both[i].State, both[i].Due = store.Delivered, time.Time{}
	}
	equal(s, "two of one wake in one commit", s.commitEvents(both...), []bool{true, true})
	equal(s, "once two are delivered", next(5, plenty), []string{"a/3"})
	s.mark("a", 3, store.Failed)
	s.emit("a", 4, at(5))
	equal(s, "a new one after a failed one", next(5, plenty), []string{"a/4"})
	s.mark("a", 2, store.Pending)
	s.mark("a", 3, store.Pending)
	equal(s, "once two are to be sent again", next(5, plenty), []string{"a/2"})
}

func testCounts(s *suite) {
	backlog := func() store.Backlog {
		b, err := s.db.CountEvents(s.Context())
		s.ok(err)
		return b
	}
	equal(s, "an empty outbox", backlog(), store.Backlog{})
	for i, id := range []string{"a", "b", "c", "d", "e"} {
		s.add(id, at(1))
		s.emit(id, 1, at(i))
	}
	s.mark("a", 1, store.Delivered)
	s.mark("b", 1, store.Failed)
	s.mark("c", 1, store.Discarded)
	s.claimEvents(lease(9, 10, plenty))
	equal(s, "backlog", backlog(), store.Backlog{Pending: 2, Failed: 1, Oldest: at(3)})
}

func testPruneEvents(s *suite) {
	s.add("a", time.Time{})
	for i, state := range []store.EventState{store.Delivered, store.Failed, store.Pending, store.Delivered, store.Delivered} {
		s.emit("a", i+1, at(i))
		s.mark("a", i+1, state)
	}
	prune := func(state store.EventState, limit int) int {
		n, err := s.db.PruneEvents(s.Context(), state, at(4), limit)
		s.ok(err)
		return n
	}
	equal(s, "pruned", []int{prune(store.Delivered, 1), prune(store.Delivered, plenty), prune(store.Pending, plenty)}, []int{1, 1, 0})
	equal(s, "events left", eventIDs(s.events(store.EventQuery{Limit: plenty})), []string{"a/2", "a/3", "a/5"})

	s.settle("a", at(5))
	s.mark("a", 3, store.Delivered)
	equal(s, "the failed event, and then the wake that it spared", []int{prune(store.Failed, plenty), s.prune(at(9), plenty)}, []int{1, 1})
}
