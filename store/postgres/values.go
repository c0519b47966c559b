package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// IS TRUE keeps a search by key off the index of expiries.
const (
	raiseCounter = `INSERT INTO {schema}.wake_counters AS c (name, expires, count) SELECT $1, $2, 1 WHERE $3::bigint > 0
		ON CONFLICT (name) DO UPDATE SET count = c.count + 1 WHERE c.count < $3 RETURNING count`
	readCounter   = `SELECT coalesce((SELECT count FROM {schema}.wake_counters WHERE name = $1), 0)`
	sweepCounters = `DELETE FROM {schema}.wake_counters WHERE ctid = ANY (ARRAY(
		SELECT ctid FROM {schema}.wake_counters WHERE expires <= $1 FOR UPDATE SKIP LOCKED))`

	liveValue   = ` WHERE key = $1 AND (expires > $2) IS TRUE`
	loadValue   = `SELECT value FROM {schema}.wake_values` + liveValue
	changeValue = `UPDATE {schema}.wake_values SET value = $4, expires = $5` + liveValue + ` AND value = $3`
	deleteValue = `DELETE FROM {schema}.wake_values` + liveValue + ` AND value = $3`
	addValue    = `INSERT INTO {schema}.wake_values AS v (key, value, expires) VALUES ($1, $3, $4)
		ON CONFLICT (key) DO UPDATE SET value = excluded.value, expires = excluded.expires WHERE v.expires <= $2`
	sweepValues = `DELETE FROM {schema}.wake_values WHERE ctid = ANY (ARRAY(
		SELECT ctid FROM {schema}.wake_values WHERE expires <= $1 FOR UPDATE SKIP LOCKED))`
)

// Take implements [store.Store].
func (s *Store) Take(ctx context.Context, name string, limit int, expires time.Time) (count int, taken bool, err error) {
	var raised []int
	err = s.db.Run(ctx, func(b *pgx.Batch) {
		b.Queue(raiseCounter, name, expires, limit).Query(collect(&raised, pgx.RowTo[int]))
		b.Queue(readCounter, name).QueryRow(func(row pgx.Row) error { return row.Scan(&count) })
	})
	if err != nil {
		return 0, false, err
	}
	return count, len(raised) == 1, nil
}

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, key string, now time.Time) ([]byte, error) {
	values, err := query(ctx, s.db, pgx.RowTo[[]byte], loadValue, key, now)
	if len(values) == 0 {
		return nil, err
	}
	return values[0], nil
}

// Swap implements [store.Store].
func (s *Store) Swap(ctx context.Context, key string, old, next []byte, now, expires time.Time) (swapped bool, err error) {
	var changed int
	switch {
	case len(old) == 0 && len(next) == 0:
		current, err := s.Load(ctx, key, now)
		return current == nil && err == nil, err
	case len(old) == 0:
		changed, err = s.exec(ctx, addValue, key, now, next, expires)
	case len(next) == 0:
		changed, err = s.exec(ctx, deleteValue, key, now, old)
	default:
		changed, err = s.exec(ctx, changeValue, key, now, old, next, expires)
	}
	return changed == 1, err
}

// Sweep implements [store.Store].
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	return s.db.Run(ctx, func(b *pgx.Batch) {
		b.Queue(sweepValues, now)
		b.Queue(sweepCounters, now)
	})
}
