package sqlite

import (
	"bytes"
	"context"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
)

const (
	readCounter  = `SELECT count FROM weatherwake_counters WHERE name = ?`
	raiseCounter = `INSERT INTO weatherwake_counters (name, expires, count) VALUES (?, ?, 1)
		ON CONFLICT DO UPDATE SET count = count + 1`
	sweepCounters = `DELETE FROM weatherwake_counters WHERE expires <= ?`

	loadValue   = `SELECT value FROM weatherwake_values WHERE key = ? AND expires > ?`
	saveValue   = `REPLACE INTO weatherwake_values (key, expires, value) VALUES (?, ?, ?)`
	deleteValue = `DELETE FROM weatherwake_values WHERE key = ?`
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
	err = s.db.Write(ctx, func(tx *sqlite.Tx) (err error) {
		var current []byte
		if err := tx.Read(sqlite.Into(&current), loadValue, key, now.UnixMicro()); err != nil || !bytes.Equal(current, old) {
			return err
		}
		swapped = true
		if len(next) == 0 {
			_, err = tx.Exec(deleteValue, key)
		} else {
			_, err = tx.Exec(saveValue, key, expires.UnixMicro(), next)
		}
		return err
	})
	return swapped && err == nil, err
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
