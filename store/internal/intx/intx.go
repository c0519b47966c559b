// Package intx tests what the SQL stores do inside a host's transaction.
package intx

import (
	"fmt"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

// Run changes a wake in a transaction that rolls back, then in one that commits.
// begin starts a transaction, and returns the store inside it and a way to end it.
func Run(t *testing.T, db store.Store, begin func() (store.Store, func(commit bool) error)) {
	t.Helper()
	ctx, now := t.Context(), time.Unix(1000, 0)
	ok := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const before, after = `pending: 1 wakes, 0 tagged, 0 events, value ""`, `met: 2 wakes, 1 tagged, 2 events, value "v"`
	expect := func(where string, s store.Store, want string) {
		t.Helper()
		w, err := s.GetByKey(ctx, "k")
		ok(w, err)
		wakes, err := s.Count(ctx, store.Query{Limit: 9})
		ok(wakes, err)
		tagged, err := s.Find(ctx, store.Query{Owner: "ann", Tag: "moved", Limit: 9})
		ok(tagged, err)
		events, err := s.Events(ctx, store.EventQuery{WakeID: "a", Limit: 9})
		ok(events, err)
		value, err := s.Load(ctx, "key", now)
		ok(value, err)
		got := fmt.Sprintf("%s: %d wakes, %d tagged, %d events, value %q", w.State, wakes, len(tagged), len(events), value)
		if got != want {
			t.Errorf("%s: %s, want %s", where, got, want)
		}
	}

	ok(db.Create(ctx, store.Wake{ID: "a", Key: "k", State: "pending", Owner: "ann"}))
	for _, end := range []struct {
		commit bool
		want   string
	}{{false, before}, {true, after}} {
		tx, finish := begin()
		w, err := tx.Get(ctx, "a")
		ok(w, err)
		w.State, w.Tags = "met", []string{"moved"}
		event := &store.Event{ID: "e", Sequence: 2, State: store.Pending, Due: now}
		ok(tx.CommitWakes(ctx, []store.Change{{Wake: w, Event: event, Targets: []string{"mail", "sms"}}}))
		ok(tx.CommitWakes(ctx, []store.Change{{Wake: store.Wake{ID: "a", State: "stale", Version: w.Version}}}))
		ok(tx.Create(ctx, store.Wake{ID: "b", State: "pending"}))
		ok(tx.Swap(ctx, "key", nil, []byte("v"), now, now.Add(time.Hour)))
		expect("inside the transaction", tx, after)
		ok(nil, finish(end.commit))
		expect(fmt.Sprint("after it, with commit ", end.commit), db, end.want)
		if _, err := tx.Get(ctx, "a"); err == nil {
			t.Error("Get through a transaction that has ended: no error")
		}
	}
}
