package postgres

import (
	"bytes"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// IS TRUE keeps a search by key off the index of expiries.
const (
	raiseCounter = `INSERT INTO {schema}.wake_counters AS c (name, expires, count) VALUES ($1, $2, 1)
		ON CONFLICT (name) DO UPDATE SET count = c.count + 1 WHERE c.count < $3`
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
	var raised bool
	var present int
	err = s.takes.Run(ctx, name, func(b *pgx.Batch) {
		if limit > 0 {
			b.Queue(raiseCounter, name, expires, limit).Exec(changedOne(&raised))
		}
		b.Queue(readCounter, name).QueryRow(func(row pgx.Row) error { return row.Scan(&present) })
	})
	if err != nil {
		return 0, false, err
	}
	return present, raised, nil
}

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, key string, now time.Time) ([]byte, error) {
	var value []byte
	err := s.loads.Run(ctx, key, func(b *pgx.Batch) {
		b.Queue(loadValue, key, now).Query(func(rows pgx.Rows) error {
			_, err := pgx.ForEachRow(rows, []any{&value}, func() error { return nil })
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return value, nil
}

// Swap implements [store.Store].
func (s *Store) Swap(ctx context.Context, key string, old, next []byte, now, expires time.Time) (swapped bool, err error) {
	old, next = bytes.Clone(old), bytes.Clone(next) // they may be sent after ctx has ended this call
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
	var changed bool
	if err := s.swaps.Run(ctx, key, func(b *pgx.Batch) { b.Queue(sql, args...).Exec(changedOne(&changed)) }); err != nil {
		return false, err
	}
	return changed, nil
}

// changedOne returns a callback that notes whether a statement changed a row.
func changedOne(changed *bool) func(pgconn.CommandTag) error {
	return func(tag pgconn.CommandTag) error {
		*changed = tag.RowsAffected() == 1
		return nil
	}
}

// Sweep implements [store.Store].
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	return s.db.Run(ctx, func(b *pgx.Batch) {
		b.Queue(sweepValues, now)
		b.Queue(sweepCounters, now)
	})
}
