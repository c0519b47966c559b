package postgres_test

import (
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/internal/postgres"
	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
)

// notes returns a schema whose steps fail if they run twice.
func notes(version int) postgres.Schema {
	steps := []string{
		`CREATE TABLE {schema}.notes (text text); INSERT INTO {schema}.notes VALUES ('first')`,
		`ALTER TABLE {schema}.notes ADD COLUMN stars integer DEFAULT 5`,
	}
	return postgres.Schema{Component: "notes", Create: strings.Join(steps[:version], ";"), Upgrades: steps[1:version]}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error is %v, want it to say %q", err, part)
		}
	}
}

func open(t *testing.T, pool *pgxpool.Pool, name string, schema postgres.Schema) *postgres.DB {
	t.Helper()
	db, err := postgres.Open(t.Context(), pool, name, schema)
	ok(t, err)
	return db
}

func wantNumber(t *testing.T, db *postgres.DB, query string, want int) {
	t.Helper()
	var got int
	ok(t, db.Run(t.Context(), func(b *pgx.Batch) {
		b.Queue(query).QueryRow(func(row pgx.Row) error { return row.Scan(&got) })
	}))
	if got != want {
		t.Errorf("%s gave %d, want %d", query, got, want)
	}
}

func TestComponentsMigrateAtOnce(t *testing.T) {
	pool, name := postgrestest.New(t)
	other := postgres.Schema{Component: "other", Create: `CREATE TABLE {schema}.other ()`}
	var group errgroup.Group
	for _, schema := range []postgres.Schema{notes(2), other, notes(2), other, notes(2), notes(2)} {
		own := postgrestest.Pool(t, map[string]string{"default_transaction_isolation": "serializable"})
		group.Go(func() error {
			_, err := postgres.Open(t.Context(), own, name, schema)
			return err
		})
	}
	ok(t, group.Wait())
	wantNumber(t, open(t, pool, name, notes(2)), `SELECT sum(stars) FROM {schema}.notes`, 5)
}

func TestVersions(t *testing.T) {
	pool, name := postgrestest.New(t)
	open(t, pool, name, notes(1))

	broken := notes(2)
	broken.Upgrades = append(broken.Upgrades, `NONSENSE`)
	_, err := postgres.Open(t.Context(), pool, name, broken)
	wantError(t, err, name, "notes tables to version 3")

	db := open(t, pool, name, notes(2))
	_, err = postgres.Open(t.Context(), pool, name, notes(1))
	wantError(t, err, name, "notes tables are at version 2, but this program knows only up to 1")
	wantNumber(t, db, `SELECT sum(stars) FROM {schema}.notes`, 5)
	wantNumber(t, db, `SELECT version FROM {schema}.weatherwake_migrations`, 2)
}

func TestSchemaNames(t *testing.T) {
	_, err := postgres.Open(t.Context(), nil, "", notes(1))
	wantError(t, err, "Config.Pool")

	pool, name := postgrestest.New(t)
	for _, bad := range []string{strings.Repeat("é", 32), "a\x00", "\xff"} {
		_, err := postgres.Open(t.Context(), pool, bad, notes(1))
		wantError(t, err, "Config.Schema", "63 bytes")
	}

	odd := name + ` É"; --'$1 {schema}`
	open(t, pool, odd, notes(1))
	db := open(t, pool, odd, notes(2))
	wantNumber(t, db, `SELECT sum(stars) FROM {schema}.notes`, 5)
	_, err = pool.Exec(t.Context(), db.SQL(`DROP SCHEMA {schema} CASCADE`))
	ok(t, err)
}

func TestRefusalsAreExplained(t *testing.T) {
	pool, name := postgrestest.New(t)
	db := open(t, pool, name, notes(1))
	err := db.Run(t.Context(), func(b *pgx.Batch) {
		b.Queue(`DELETE FROM {schema}.notes`)
		b.Queue(`DO $$ BEGIN RAISE disk_full; END $$`)
	})
	wantError(t, err, name, "disk is full")

	replica := open(t, postgrestest.Pool(t, map[string]string{"default_transaction_read_only": "on"}), name, notes(1))
	err = replica.Run(t.Context(), func(b *pgx.Batch) { b.Queue(`DELETE FROM {schema}.notes`) })
	wantError(t, err, name, "connect to the primary")
	wantNumber(t, db, `SELECT count(*) FROM {schema}.notes`, 1)
}

func TestRunLeavesNoSettingBehind(t *testing.T) {
	pool, name := postgrestest.New(t)
	const changed = `SELECT count(*) FROM pg_settings WHERE name = 'plan_cache_mode' AND setting <> 'auto'`
	wantNumber(t, open(t, pool, name, notes(1)), changed, 1)
	var n int
	ok(t, pool.QueryRow(t.Context(), changed).Scan(&n))
	if conns := pool.Stat().NewConnsCount(); n != 0 || conns != 1 {
		t.Errorf("%d settings left on %d connections, want 0 on 1", n, conns)
	}
}

func TestErrorsHoldNoPassword(t *testing.T) {
	hangsUp, err := net.Listen("tcp", "127.0.0.1:0")
	ok(t, err)
	defer hangsUp.Close()
	go func() {
		for conn, err := hangsUp.Accept(); err == nil; conn, err = hangsUp.Accept() {
			conn.Close()
		}
	}()
	pool, err := pgxpool.New(t.Context(), "postgres://user:swordfish@"+hangsUp.Addr().String()+"/db")
	ok(t, err)
	defer pool.Close()
	_, err = postgres.Open(t.Context(), pool, "", notes(1))
	wantError(t, err, `schema "weatherwake"`, hangsUp.Addr().String())
	if err != nil && strings.Contains(err.Error(), "swordfish") {
		t.Errorf("the error holds the password: %v", err)
	}
}
