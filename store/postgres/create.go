package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weatherwake/weatherwake/internal/postgres"
	"github.com/weatherwake/weatherwake/store"
)

const (
	insertWake = `WITH added AS (
			INSERT INTO {schema}.wakes (id, key, state, body) VALUES ($1, nullif($2, ''), $3, $4)
			ON CONFLICT DO NOTHING RETURNING id)
		INSERT INTO {schema}.wake_heads (id, due, settled_at) SELECT id, $5, $6 FROM added`
	wakeByKey = selectWakes + `WHERE w.key = $1`

	// createTries allows for a key's holder being pruned between the insert
	// that met it and the query that looks for it.
	createTries = 3
)

// Create implements [store.Creator].
func (s *Store) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	for try := 1; ; try++ {
		created, err := creator{s.db, s.pool}.Create(ctx, w)
		// On a pool that defaults to a stricter isolation level, losing a race
		// for a key is a serialisation failure. The next try sees the winner.
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != "40001" || try == createTries {
			return created, err
		}
	}
}

// InTx returns a Creator that writes inside tx, so that the wake exists only if
// tx commits. The transaction must be on the store's database.
//
// A key that is already taken leaves tx usable. The exception is PostgreSQL's
// own: above READ COMMITTED, a key that was taken after tx began is a
// serialisation failure, and tx must be run again.
func (s *Store) InTx(tx pgx.Tx) store.Creator { return creator{s.db, tx} }

// creator runs plain statements, so as to change no setting of a host's
// transaction.
type creator struct {
	db *postgres.DB
	on interface {
		Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
		Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	}
}

func (c creator) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	for range createTries {
		tag, err := c.on.Exec(ctx, c.db.SQL(insertWake), w.ID, w.Key, w.State, blob(w.Body), stamp(w.Due), stamp(w.SettledAt))
		if err != nil {
			return store.Wake{}, c.db.Explain(err)
		}
		if tag.RowsAffected() == 1 {
			w.Version = 1
			w.Due, w.SettledAt = w.Due.Truncate(time.Microsecond).UTC(), w.SettledAt.Truncate(time.Microsecond).UTC()
			return w, nil
		}
		// This mode plans afresh, for the table at its present size.
		rows, err := c.on.Query(ctx, c.db.SQL(wakeByKey), pgx.QueryExecModeExec, w.Key)
		if err != nil {
			return store.Wake{}, c.db.Explain(err)
		}
		if first, err := pgx.CollectOneRow(rows, wakeScanner()); !errors.Is(err, pgx.ErrNoRows) {
			return first, c.db.Explain(err)
		}
	}
	return store.Wake{}, c.db.Explain(fmt.Errorf("a wake already has the id %q", w.ID))
}
