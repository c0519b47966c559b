package sqlite_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/intx"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/store/storetest"
)

func TestStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, newPath(t)) })
}

func newPath(tb testing.TB) string { return filepath.Join(tb.TempDir(), "wakes.db") }

func open(tb testing.TB, path string) *sqlite.Store {
	tb.Helper()
	db, err := sqlite.Open(tb.Context(), path)
	ok(tb, err)
	tb.Cleanup(func() { ok(tb, db.Close()) })
	return db
}

func ok(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// openAsHost opens the file as a program with its own tables would.
func openAsHost(tb testing.TB, path string) *sql.DB {
	tb.Helper()
	db, err := sql.Open("sqlite", path+"?_txlock=immediate&_busy_timeout=10000&_synchronous=FULL")
	ok(tb, err)
	tb.Cleanup(func() { ok(tb, db.Close()) })
	return db
}

func TestInTx(t *testing.T) {
	ctx, path := t.Context(), newPath(t)
	host := openAsHost(t, path)
	_, err := host.Exec(`CREATE TABLE runs (wake_id TEXT)`)
	ok(t, err)
	db := open(t, path)

	for _, test := range []struct {
		end  func(*sql.Tx) error
		want int
	}{{(*sql.Tx).Rollback, 0}, {(*sql.Tx).Commit, 1}} {
		tx, err := host.Begin()
		ok(t, err)
		for _, id := range []string{"first", "second"} {
			w, err := db.InTx(tx).Create(ctx, store.Wake{ID: id, Key: "k", State: "pending"})
			ok(t, err)
			if w.ID != "first" {
				t.Errorf("creating %s gave %s, want the first", id, w.ID)
			}
		}
		_, err = tx.Exec(`INSERT INTO runs VALUES ('first')`)
		ok(t, err)
		if _, err := db.Get(ctx, "first"); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("Get before the commit: %v, want ErrNotFound", err)
		}
		ok(t, test.end(tx))

		var runs int
		ok(t, host.QueryRow(`SELECT count(*) FROM runs`).Scan(&runs))
		wakes, err := db.Count(ctx, store.Query{State: "pending", Limit: 99})
		ok(t, err)
		if runs != test.want || wakes != test.want {
			t.Errorf("%d runs and %d wakes, want %d of each", runs, wakes, test.want)
		}
	}
}

func TestEveryCallWorksInAHostsTransaction(t *testing.T) {
	path := newPath(t)
	db, host := open(t, path), openAsHost(t, path)
	intx.Run(t, db, func() (store.Store, func(commit bool) error) {
		tx, err := host.Begin()
		ok(t, err)
		return db.InTx(tx), func(commit bool) error {
			// A call that fails halfway must leave no trace in the transaction.
			inside := db.InTx(tx)
			w, err := inside.Get(t.Context(), "a")
			ok(t, err)
			w.State = "half written"
			twice := store.Change{Wake: w, Event: &store.Event{Sequence: 9}, Targets: []string{"sms", "sms"}}
			if _, err := inside.CommitWakes(t.Context(), []store.Change{twice}); err == nil {
				t.Error("a target named twice: no error")
			}
			if commit {
				return tx.Commit()
			}
			return tx.Rollback()
		}
	})
}

func TestIdleCallsNeedNoWriteLock(t *testing.T) {
	ctx, path, now := t.Context(), newPath(t), time.Unix(1000, 0)
	db := open(t, path)
	_, err := db.Create(ctx, store.Wake{ID: "a", Site: "x", State: "pending", Due: now.Add(time.Second)})
	ok(t, err)
	tx, err := openAsHost(t, path).Begin()
	ok(t, err)

	claim := store.Claim{Now: now, Until: now.Add(time.Minute), Limit: 1}
	_, err = db.ClaimSites(ctx, store.SiteClaim{Claim: claim})
	ok(t, err)
	_, err = db.ClaimEvents(ctx, claim, store.Skip{})
	ok(t, err)
	_, _, err = db.Take(ctx, "calls", 1, 0, now)
	ok(t, err)
	ok(t, tx.Rollback())
}

func TestEveryNameHasThePrefix(t *testing.T) {
	path := newPath(t)
	open(t, path)
	var ours, all int
	ok(t, openAsHost(t, path).QueryRow(`SELECT sum(name GLOB 'weatherwake_*'), count(*) FROM sqlite_schema
		WHERE name NOT GLOB 'sqlite_*'`).Scan(&ours, &all))
	if ours != all {
		t.Errorf("%d of %d tables and indexes have the prefix", ours, all)
	}
}

func TestPruningLeavesNoEventBody(t *testing.T) {
	path, ctx, day := newPath(t), t.Context(), time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	db := open(t, path)
	for id, state := range map[string]store.EventState{"gone": store.Delivered, "kept": store.Failed} {
		w, err := db.Create(ctx, store.Wake{ID: id, State: "pending"})
		ok(t, err)
		w.SettledAt = day
		_, err = db.CommitWakes(ctx, []store.Change{{Wake: w, Event: &store.Event{ID: id, WakeID: id, Sequence: 1, State: state, Body: []byte(id)}}})
		ok(t, err)
	}
	_, err := db.Prune(ctx, day.Add(time.Hour), 10)
	ok(t, err)
	var bodies string
	ok(t, openAsHost(t, path).QueryRow(`SELECT group_concat(body) FROM weatherwake_store_event_bodies`).Scan(&bodies))
	if bodies != "kept" {
		t.Errorf("the bodies left are %q, want only the kept event's", bodies)
	}
}

func TestABackupUnderLoadHasEveryWakeThatWasAcknowledged(t *testing.T) {
	ctx, db := t.Context(), open(t, newPath(t))
	var acknowledged atomic.Int64
	var writer errgroup.Group
	stop, some := make(chan struct{}, 1), make(chan struct{})
	writer.Go(func() error {
		for n := 1; len(stop) == 0; n++ {
			if _, err := db.Create(ctx, store.Wake{ID: strconv.Itoa(n), State: "pending"}); err != nil {
				return err
			}
			if acknowledged.Add(1) == 20 {
				close(some)
			}
		}
		return nil
	})
	<-some
	want, path := int(acknowledged.Load()), filepath.Join(t.TempDir(), "a ?#% b.db")
	err := db.Backup(ctx, path)
	stop <- struct{}{}
	ok(t, errors.Join(err, writer.Wait()))
	if err := db.Backup(ctx, path); err == nil {
		t.Error("a second backup replaced the first")
	}

	restored := open(t, path)
	ok(t, restored.Verify(ctx))
	if got, err := restored.Count(ctx, store.Query{Limit: want}); got != want {
		t.Errorf("the backup has %d wakes, and %v; want %d", got, err, want)
	}
}
