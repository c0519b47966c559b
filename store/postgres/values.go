package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weatherwake/weatherwake/store/internal/rows"
)

// IS TRUE keeps a search by key off the index of expiries.
const (
	raiseCounter = `INSERT INTO {schema}.store_counters AS c (name, expires, count) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET count = c.count + $3 WHERE c.count + $3 <= $4`
	lowerCounter  = `UPDATE {schema}.store_counters SET count = count + $2 WHERE name = $1 AND count + $2 BETWEEN 0 AND $3`
	readCounter   = `SELECT coalesce((SELECT count FROM {schema}.store_counters WHERE name = $1), 0)`
	sweepCounters = `DELETE FROM {schema}.store_counters WHERE ctid = ANY (ARRAY(
		SELECT ctid FROM {schema}.store_counters WHERE expires <= $1 FOR UPDATE SKIP LOCKED))`

	liveValue  = ` WHERE key = $1 AND (expires > $2) IS TRUE`
	loadValue  = `SELECT value FROM {schema}.store_values` + liveValue
	loadValues = `SELECT (SELECT value FROM {schema}.store_values WHERE key = k AND (expires > $2) IS TRUE) FROM unnest($1::text[]) k`
	listKeys   = `SELECT key FROM {schema}.store_values WHERE key >= $1 AND key > $2 AND key < $3 AND (expires > $4) IS TRUE
		ORDER BY key LIMIT $5`
	changeValue = `UPDATE {schema}.store_values SET value = $4, expires = $5` + liveValue + ` AND value = $3`
	deleteValue = `DELETE FROM {schema}.store_values` + liveValue + ` AND value = $3`
	addValue    = `INSERT INTO {schema}.store_values AS v (key, value, expires) VALUES ($1, $3, $4)
		ON CONFLICT (key) DO UPDATE SET value = excluded.value, expires = excluded.expires WHERE v.expires <= $2`
	sweepValues = `DELETE FROM {schema}.store_values WHERE ctid = ANY (ARRAY(
		SELECT ctid FROM {schema}.store_values WHERE expires <= $1 FOR UPDATE SKIP LOCKED))`
)

// Take implements [store.Values].
func (s *Store) Take(ctx context.Context, name string, n, limit int, expires time.Time) (count int, taken bool, err error) {
	err = s.db.Run(ctx, func(b *pgx.Batch) {
		switch {
		case rows.CanTake(0, n, limit):
			b.Queue(raiseCounter, name, expires, n, limit).Exec(changedOne(&taken))
		case n < 0 && limit > 0:
			b.Queue(lowerCounter, name, n, limit).Exec(changedOne(&taken))
		}
		b.Queue(readCounter, name).QueryRow(func(row pgx.Row) error { return row.Scan(&count) })
	})
	if err != nil {
		return 0, false, err
	}
	return count, taken, nil
}

// Load implements [store.Values].
func (s *Store) Load(ctx context.Context, key string, now time.Time) ([]byte, error) {
	values, err := query(ctx, s.db, pgx.RowTo[[]byte], loadValue, key, now)
	if len(values) == 0 {
		return nil, err
	}
	return values[0], nil
}

// LoadAll implements [store.Values].
func (s *Store) LoadAll(ctx context.Context, keys []string, now time.Time) ([][]byte, error) {
	return query(ctx, s.db, pgx.RowTo[[]byte], loadValues, keys, now)
}

// Keys implements [store.Values].
func (s *Store) Keys(ctx context.Context, prefix, after string, now time.Time, limit int) ([]string, error) {
	return query(ctx, s.db, pgx.RowTo[string], listKeys, prefix, after, rows.PrefixEnd(prefix), now, max(limit, 0))
}

// Swap implements [store.Values].
func (s *Store) Swap(ctx context.Context, key string, old, next []byte, now, expires time.Time) (swapped bool, err error) {
	sql, args := changeValue, []any{key, now, old, next, expires}
	switch {
	case len(old) == 0 && len(next) == 0:
		current, err := s.Load(ctx, key, now)
		return current == nil && err == nil, err
	case len(old) == 0:
		sql, args = addValue, []any{key, now, next, expires}
	case len(next) == 0:
		sql, args = deleteValue, []any{key, now, old}
	}
	changed, err := s.exec(ctx, sql, args...)
	return changed == 1, err
}

// changedOne returns a callback that notes whether a statement changed a row.
func changedOne(changed *bool) func(pgconn.CommandTag) error {
	return func(tag pgconn.CommandTag) error {
		*changed = tag.RowsAffected() == 1
		return nil
	}
}

// Sweep implements [store.Values].
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	return s.db.Run(ctx, func(b *pgx.Batch) {
		b.Queue(sweepValues, now)
		b.Queue(sweepCounters, now)
	})
}
