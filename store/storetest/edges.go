package storetest

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

func testOddValues(s *suite) {
	var everyByte []byte
	for b := range 256 {
		everyByte = append(everyByte, byte(b))
	}
	large := bytes.Repeat(everyByte, 2048)
	times := []time.Time{
		time.Unix(0, 0).UTC(),
		time.Date(1969, 12, 31, 23, 59, 59, 999_999_000, time.UTC),
		time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
	}
	for i, text := range []string{
		"key", "KEY", "key ", "007", "7", "NULL", "\u00e9", "e\u0301", "😀", "a\nb\t\x1b[0m",
		`'); DROP TABLE wakes; --`, `{"a",\}%_$1?{schema}`, strings.Repeat("k", 1024),
	} {
		body, when := everyByte, times[i%len(times)]
		if i == 0 {
			body = large
		}
		w := store.Wake{ID: text, Key: text, State: text, Due: when, Version: 1, Body: body}
		s.create(w)
		equal(s, "the holder of an odd key", s.create(store.Wake{ID: "other", Key: text}), w)

		w.SettledAt = when
		e := store.Event{ID: text, WakeID: text, Sequence: 1, State: store.Pending, CreatedAt: when, Due: when, Version: 1, Body: body}
		s.commitWakes(store.Change{Wake: w, Event: &e})
		e.History = everyByte
		s.commitEvents(e)
		w.Version, e.Version = 2, 2
		equal(s, "an odd wake", s.list(store.Query{State: text, Limit: plenty}), []store.Wake{w})
		equal(s, "an odd event", s.events(store.EventQuery{WakeID: text, Limit: plenty}), []store.Event{e})

		equal(s, "an odd counter", s.take(text, 1, at(1)), took{1, true})
		equal(s, "adding an odd value", s.swap(text, "", string(body), at(0), at(1)), true)
		equal(s, "an odd value is intact", s.load(text, at(0)) == string(body), true)
		equal(s, "replacing an odd value", s.swap(text, string(body), "\x00", at(0), at(1)), true)
	}
	for _, id := range []string{"", "ke", "key\x00", "\xff"} {
		if _, err := s.db.Get(s.Context(), id); !errors.Is(err, store.ErrNotFound) {
			s.Errorf("Get(%q): %v, want ErrNotFound", id, err)
		}
	}
}

func testBytesAreCopied(s *suite) {
	var lent [][]byte
	lend := func() []byte {
		lent = append(lent, []byte("intact"))
		return lent[len(lent)-1]
	}
	check := func(what string, got ...[]byte) {
		s.Helper()
		for _, b := range lent {
			clear(b)
		}
		for _, b := range got {
			equal(s, what, string(b), "intact")
			clear(b)
		}
	}
	s.create(store.Wake{ID: "a", Site: "x", State: live, Due: at(1), Body: lend()})
	check("a created body", s.get("a").Body)
	check("a created body, read again", s.get("a").Body)

	w, e := s.get("a"), newEvent("a", 1, at(1))
	w.Body, e.Body, e.History = lend(), lend(), lend()
	s.commitWakes(store.Change{Wake: w, Event: e})
	_, err := s.db.Swap(s.Context(), "k", nil, lend(), at(0), at(1))
	s.ok(err)
	for range 2 {
		value, err := s.db.Load(s.Context(), "k", at(0))
		s.ok(err)
		check("a value", value)
		for _, w := range append(s.claimSites(lease(1, 1, 1))[0].Wakes, s.list(store.Query{Limit: 1})...) {
			check("a wake's body", w.Body)
		}
		for _, e := range append(s.claimEvents(lease(1, 1, 1)), s.events(store.EventQuery{Limit: 1})...) {
			check("an event's bytes", e.Body, e.History)
		}
	}
}

func testCancelledContext(s *suite) {
	s.add("a", at(1))
	s.emit("a", 1, at(1))
	w, events := s.get("a"), s.events(store.EventQuery{Limit: 1})

	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	_, _, takeErr := s.db.Take(ctx, "n", 1, 1, at(9))
	for method, err := range map[string]error{
		"Create":       errorOf(s.db.Create(ctx, store.Wake{ID: "b", State: live})),
		"Get":          errorOf(s.db.Get(ctx, "a")),
		"Find":         errorOf(s.db.Find(ctx, store.Query{Limit: 1})),
		"Events":       errorOf(s.db.Events(ctx, store.EventQuery{Limit: 1})),
		"ClaimSites":   errorOf(s.db.ClaimSites(ctx, siteClaim(lease(1, 2, 1)))),
		"CommitSites":  errorOf(s.db.CommitSites(ctx, []store.SiteChange{{Site: store.Site{Key: "x", Due: at(1)}}})),
		"ClaimEvents":  errorOf(s.db.ClaimEvents(ctx, lease(1, 2, 1), store.Skip{})),
		"CommitWakes":  errorOf(s.db.CommitWakes(ctx, []store.Change{{Wake: w}})),
		"CommitEvents": errorOf(s.db.CommitEvents(ctx, events)),
		"Prune":        errorOf(s.db.Prune(ctx, at(9), 1)),
		"Take":         takeErr,
		"Load":         errorOf(s.db.Load(ctx, "k", at(0))),
		"Swap":         errorOf(s.db.Swap(ctx, "k", nil, []byte("v"), at(0), at(9))),
		"Sweep":        s.db.Sweep(ctx, at(9)),
	} {
		if !errors.Is(err, context.Canceled) {
			s.Errorf("%s: %v, want context.Canceled", method, err)
		}
	}
	equal(s, "wakes afterwards", s.list(store.Query{Limit: plenty}), []store.Wake{w})
	equal(s, "events afterwards", s.events(store.EventQuery{Limit: plenty}), events)
	equal(s, "a write afterwards", s.take("n", 1, at(9)), took{1, true})
}

func errorOf[T any](_ T, err error) error { return err }
