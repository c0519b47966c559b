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
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/upgrade"
)

// Store is a [store.Store] in a SQLite file.
type Store struct {
	file *sqlite.DB
	db   sqlite.Conn // the file, or a host's transaction on it
}

var _ store.Store = (*Store)(nil)

// Open opens the file at path, puts it in WAL mode and brings its tables up to
// date. A missing file or folder is made, for its owner only. A file of an older
// version is copied before it is migrated: see [Store.MigratedFrom]. One that is
// not a database, or that a newer version wrote, is refused and left as it was.
func Open(ctx context.Context, path string) (*Store, error) {
	db, err := sqlite.Open(ctx, path, schema())
	if err != nil {
		return nil, err
	}
	s := &Store{file: db, db: db}
	err = upgrade.Wakes(ctx, s, func() ([]store.Wake, error) { return s.readWakes(ctx, unfiledWakes) })
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// MigratedFrom returns the path of the copy that [Open] made before it migrated the
// file, or "" if it migrated nothing. The release that wrote the file opens the copy.
func (s *Store) MigratedFrom() string { return s.file.OldCopy() }

// Backup copies the file, as of one moment, to a new file at path. Workers carry
// on meanwhile.
func (s *Store) Backup(ctx context.Context, path string) error { return s.file.Backup(ctx, path) }

// Backup is [Store.Backup] for a SQLite file that is not opened as a store. It
// migrates nothing.
func Backup(ctx context.Context, from, to string) error { return sqlite.Backup(ctx, from, to) }

// Close waits for the write in progress, if any, and closes the file.
func (s *Store) Close() error { return s.file.Close() }

// Verify reads the whole file, and fails if any part of it is damaged or any of
// the store's tables, columns or indexes is missing. Writers carry on meanwhile.
func (s *Store) Verify(ctx context.Context) error { return s.file.Verify(ctx, schema()) }

// InTx returns the store as seen from inside tx: what is written through it
// exists only if tx commits. A key that is already taken leaves tx usable.
//
// The transaction must be on the store's file. Open that with
// _txlock=immediate and a busy timeout, so that tx waits its turn to write.
// The store's own writes wait for tx: do not call them before it ends.
func (s *Store) InTx(tx *sql.Tx) store.Store { return &Store{file: s.file, db: s.file.In(tx)} }

// upTo ends a query with its limit. Given a bare parameter, SQLite would
// compile the statement again for every call.
const upTo = ` LIMIT max(?, 0)`

// write returns the result of a transaction, or its zero value if that failed.
func write[T any](ctx context.Context, db sqlite.Conn, do func(*sqlite.Tx) (T, error)) (result T, err error) {
	err = db.Write(ctx, func(tx *sqlite.Tx) (err error) {
		result, err = do(tx)
		return err
	})
	if err != nil {
		return *new(T), err
	}
	return result, nil
}

// commit applies each change in one transaction, and returns their results.
func commit[C, R any](ctx context.Context, db sqlite.Conn, changes []C, apply func(*sqlite.Tx, *C) (R, error)) ([]R, error) {
	if len(changes) == 0 {
		return nil, ctx.Err()
	}
	return write(ctx, db, func(tx *sqlite.Tx) ([]R, error) { return applyEach(tx, changes, apply) })
}

func applyEach[C, R any](tx *sqlite.Tx, changes []C, apply func(*sqlite.Tx, *C) (R, error)) (results []R, err error) {
	results = make([]R, len(changes))
	for i := range changes {
		if results[i], err = apply(tx, &changes[i]); err != nil {
			return nil, err
		}
	}
	return results, nil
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
