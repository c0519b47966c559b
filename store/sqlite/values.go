package sqlite

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
)

const (
	readCounter  = `SELECT count FROM weatherwake_counters WHERE name = ?`
	raiseCounter = `INSERT INTO weatherwake_counters (name, expires, count) VALUES (?, ?, 1)
		ON CONFLICT DO UPDATE SET count = count + 1`
	sweepCounters = `DELETE FROM weatherwake_counters WHERE expires <= ?`

	liveValue   = ` WHERE key = ?1 AND expires > ?2`
	loadValue   = `SELECT value FROM weatherwake_values` + liveValue
	changeValue = `UPDATE OR FAIL weatherwake_values SET value = ?4, expires = ?5` + liveValue + ` AND value = ?3`
	deleteValue = `DELETE FROM weatherwake_values` + liveValue + ` AND value = ?3`
	addValue    = `INSERT INTO weatherwake_values (key, value, expires) VALUES (?1, ?3, ?4)
		ON CONFLICT DO UPDATE SET value = excluded.value, expires = excluded.expires WHERE expires <= ?2`
	sweepValues = `DELETE FROM weatherwake_values WHERE expires <= ?`
)

// Take implements [store.Store].
func (s *Store) Take(ctx context.Context, name string, limit int, expires time.Time) (count int, taken bool, err error) {
	// A spent counter can say so without the write lock.
	if err := s.db.Read(ctx, sqlite.Into(&count), readCounter, name); err != nil || count >= limit {
		return count, false, err
	}
	err = s.db.Write(ctx, func(tx *sqlite.Tx) error {
		count = 0
		if err := tx.Read(sqlite.Into(&count), readCounter, name); err != nil || count >= limit {
			return err
		}
		count, taken = count+1, true
		_, err := tx.Exec(raiseCounter, name, expires.UnixMicro())
		return err
	})
	if err != nil {
		return 0, false, err
	}
	return count, taken, nil
}

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, key string, now time.Time) ([]byte, error) {
	var value []byte
	if err := s.db.Read(ctx, sqlite.Into(&value), loadValue, key, now.UnixMicro()); err != nil {
		return nil, err
	}
	return value, nil
}

// Swap implements [store.Store].
func (s *Store) Swap(ctx context.Context, key string, old, next []byte, now, expires time.Time) (swapped bool, err error) {
	query, args := changeValue, []any{key, now.UnixMicro(), old, next, expires.UnixMicro()}
	switch {
	case len(old) == 0 && len(next) == 0:
		current, err := s.Load(ctx, key, now)
		return current == nil && err == nil, err
	case len(old) == 0:
		query, args = addValue, []any{key, now.UnixMicro(), next, expires.UnixMicro()}
	case len(next) == 0:
		query, args = deleteValue, []any{key, now.UnixMicro(), old}
	}
	var changed int64
	err = s.db.Write(ctx, func(tx *sqlite.Tx) (err error) {
		changed, err = tx.Exec(query, args...)
		return err
	})
	return changed == 1 && err == nil, err
}

// Sweep implements [store.Store].
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	return s.db.Write(ctx, func(tx *sqlite.Tx) error {
		if _, err := tx.Exec(sweepValues, now.UnixMicro()); err != nil {
			return err
		}
		_, err := tx.Exec(sweepCounters, now.UnixMicro())
		return err
	})
}
