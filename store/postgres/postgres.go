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
	"github.com/weatherwake/weatherwake/store/internal/upgrade"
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

// Store is a [store.Store] in one schema. A call that loses its
// connection, or has no answer in 7 seconds, fails; later calls take new
// connections from the pool.
type Store struct {
	db   *postgres.DB
	inTx bool
}

var _ store.Store = (*Store)(nil)

// Open brings the store's tables up to date. Any number of processes may call
// it at once. Tables that a newer version wrote are refused and left as they
// were. Tables that are up to date open with a role that cannot alter them.
func Open(ctx context.Context, c Config) (*Store, error) {
	db, err := postgres.Open(ctx, c.Pool, c.Schema, schema())
	if err != nil {
		return nil, err
	}
	s := &Store{db: db}
	err = upgrade.Wakes(ctx, s, func() ([]store.Wake, error) { return query(ctx, db, wakeScanner(), unfiledWakes) })
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Migrations returns the SQL that [Open] runs, for a host's own migration tool.
// With tables at version i, or none for 0, run the scripts from index i on: each
// once, in a transaction, in a schema that exists. They record the version in the
// table weatherwake_migrations. An empty name means "weatherwake".
func Migrations(schemaName string) ([]string, error) { return schema().Scripts(schemaName) }

// InTx returns the store as seen from inside tx, which must be on the store's
// database: what is written through it exists only if tx commits. It uses no
// other connection.
//
// Pass it to an engine's RegisterIn. Do not call its Create yourself: the engine
// could not read such a wake.
//
// A key that is already taken leaves tx usable. The exception is PostgreSQL's
// own: above READ COMMITTED, a key that was taken, or a wake that was changed,
// after tx began is a serialisation failure, and tx must be run again.
//
// A worker's commit waits for a wake that tx has changed, so keep tx short.
func (s *Store) InTx(tx pgx.Tx) store.Store { return &Store{db: s.db.In(tx), inTx: true} }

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

// markApplied returns a callback for a statement that returns the positions, from
// 1, of the writes that took effect.
func markApplied(applied []bool) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		var position int
		_, err := pgx.ForEachRow(rows, []any{&position}, func() error {
			applied[position-1] = true
			return nil
		})
		return err
	}
}

// column returns one field of each row. A batch travels as an array for each column.
func column[Row, Value any](rows []Row, value func(*Row) Value) []Value {
	values := make([]Value, len(rows))
	for i := range rows {
		values[i] = value(&rows[i])
	}
	return values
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
