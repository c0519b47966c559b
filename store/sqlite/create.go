package sqlite

import (
	"context"
	"fmt"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

const (
	insertWake = `INSERT INTO weatherwake_wakes (id, key, state, due, settled_at, body,
			priority, owner, tags, search_text, window_start, attention, unindexed)
		VALUES (?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`
	wakeByKey = selectWakes + `WHERE key = ?`
)

// Create implements [store.Creator].
func (s *Store) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	err := s.db.Write(ctx, func(tx *sqlite.Tx) (err error) {
		w, err = create(tx, w)
		return err
	})
	if err != nil {
		return store.Wake{}, err
	}
	return w, nil
}

func create(tx *sqlite.Tx, w store.Wake) (store.Wake, error) {
	added, err := tx.Exec(insertWake, w.ID, w.Key, w.State, micros(w.Due), micros(w.SettledAt), blob(w.Body),
		w.Priority, w.Owner, rows.JSON(w.Tags), w.SearchText, micros(w.WindowStart), w.Attention, w.Unindexed)
	if err != nil || added == 1 {
		return rows.Created(w), err
	}
	var first []store.Wake
	if err := tx.Read(wakesInto(&first), wakeByKey, w.Key); err != nil {
		return store.Wake{}, err
	}
	if len(first) == 0 {
		return store.Wake{}, fmt.Errorf("a wake already has the id %q", w.ID)
	}
	return first[0], nil
}
