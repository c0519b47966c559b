package postgres_test

import (
	"slices"
	"testing"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/storebench"
)

func BenchmarkStore(b *testing.B) {
	storebench.Run(b, func(b *testing.B, n, sites int) store.Store {
		pool, schema := postgrestest.New(b)
		db := open(b, pool, schema)
		_, err := pool.Exec(b.Context(), `WITH
			numbers AS (SELECT i, 'wk_' || lpad(i::text, 25, '0') AS id FROM generate_series(0, $1 - 1) i),
			heads AS (INSERT INTO `+schema+`.wake_heads (id, due)
				SELECT id, 'epoch'::timestamptz + i % $2 * interval '1 microsecond' FROM numbers)
			INSERT INTO `+schema+`.wakes SELECT id, i, 'pending', $3 FROM numbers`, n, sites, storebench.Body())
		ok(b, err)
		return db
	}, newRaw)
}

func newRaw(b *testing.B) storebench.Raw {
	pool, schema := postgrestest.New(b)
	table := schema + ".raw"
	_, err := pool.Exec(b.Context(), `CREATE SCHEMA `+schema+`; CREATE TABLE `+table+` (n serial PRIMARY KEY, body bytea)`)
	ok(b, err)
	_, err = pool.Exec(b.Context(), `INSERT INTO `+table+` (body) SELECT $1 FROM generate_series(1, $2)`, storebench.Body(), storebench.Wakes)
	ok(b, err)
	return storebench.Raw{
		Insert: func(body []byte) error {
			_, err := pool.Exec(b.Context(), `INSERT INTO `+table+` (body) VALUES ($1)`, body)
			return err
		},
		Update: func(first int, body []byte) error {
			_, err := pool.Exec(b.Context(), `UPDATE `+table+` SET body = c.body
				FROM unnest($1::bytea[]) WITH ORDINALITY c(body, i) WHERE n = $2 + c.i`,
				slices.Repeat([][]byte{body}, storebench.Batch), first)
			return err
		},
	}
}

func BenchmarkFind(b *testing.B) {
	storebench.Find(b, func(b *testing.B, n int) store.Finder {
		pool, schema := postgrestest.New(b)
		db := open(b, pool, schema)
		_, err := pool.Exec(b.Context(), `WITH
			numbers AS (SELECT i, 'wk_' || lpad(i::text, 25, '0') AS id FROM generate_series(0, $1 - 1) i),
			heads AS (INSERT INTO `+schema+`.wake_heads (id, due) SELECT id, now() FROM numbers)
			INSERT INTO `+schema+`.wakes (id, state, body, owner, tags, window_start, unindexed)
				SELECT id, 'pending', $2, 'o' || i % 50, json_build_array('t' || i % 3), to_timestamp(i % 383 * 3600), false
				FROM numbers`, n, storebench.Body())
		ok(b, err)
		return db
	})
}
