package postgres

import (
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/internal/postgres"
	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openVersion(tb testing.TB, pool *pgxpool.Pool, name string, steps ...string) (*postgres.DB, error) {
	tb.Helper()
	return postgres.Open(tb.Context(), pool, name, postgres.Schema{Component: schema().Component, Steps: steps})
}

func TestKillInMidMigration(t *testing.T) {
	ctx := t.Context()
	pool, name := postgrestest.New(t)
	must(pool.Exec(ctx, strings.ReplaceAll(string(must(os.ReadFile("../../wake/testdata/v1.sql"))), "saved_store", name)))
	contents := func() (text string) {
		err := pool.QueryRow(ctx, strings.ReplaceAll(`SELECT concat(
			(SELECT array_agg((id, key, state, body, due, settled_at, version, held) ORDER BY id) FROM @.wakes JOIN @.wake_heads USING (id)),
			(SELECT array_agg((id, wake_id, sequence, state, due, blocked, version, history, body) ORDER BY id) FROM @.wake_events))`,
			"@", name)).Scan(&text)
		return must(text, err)
	}
	before := contents()

	const kill = `SELECT pg_terminate_backend(pg_backend_pid());`
	for _, cut := range []string{"CREATE INDEX wake_heads_due", "CREATE TRIGGER tags_added", "CREATE INDEX wake_events_undelivered"} {
		if _, err := openVersion(t, pool, name, version1, strings.Replace(version2, cut, kill+cut, 1)); err == nil {
			t.Fatalf("the migration outlived a kill before %s", cut)
		}
		must(openVersion(t, pool, name, version1)) // the release still opens it
	}
	db := must(Open(ctx, Config{Pool: pool, Schema: name}))
	if after := contents(); after != before {
		t.Errorf("the rows were\n%s\nand are now\n%s", before, after)
	}
	if n := must(db.Count(ctx, store.Query{Unindexed: true, Limit: 99})); n != 9 {
		t.Errorf("%d wakes are marked unindexed, want all 9", n)
	}
}

// Run it with -benchtime 1x.
func BenchmarkMigrateAMillion(b *testing.B) {
	for range b.N {
		b.StopTimer()
		pool, name := postgrestest.New(b)
		must(pool.Exec(b.Context(), must(openVersion(b, pool, name, version1)).SQL(`
			INSERT INTO {schema}.wakes SELECT 'wk_' || lpad(i::text, 24, '0'), i, 'pending', repeat('b', 250)::bytea FROM generate_series(1, 1000000) i;
			INSERT INTO {schema}.wake_heads (id, due) SELECT id, now() + random() * interval '6h' FROM {schema}.wakes;
			INSERT INTO {schema}.wake_events (wake_id, sequence, id, state, body)
				SELECT id, 1, id, 'delivered', repeat('e', 1500)::bytea FROM {schema}.wakes WHERE key LIKE '%0'`)))
		b.StartTimer()
		must(Open(b.Context(), Config{Pool: pool, Schema: name}))
	}
}
