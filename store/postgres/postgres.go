// Package postgres keeps wakes in PostgreSQL, on the host's own pool.
//
// Any number of processes on any number of machines may share one schema.
// Workers pass over each other's rows and do not queue for them. A host can
// register wakes in its own transactions: see [Store.InTx].
package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/internal/postgres"
	"github.com/weatherwake/weatherwake/store"
)

// Config says where a [Store] keeps its tables.
type Config struct {
	// Pool is required. It stays the caller's to close, and the store leaves
	// no setting behind on its connections.
	Pool *pgxpool.Pool

	// Schema holds the tables, and is made if it is missing. The default is
	// "weatherwake".
	Schema string
}

// Store is a [store.Store] with every optional ability. A call that loses its
// connection, or has no answer in 7 seconds, fails; later calls take new
// connections from the pool.
type Store struct {
	db   *postgres.DB
	inTx bool

	// A worker fetches many sites at once, each with several of these small calls.
	loads, swaps, takes *postgres.Shared
}

func newStore(db *postgres.DB, inTx bool) *Store {
	return &Store{db: db, inTx: inTx, loads: db.Shared(), swaps: db.Shared(), takes: db.Shared()}
}

var (
	_ store.Store   = (*Store)(nil)
	_ store.Counter = (*Store)(nil)
	_ store.Finder  = (*Store)(nil)
	_ store.Router  = (*Store)(nil)
)

// Open brings the store's tables up to date. Any number of processes may call
// it at once. Tables that a newer version wrote are refused and left as they
// were. Tables that are up to date open with a role that cannot alter them.
func Open(ctx context.Context, c Config) (*Store, error) {
	db, err := postgres.Open(ctx, c.Pool, c.Schema, schema())
	if err != nil {
		return nil, err
	}
	return newStore(db, false), nil
}

// Migrations returns the SQL that [Open] runs, for a host's own migration tool.
// The script at index i leads from version i to version i+1, and records that
// in the table weatherwake_migrations. Run each once, in a transaction, in a
// schema that exists. An empty name means "weatherwake".
func Migrations(schemaName string) ([]string, error) { return schema().Scripts(schemaName) }

// InTx returns the store as seen from inside tx, which must be on the store's
// database: what is written through it exists only if tx commits. The result is
// also a [store.Store] with every ability, and uses no other connection.
//
// Pass it to an engine's RegisterIn. Do not call its Create yourself: the engine
// could not read such a wake.
//
// A key that is already taken leaves tx usable. The exception is PostgreSQL's
// own: above READ COMMITTED, a key that was taken, or a wake that was changed,
// after tx began is a serialisation failure, and tx must be run again.
//
// A worker's commit waits for a wake that tx has changed, so keep tx short.
func (s *Store) InTx(tx pgx.Tx) store.Creator { return newStore(s.db.In(tx), true) }

// query returns the rows of one statement, which is its own transaction.
func query[T any](ctx context.Context, db *postgres.DB, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	var found []T
	if err := db.Run(ctx, func(b *pgx.Batch) { b.Queue(sql, args...).Query(collect(&found, scan)) }); err != nil {
		return nil, err
	}
	return found, nil
}

// collect returns a callback that appends a statement's rows to found.
func collect[T any](found *[]T, scan pgx.RowToFunc[T]) func(pgx.Rows) error {
	return func(rows pgx.Rows) (err error) {
		*found, err = pgx.AppendRows(*found, rows, scan)
		return err
	}
}

// exec returns how many rows one statement changed.
func (s *Store) exec(ctx context.Context, sql string, args ...any) (int, error) {
	var changed int
	err := s.db.Run(ctx, func(b *pgx.Batch) {
		b.Queue(sql, args...).Exec(func(tag pgconn.CommandTag) error {
			changed = int(tag.RowsAffected())
			return nil
		})
	})
	if err != nil {
		return 0, err
	}
	return changed, nil
}

// markApplied returns a callback for a statement whose one row lists the
// positions of the writes that took effect.
func markApplied(applied []bool) func(pgx.Row) error {
	return func(row pgx.Row) error {
		var positions []int32
		err := row.Scan(&positions)
		for _, i := range positions {
			applied[i] = true
		}
		return err
	}
}

// stamp is t as a column, in which NULL stands for the zero time.
func stamp(t time.Time) pgtype.Timestamptz {
	return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()}
}

// blob is b as a column, in which NULL stands for no bytes.
func blob(b []byte) []byte {
	if len(b) == 0 {
		return nil
	}
	return b
}
