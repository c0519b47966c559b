package postgres

import (
	"os"
	"strings"
	"testing"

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

func TestKillInMidMigration(t *testing.T) {
	for _, sample := range []string{"v1.sql", "v2.sql"} {
		ctx := t.Context()
		pool, name := postgrestest.New(t)
		must(pool.Exec(ctx, strings.ReplaceAll(string(must(os.ReadFile("../../wake/testdata/"+sample))), "saved_store", name)))
		contents := func(wakes, events, values string) (text string) {
			err := pool.QueryRow(ctx, strings.ReplaceAll(`SELECT concat(
				(SELECT array_agg((id, key, state, body, due, settled_at) ORDER BY id) FROM `+wakes+`),
				(SELECT array_agg((id, wake_id, sequence, state, due, blocked, version, history, body) ORDER BY id, history) FROM `+events+`),
				(SELECT array_agg((key, expires, value) ORDER BY key) FROM `+values+`))`, "@", name)).Scan(&text)
			return must(text, err)
		}
		old := func() string {
			return contents("@.wakes JOIN @.wake_heads USING (id)", "@.wake_events", "@.wake_values")
		}
		before := old()

		for _, cut := range []string{"CREATE TRIGGER tags_added", "INSERT INTO {schema}.store_values", "ANALYZE"} {
			killed := schema()
			killed.Upgrades[1] = strings.Replace(killed.Upgrades[1], cut, "PERFORM pg_terminate_backend(pg_backend_pid());"+cut, 1)
			if _, err := postgres.Open(ctx, pool, name, killed); err == nil || old() != before {
				t.Fatalf("%s: a kill before %s gave %v, or left other rows", sample, cut, err)
			}
		}
		must(postgres.Open(ctx, pool, name, schema())) // and is killed before it files the wakes
		db := must(Open(ctx, Config{Pool: pool, Schema: name}))
		if after := contents("@.store_wakes", "@.store_events", "@.store_values"); after != before {
			t.Errorf("%s: the rows were\n%s\nand are now\n%s", sample, before, after)
		}
		if n := must(db.Count(ctx, store.Query{Search: "confi", Limit: 99})); n != 2 {
			t.Errorf("%s: found %d wakes by their labels, want 2", sample, n)
		}
	}
}
