// Package sqlite keeps wakes in a SQLite file, with no server and no cgo.
//
// Any number of processes on one machine may share the file, which must be on
// a local disk. Every table's name starts with weatherwake_, so a host may keep
// its own tables beside them and register wakes in its own transactions: see
// [Store.InTx].
package sqlite

import (
	"context"
	"database/sql"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
)

// Store is a [store.Store] and a [store.Counter].
type Store struct {
	db *sqlite.DB
}

var (
	_ store.Store   = (*Store)(nil)
	_ store.Counter = (*Store)(nil)
)

// Open opens the file at path, puts it in WAL mode and brings its tables up to
// date. A missing file or folder is made, for its owner only. A file that is
// not a database, or that a newer version wrote, is refused and left as it was.
func Open(ctx context.Context, path string) (*Store, error) {
	db, err := sqlite.Open(ctx, path, schema())
	if err != nil {
		return nil, err
	}
	return &Store{db: db}, nil
}

// Close waits for the write in progress, if any, and closes the file.
func (s *Store) Close() error { return s.db.Close() }

// upTo ends a query with its limit. Given a bare parameter, SQLite would
// compile the statement again for every call.
const upTo = ` LIMIT max(?, 0)`

// claim runs lease under the write lock, but only if probe finds a due record.
func (s *Store) claim(ctx context.Context, c store.Claim, probe string, lease func(*sqlite.Tx) error) error {
	var due bool
	if err := s.db.Read(ctx, sqlite.Into(&due), probe, c.Now.UnixMicro()); err != nil || !due {
		return err
	}
	return s.db.Write(ctx, lease)
}

// commit applies each write in one transaction, and tells which took effect.
func commit[T any](ctx context.Context, db *sqlite.DB, writes []T, apply func(*sqlite.Tx, *T) (bool, error)) ([]bool, error) {
	applied := make([]bool, len(writes))
	if len(writes) == 0 {
		return applied, ctx.Err()
	}
	err := db.Write(ctx, func(tx *sqlite.Tx) (err error) {
		for i := range writes {
			if applied[i], err = apply(tx, &writes[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return applied, nil
}

// micros is t as a query's argument.
func micros(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMicro()
}

// blob is b as a query's argument.
func blob(b []byte) any {
	if len(b) == 0 {
		return nil
	}
	return b
}

func timeOf(micros sql.NullInt64) time.Time {
	if !micros.Valid {
		return time.Time{}
	}
	return time.UnixMicro(micros.Int64).UTC()
}
