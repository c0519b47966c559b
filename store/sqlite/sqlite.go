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

// Store is a [store.Store] with every optional ability.
type Store struct {
	file *sqlite.DB
	db   sqlite.Conn // the file, or a host's transaction on it
}

var (
	_ store.Store   = (*Store)(nil)
	_ store.Counter = (*Store)(nil)
	_ store.Finder  = (*Store)(nil)
	_ store.Router  = (*Store)(nil)
)

// Open opens the file at path, puts it in WAL mode and brings its tables up to
// date. A missing file or folder is made, for its owner only. A file that is
// not a database, or that a newer version wrote, is refused and left as it was.
func Open(ctx context.Context, path string) (*Store, error) {
	db, err := sqlite.Open(ctx, path, schema())
	if err != nil {
		return nil, err
	}
	return &Store{file: db, db: db}, nil
}

// Close waits for the write in progress, if any, and closes the file.
func (s *Store) Close() error { return s.file.Close() }

// Verify reads the whole file, and fails if any part of it is damaged or any of
// the store's tables, columns or indexes is missing. Writers carry on meanwhile.
func (s *Store) Verify(ctx context.Context) error { return s.file.Verify(ctx, schema()) }

// InTx returns the store as seen from inside tx: what is written through it
// exists only if tx commits. The result is also a [store.Store] with every
// ability. A key that is already taken leaves tx usable.
//
// The transaction must be on the store's file. Open that with
// _txlock=immediate and a busy timeout, so that tx waits its turn to write.
// The store's own writes wait for tx: do not call them before it ends.
func (s *Store) InTx(tx *sql.Tx) store.Creator { return &Store{file: s.file, db: s.file.In(tx)} }

// upTo ends a query with its limit. Given a bare parameter, SQLite would
// compile the statement again for every call.
const upTo = ` LIMIT max(?, 0)`

// commit applies each write in one transaction, and tells which took effect.
func commit[T any](ctx context.Context, db sqlite.Conn, writes []T, apply func(*sqlite.Tx, *T) (bool, error)) ([]bool, error) {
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
