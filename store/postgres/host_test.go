package postgres_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/intx"
	"github.com/weatherwake/weatherwake/store/postgres"
)

func TestEveryCallWorksInTheOnlyConnectionsTransaction(t *testing.T) {
	_, schema := postgrestest.New(t)
	pool := postgrestest.PoolAt(t, postgrestest.WithParameter(t, testenv.PostgresURL(t), "pool_max_conns", "1"))
	db := open(t, pool, schema)
	intx.Run(t, db, func() (store.Store, func(commit bool) error) {
		tx, err := pool.Begin(t.Context())
		ok(t, err)
		t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
		return db.InTx(tx), func(commit bool) error {
			var mode string
			if ok(t, tx.QueryRow(t.Context(), `SHOW plan_cache_mode`).Scan(&mode)); mode != "auto" {
				t.Error("the store changed a setting of the host's transaction")
			}
			if commit {
				return tx.Commit(t.Context())
			}
			return tx.Rollback(t.Context())
		}
	})
}

func TestHostMigratesAndALimitedRoleOpens(t *testing.T) {
	ctx := t.Context()
	admin, schema := postgrestest.New(t)
	limited := postgrestest.PoolAt(t, postgrestest.RoleURL(t, admin, "CREATE SCHEMA "+schema+"; GRANT USAGE ON SCHEMA "+schema+" TO %s"))
	grant := func(rights string) {
		role := limited.Config().ConnConfig.User
		_, err := admin.Exec(ctx, "GRANT "+rights+" ON ALL TABLES IN SCHEMA "+schema+" TO "+role)
		ok(t, err)
	}
	scripts, err := postgres.Migrations(schema)
	ok(t, err)
	_, err = postgres.Open(ctx, postgres.Config{Pool: limited, Schema: schema})
	if err == nil || !strings.Contains(err.Error(), "migrate with a role that does") {
		t.Errorf("opening a schema with no tables: %v, want to be told to migrate", err)
	}
	for _, script := range scripts {
		ok(t, pgx.BeginFunc(ctx, admin, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, script)
			return err
		}))
		grant("SELECT")
	}

	db := open(t, limited, schema)
	if err := db.Verify(ctx); err == nil || !strings.Contains(err.Error(), "store_tags") {
		t.Errorf("Verify with the right to read only: %v, want the tables named", err)
	}
	grant("INSERT, UPDATE, DELETE")
	ok(t, db.Verify(ctx))
	_, err = db.Create(ctx, store.Wake{ID: "a", State: "pending", Tags: []string{"roof"}})
	ok(t, err)
	if n, err := db.Count(ctx, store.Query{Tag: "roof", Limit: 9}); n != 1 {
		t.Errorf("found %d wakes by tag, and %v; want 1", n, err)
	}
}

func TestALimitedRoleKeepsItsRightsWhenTheHostMigrates(t *testing.T) {
	ctx := t.Context()
	admin, schema := postgrestest.New(t)
	dump, err := os.ReadFile("../../wake/testdata/v2.sql")
	ok(t, err)
	_, err = admin.Exec(ctx, strings.ReplaceAll(string(dump), "saved_store", schema))
	ok(t, err)
	limited := postgrestest.PoolAt(t, postgrestest.RoleURL(t, admin,
		"GRANT USAGE ON SCHEMA "+schema+" TO %[1]s; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA "+schema+" TO %[1]s"))
	scripts, err := postgres.Migrations(schema)
	ok(t, err)
	_, err = admin.Exec(ctx, scripts[2])
	ok(t, err)

	db := open(t, limited, schema)
	ok(t, db.Verify(ctx))
	if n, err := db.Count(ctx, store.Query{Search: "standing", Tag: "north", Limit: 9}); n != 1 {
		t.Errorf("found %d wakes, and %v; want 1", n, err)
	}
}
