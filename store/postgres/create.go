package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

const (
	insertWake = `WITH added AS (
			INSERT INTO {schema}.wakes (id, key, state, body, owner, tags, search_text, window_start, attention, unindexed)
			VALUES ($1, nullif($2, ''), $3, $4, $5, $6, $7, $8, $9, $10)
			ON CONFLICT DO NOTHING RETURNING id)
		INSERT INTO {schema}.wake_heads (id, due, settled_at, priority) SELECT id, $11, $12, $13 FROM added`
	wakeByKey = selectWakes + `WHERE w.key = $1`

	// createTries allows for a key's holder being pruned between the insert
	// that met it and the query that looks for it.
	createTries = 3
)

// Create implements [store.Creator].
func (s *Store) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	for range createTries {
		added, err := s.insert(ctx, &w)
		if err != nil {
			return store.Wake{}, err
		}
		if added {
			return rows.Created(w), nil
		}
		if first, err := s.GetByKey(ctx, w.Key); !errors.Is(err, store.ErrNotFound) {
			return first, err
		}
	}
	return store.Wake{}, s.db.Explain(fmt.Errorf("a wake already has the id %q", w.ID))
}

// insert reports false if the wake's id or key is taken.
func (s *Store) insert(ctx context.Context, w *store.Wake) (added bool, err error) {
	queue := func(b *pgx.Batch) {
		b.Queue(insertWake, w.ID, w.Key, w.State, blob(w.Body), w.Owner, rows.JSON(w.Tags), w.SearchText, stamp(w.WindowStart),
			w.Attention, w.Unindexed, stamp(w.Due), stamp(w.SettledAt), w.Priority,
		).Exec(changedOne(&added))
	}
	err = s.db.RunBare(ctx, queue)
	// On a pool that defaults to a stricter isolation level, losing a race for a
	// key is a serialisation failure. Run sets the level itself.
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "40001" && !s.inTx {
		err = s.db.Run(ctx, queue)
	}
	return added, err
}
