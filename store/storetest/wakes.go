package storetest

import (
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

func testCreate(s *suite) {
	if _, err := s.db.Get(s.Context(), "a"); !errors.Is(err, store.ErrNotFound) {
		s.Errorf("Get in an empty store: %v, want ErrNotFound", err)
	}

	want := store.Wake{ID: "a", Key: "k", State: live, Due: at(1).Add(time.Microsecond), Version: 1, Body: []byte("first")}
	given := want
	given.Version, given.Due = 7, want.Due.Add(999*time.Nanosecond).In(time.FixedZone("east", 5*3600))
	equal(s, "Create", s.create(given), want)
	equal(s, "Get", s.get("a"), want)

	equal(s, "Create with a taken key", s.create(store.Wake{ID: "b", Key: "k", State: settled, Body: []byte("second")}), want)
	equal(s, "the same Create again", s.create(given), want)
	s.settle("a", at(2))
	equal(s, "Create with a settled wake's key", s.create(store.Wake{ID: "b", Key: "k", State: live}), s.get("a"))

	s.add("c", at(1))
	s.add("d", at(1))
	for _, key := range []string{"", "unused"} {
		if _, err := s.db.Create(s.Context(), store.Wake{ID: "c", Key: key, State: live}); err == nil {
			s.Errorf("Create with a taken id and key %q: no error", key)
		}
	}
	equal(s, "the wake whose id was reused", string(s.get("c").Body), "c")
	equal(s, "all wakes", wakeIDs(s.list(store.Query{Limit: plenty})), []string{"d", "c", "a"})
}

func testGetByKey(s *suite) {
	s.create(store.Wake{ID: "keyless", State: "pending"})
	want := s.create(store.Wake{ID: "keyed", Key: "k", State: "pending", Body: []byte("body")})
	got, err := s.db.GetByKey(s.Context(), "k")
	s.ok(err)
	equal(s, "the wake with the key", got, want)
	for _, key := range []string{"", "K", "keyed"} {
		_, err := s.db.GetByKey(s.Context(), key)
		equal(s, "ErrNotFound for key "+key, errors.Is(err, store.ErrNotFound), true)
	}
}

func testList(s *suite) {
	// No language sorts these as their bytes do.
	for _, id := range []string{"a", "B", "é", "_", "a-2", "a1", "Z", "😀"} {
		s.add(id, at(1))
	}
	s.settle("B", at(2))
	s.settle("a1", at(2))
	for _, test := range []struct {
		name  string
		query store.Query
		want  []string
	}{
		{"all", store.Query{Limit: plenty}, []string{"😀", "é", "a1", "a-2", "a", "_", "Z", "B"}},
		{"first page", store.Query{Limit: 2}, []string{"😀", "é"}},
		{"next page", store.Query{AfterID: "é", Limit: 2}, []string{"a1", "a-2"}},
		{"before an absent id", store.Query{AfterID: "`", Limit: 2}, []string{"_", "Z"}},
		{"past the end", store.Query{AfterID: "B", Limit: 2}, nil},
		{"one state", store.Query{State: settled, Limit: plenty}, []string{"a1", "B"}},
		{"a page of one state", store.Query{State: live, AfterID: "é", Limit: 2}, []string{"a-2", "a"}},
		{"the end of one state", store.Query{State: live, AfterID: "_", Limit: plenty}, []string{"Z"}},
		{"an unused state", store.Query{State: "other", Limit: plenty}, nil},
	} {
		equal(s, test.name, wakeIDs(s.list(test.query)), test.want)
	}
	equal(s, "a listed wake", s.list(store.Query{State: settled, Limit: 1}), []store.Wake{s.get("a1")})
}

func testCommitWakes(s *suite) {
	equal(s, "an empty commit", s.commitWakes(), nil)

	ends := s.create(store.Wake{ID: "d", Key: "k", State: live, Due: at(1)})
	stale, moves, turns := s.add("c", at(1)), s.add("b", at(1)), s.add("a", at(1))
	untouched := stale
	ends.State, ends.Due, ends.SettledAt, ends.Body = settled, time.Time{}, at(5), []byte("done")
	stale.Version, stale.Body = 2, []byte("lost")
	moves.Due, moves.Body = at(9), nil
	turns.State, turns.Due = "watching", at(8)
	event := newEvent("d", 1, at(5))
	event.Version, event.History = 9, []byte("none yet")

	equal(s, "applied", s.commitWakes(
		store.Change{Wake: ends, Event: event},
		store.Change{Wake: stale, Event: newEvent("c", 1, at(5))},
		store.Change{Wake: moves},
		store.Change{Wake: store.Wake{ID: "absent", State: live, Version: 1}, Event: newEvent("absent", 1, at(5))},
		store.Change{Wake: turns},
	), []bool{true, false, true, false, true})
	equal(s, "the same commit again", s.commitWakes(store.Change{Wake: ends, Event: event}), []bool{false})

	ends.Version, moves.Version, turns.Version, event.Version = 2, 2, 2, 1
	equal(s, "wakes", s.list(store.Query{Limit: plenty}), []store.Wake{ends, untouched, moves, turns})
	equal(s, "events", s.events(store.EventQuery{Limit: plenty}), []store.Event{*event})

	ends.SettledAt = time.Time{}
	s.commitWakes(store.Change{Wake: ends})
	equal(s, "SettledAt once cleared", s.get("d").SettledAt, time.Time{})
}

func testCommitIsAtomic(s *suite) {
	a := s.add("a", at(1))
	s.add("b", at(1))
	s.emit("b", 1, at(1))
	b := s.get("b")
	_, err := s.db.CommitWakes(s.Context(), []store.Change{
		{Wake: a, Event: newEvent("a", 1, at(2))},
		{Wake: b, Event: newEvent("b", 1, at(2))},
	})
	if err == nil {
		s.Error("a second event with one sequence: no error")
	}
	equal(s, "wakes after a failed commit", s.list(store.Query{Limit: plenty}), []store.Wake{b, a})
	equal(s, "events after a failed commit", eventIDs(s.events(store.EventQuery{Limit: plenty})), []string{"b/1"})
}

func testPrune(s *suite) {
	for _, id := range []string{"bare", "delivered", "pending", "failed", "resent", "recent", "live"} {
		s.create(store.Wake{ID: id, Key: id, State: live, Due: at(1)})
		if id != "bare" {
			s.emit(id, 1, at(1))
			s.mark(id, 1, store.Delivered)
		}
	}
	s.emit("pending", 2, at(1))
	s.mark("failed", 1, store.Failed)
	for _, id := range []string{"bare", "delivered", "pending", "failed", "resent"} {
		s.settle(id, at(2))
	}
	s.settle("recent", at(5))
	s.mark("resent", 1, store.Pending)

	equal(s, "pruned under a limit", s.prune(at(5), 1), 1)
	equal(s, "pruned next", s.prune(at(5), plenty), 1)
	equal(s, "wakes left", wakeIDs(s.list(store.Query{Limit: plenty})), []string{"resent", "recent", "pending", "live", "failed"})
	equal(s, "events left", eventIDs(s.events(store.EventQuery{Limit: plenty})),
		[]string{"failed/1", "live/1", "pending/1", "pending/2", "recent/1", "resent/1"})
	equal(s, "the new holder of a pruned key", s.create(store.Wake{ID: "new", Key: "bare", State: live}).ID, "new")

	s.mark("pending", 2, store.Delivered)
	s.mark("failed", 1, store.Delivered)
	equal(s, "pruned once delivered", s.prune(at(6), plenty), 3)
	equal(s, "settled wakes left", wakeIDs(s.list(store.Query{State: settled, Limit: plenty})), []string{"resent"})
}
