package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
)

const (
	insertWake = `INSERT INTO weatherwake_wakes (id, key, state, due, settled_at, body)
		VALUES (?, nullif(?, ''), ?, ?, ?, ?) ON CONFLICT DO NOTHING`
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

// InTx returns a Creator that writes inside tx, so that the wake exists only if
// tx commits. A key that is already taken leaves tx usable.
//
// The transaction must be on the store's file. Open that with
// _txlock=immediate and a busy timeout, so that tx waits its turn to write.
// The store's own writes wait for tx: do not call them before it ends.
func (s *Store) InTx(tx *sql.Tx) store.Creator { return txCreator{db: s.db, tx: tx} }

type txCreator struct {
	db *sqlite.DB
	tx *sql.Tx
}

func (c txCreator) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	w, err := create(hostTx{ctx, c.tx}, w)
	return w, c.db.Explain(err)
}

// transaction is the store's own or a host's.
type transaction interface {
	Exec(query string, args ...any) (int64, error)
	Read(each func(*sql.Rows) error, query string, args ...any) error
}

func create(tx transaction, w store.Wake) (store.Wake, error) {
	added, err := tx.Exec(insertWake, w.ID, w.Key, w.State, micros(w.Due), micros(w.SettledAt), blob(w.Body))
	if err != nil {
		return store.Wake{}, err
	}
	if added == 1 {
		w.Version = 1
		w.Due, w.SettledAt = w.Due.Truncate(time.Microsecond).UTC(), w.SettledAt.Truncate(time.Microsecond).UTC()
		return w, nil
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

// hostTx is a host's transaction, for the length of one call.
type hostTx struct {
	ctx context.Context
	tx  *sql.Tx
}

func (h hostTx) Exec(query string, args ...any) (int64, error) {
	result, err := h.tx.ExecContext(h.ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (h hostTx) Read(each func(*sql.Rows) error, query string, args ...any) error {
	rows, err := h.tx.QueryContext(h.ctx, query, args...) //nolint:rowserrcheck // Each checks it
	if err != nil {
		return err
	}
	return sqlite.Each(rows, each)
}
