package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/store/storetest"
)

func TestStore(t *testing.T) {
	pool, schema := postgrestest.New(t)
	runSuite(t, pool, schema)
}

func runSuite(t *testing.T, pool *pgxpool.Pool, schema string) {
	storetest.Run(t, func(t *testing.T) store.Store {
		// Emptying the tables is much quicker than making new ones.
		db := open(t, pool, schema)
		for _, table := range []string{"wakes", "sites", "events", "values", "counters"} {
			_, err := pool.Exec(t.Context(), `DELETE FROM `+schema+`.store_`+table)
			ok(t, err)
		}
		return db
	})
}

func open(tb testing.TB, pool *pgxpool.Pool, schema string) *postgres.Store {
	tb.Helper()
	db, err := postgres.Open(tb.Context(), postgres.Config{Pool: pool, Schema: schema})
	ok(tb, err)
	return db
}

func ok(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// The pool is the host's, and may be set up in any way.
func TestRacesOnSerializablePool(t *testing.T) {
	_, schema := postgrestest.New(t)
	db := open(t, postgrestest.Pool(t, map[string]string{"default_transaction_isolation": "serializable"}), schema)
	var group errgroup.Group
	for i := range 200 {
		group.Go(func() error {
			_, createErr := db.Create(t.Context(), store.Wake{ID: fmt.Sprint(i), Key: fmt.Sprint(i / 10), State: "pending"})
			_, _, takeErr := db.Take(t.Context(), "calls", 1, 100, time.Unix(0, 0))
			return errors.Join(createErr, takeErr)
		})
	}
	ok(t, group.Wait())
	wantWakes(t, db, 20)
}

func wantWakes(t *testing.T, db *postgres.Store, want int) {
	t.Helper()
	got, err := db.Count(t.Context(), store.Query{State: "pending", Limit: 99})
	ok(t, err)
	if got != want {
		t.Errorf("%d wakes, want %d", got, want)
	}
}

func TestInTx(t *testing.T) {
	ctx := t.Context()
	pool, schema := postgrestest.New(t)
	db := open(t, pool, schema)
	for _, test := range []struct {
		end  func(pgx.Tx, context.Context) error
		want int
	}{{pgx.Tx.Rollback, 0}, {pgx.Tx.Commit, 1}} {
		tx, err := pool.Begin(ctx)
		ok(t, err)
		for _, id := range []string{"first", "second"} {
			if w, err := db.InTx(tx).Create(ctx, store.Wake{ID: id, Key: "k", State: "pending"}); w.ID != "first" {
				t.Errorf("creating %s gave %q and %v, want the first", id, w.ID, err)
			}
		}
		if _, err := db.Get(ctx, "first"); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("Get before the commit: %v, want ErrNotFound", err)
		}
		ok(t, test.end(tx, ctx)) // an aborted transaction would not commit
		wantWakes(t, db, test.want)
	}
}

func TestClaimSkipsLockedSites(t *testing.T) {
	ctx, now := t.Context(), time.Unix(1000, 0)
	pool, schema := postgrestest.New(t)
	db := open(t, pool, schema)
	for _, id := range []string{"locked", "free"} {
		_, err := db.CommitSites(ctx, []store.SiteChange{{Site: store.Site{Key: id, Due: now}}})
		ok(t, err)
		_, err = db.Create(ctx, store.Wake{ID: id, Site: id, Due: now.Add(-time.Second)})
		ok(t, err)
	}
	ok(t, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT FROM `+schema+`.store_sites WHERE key = 'locked' FOR UPDATE`); err != nil {
			return err
		}
		impatient := open(t, postgrestest.Pool(t, map[string]string{"lock_timeout": "1s"}), schema)
		claim := store.Claim{Now: now, Until: now.Add(time.Minute), Limit: 2}
		sites, err := impatient.ClaimSites(ctx, store.SiteClaim{Claim: claim, Wakes: 9, WakesPerSite: 9})
		if len(sites) != 1 || sites[0].Key != "free" {
			t.Errorf("claimed %v, want the free site alone", sites)
		}
		return err
	}))
}

func TestRecoversFromDroppedConnections(t *testing.T) {
	pool, schema := postgrestest.New(t)
	db := open(t, pool, schema)
	for round := range 3 {
		w := store.Wake{ID: fmt.Sprint(round), Key: fmt.Sprint(round), State: "pending"}
		dropped := postgrestest.Disconnect(t, pool)
		if dropped == 0 {
			t.Fatal("there was no connection to drop")
		}
		// Each dead connection may fail one call.
		_, err := db.Create(t.Context(), w)
		for ; err != nil && dropped > 0; dropped-- {
			_, err = db.Create(t.Context(), w)
		}
		ok(t, err)
		wantWakes(t, db, round+1)
	}
}
