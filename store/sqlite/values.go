package sqlite

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

const (
	readCounter = `SELECT count FROM weatherwake_store_counters WHERE name = ?`
	setCounter  = `INSERT INTO weatherwake_store_counters (name, expires, count) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET count = excluded.count`
	sweepCounters = `DELETE FROM weatherwake_store_counters WHERE expires <= ?`

	liveValue   = ` WHERE key = ?1 AND expires > ?2`
	loadValue   = `SELECT value FROM weatherwake_store_values` + liveValue
	changeValue = `UPDATE OR FAIL weatherwake_store_values SET value = ?4, expires = ?5` + liveValue + ` AND value = ?3`
	deleteValue = `DELETE FROM weatherwake_store_values` + liveValue + ` AND value = ?3`
	addValue    = `INSERT INTO weatherwake_store_values (key, value, expires) VALUES (?1, ?3, ?4)
		ON CONFLICT DO UPDATE SET value = excluded.value, expires = excluded.expires WHERE expires <= ?2`
	setValue = `INSERT INTO weatherwake_store_values (key, value, expires) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET value = excluded.value, expires = excluded.expires`
	loadValues = `SELECT (SELECT value FROM weatherwake_store_values WHERE key = k.value AND expires > ?) FROM json_each(nullif(?, '')) k`
	listKeys   = `SELECT key FROM weatherwake_store_values WHERE key >= max(?1, ?2) AND key <> ?2 AND key < ?3 AND +expires > ?4
		ORDER BY key` + upTo
	sweepValues = `DELETE FROM weatherwake_store_values WHERE expires <= ?`
)

// Take implements [store.Values].
func (s *Store) Take(ctx context.Context, name string, n, limit int, expires time.Time) (count int, taken bool, err error) {
	// A spent counter can say so without the write lock.
	if err := s.db.Read(ctx, sqlite.Into(&count), readCounter, name); err != nil || !rows.CanTake(count, n, limit) {
		return count, false, err
	}
	taken, err = write(ctx, s.db, func(tx *sqlite.Tx) (bool, error) {
		count = 0
		if err := tx.Read(sqlite.Into(&count), readCounter, name); err != nil || !rows.CanTake(count, n, limit) {
			return false, err
		}
		count += n
		_, err := tx.Exec(setCounter, name, expires.UnixMicro(), count)
		return true, err
	})
	return count, taken, err
}

// Load implements [store.Values].
func (s *Store) Load(ctx context.Context, key string, now time.Time) ([]byte, error) {
	var value []byte
	if err := s.db.Read(ctx, sqlite.Into(&value), loadValue, key, now.UnixMicro()); err != nil {
		return nil, err
	}
	return value, nil
}

// LoadAll implements [store.Values].
func (s *Store) LoadAll(ctx context.Context, keys []string, now time.Time) (values [][]byte, err error) {
	err = s.db.Read(ctx, sqlite.AppendTo(&values), loadValues, now.UnixMicro(), rows.JSON(keys))
	return values, err
}

// Keys implements [store.Values].
func (s *Store) Keys(ctx context.Context, prefix, after string, now time.Time, limit int) (keys []string, err error) {
	err = s.db.Read(ctx, sqlite.AppendTo(&keys), listKeys, prefix, after, rows.PrefixEnd(prefix), now.UnixMicro(), limit)
	return keys, err
}

// Swap implements [store.Values].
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
	changed, err := write(ctx, s.db, func(tx *sqlite.Tx) (int64, error) { return tx.Exec(query, args...) })
	return changed == 1, err
}

// Sweep implements [store.Values].
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	return s.db.Write(ctx, func(tx *sqlite.Tx) error {
		if _, err := tx.Exec(sweepValues, now.UnixMicro()); err != nil {
			return err
		}
		_, err := tx.Exec(sweepCounters, now.UnixMicro())
		return err
	})
}
