package sqlite

import (
	"context"
	"database/sql"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

// Statements that change many rows say OR FAIL: the whole transaction is rolled
// back on an error, so SQLite need not keep a journal for the statement alone.
const (
	wakeColumns = `w.id, coalesce(w.key, ''), w.state, w.due, w.settled_at, w.version, w.body,
		w.priority, w.owner, w.tags, w.search_text, w.window_start, w.attention, w.unindexed `
	selectWakes = `SELECT ` + wakeColumns + `FROM weatherwake_wakes w `

	wakeByID   = selectWakes + `WHERE id = ?`
	countWakes = `SELECT count(*) FROM weatherwake_wakes WHERE state IN (SELECT value FROM json_each(nullif(?, '')))`

	wakeIsDue  = `INDEXED BY weatherwake_wakes_due WHERE due <= ? ORDER BY due, priority, n`
	probeWakes = `SELECT 1 FROM weatherwake_wakes ` + wakeIsDue + ` LIMIT 1`
	dueWakes   = selectWakes + wakeIsDue + upTo
	leaseWakes = `UPDATE OR FAIL weatherwake_wakes SET due = ?, version = version + 1
		WHERE n IN (SELECT n FROM weatherwake_wakes ` + wakeIsDue + upTo + `)`

	// SQLite rewrites the index of every column that is set, changed or not.
	// Most commits change only Due, Priority and Body.
	rescheduleWake = `UPDATE OR FAIL weatherwake_wakes SET due = ?, priority = ?, body = ?, version = version + 1
		WHERE id = ? AND version = ? AND state = ? AND tags = ? AND search_text = ? AND window_start IS ?
			AND attention = ? AND unindexed = ? AND settled_at IS NULL`
	saveWake = `UPDATE OR FAIL weatherwake_wakes
		SET due = ?1, priority = ?2, body = ?3, version = version + 1, state = ?6, tags = ?7, search_text = ?8, window_start = ?9,
			attention = ?10, unindexed = ?11, settled_at = ?12, held = held OR ?13
		WHERE id = ?4 AND version = ?5`

	prunable = `FROM weatherwake_wakes INDEXED BY weatherwake_wakes_prunable
		WHERE settled_at < ? AND NOT held ORDER BY settled_at, n` + upTo
	prunableEvents = `FROM weatherwake_events WHERE wake_id IN (SELECT id ` + prunable + `)`

	pruneBodies = `DELETE FROM weatherwake_event_bodies WHERE event IN (SELECT n ` + prunableEvents + `)`
	pruneEvents = `DELETE ` + prunableEvents
	pruneWakes  = `DELETE FROM weatherwake_wakes WHERE n IN (SELECT n ` + prunable + `)`
)

// wakesInto returns a callback that appends the rows of selectWakes to wakes.
func wakesInto(wakes *[]store.Wake) func(*sql.Rows) error {
	var w store.Wake
	var tags string
	var due, settledAt, windowStart sql.NullInt64
	columns := []any{
		&w.ID, &w.Key, &w.State, &due, &settledAt, &w.Version, &w.Body,
		&w.Priority, &w.Owner, &tags, &w.SearchText, &windowStart, &w.Attention, &w.Unindexed,
	}
	return func(row *sql.Rows) (err error) {
		if err := row.Scan(columns...); err != nil {
			return err
		}
		if w.Tags, err = rows.ParseJSON(tags); err != nil {
			return err
		}
		w.Due, w.SettledAt, w.WindowStart = timeOf(due), timeOf(settledAt), timeOf(windowStart)
		*wakes = append(*wakes, w)
		return nil
	}
}

func (s *Store) readWakes(ctx context.Context, query string, args ...any) ([]store.Wake, error) {
	var wakes []store.Wake
	if err := s.db.Read(ctx, wakesInto(&wakes), query, args...); err != nil {
		return nil, err
	}
	return wakes, nil
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, id string) (store.Wake, error) {
	return s.readWake(ctx, wakeByID, id)
}

// GetByKey implements [store.Store].
func (s *Store) GetByKey(ctx context.Context, key string) (store.Wake, error) {
	return s.readWake(ctx, wakeByKey, key)
}

func (s *Store) readWake(ctx context.Context, query, name string) (store.Wake, error) {
	wakes, err := s.readWakes(ctx, query, name)
	if err != nil {
		return store.Wake{}, err
	}
	if len(wakes) == 0 {
		return store.Wake{}, store.ErrNotFound
	}
	return wakes[0], nil
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, q store.WakeQuery) ([]store.Wake, error) {
	return s.Find(ctx, store.Query{State: q.State, AfterID: q.Before, Limit: q.Limit})
}

// ClaimWakes implements [store.Store]. With nothing due, it only reads.
func (s *Store) ClaimWakes(ctx context.Context, c store.Claim) ([]store.Wake, error) {
	var anyDue bool
	if err := s.db.Read(ctx, sqlite.Into(&anyDue), probeWakes, c.Now.UnixMicro()); err != nil || !anyDue {
		return nil, err
	}
	var wakes []store.Wake
	err := s.db.Write(ctx, func(tx *sqlite.Tx) error {
		if err := tx.Read(wakesInto(&wakes), dueWakes, c.Now.UnixMicro(), c.Limit); err != nil {
			return err
		}
		_, err := tx.Exec(leaseWakes, micros(c.Until), c.Now.UnixMicro(), c.Limit)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range wakes {
		wakes[i].Version++
	}
	return wakes, nil
}

// CommitWakes implements [store.Store].
func (s *Store) CommitWakes(ctx context.Context, changes []store.Change) ([]bool, error) {
	return commit(ctx, s.db, changes, applyChange)
}

func applyChange(tx *sqlite.Tx, c *store.Change) (bool, error) {
	w := &c.Wake
	args := []any{
		micros(w.Due), w.Priority, blob(w.Body), w.ID, w.Version,
		w.State, rows.JSON(w.Tags), w.SearchText, micros(w.WindowStart), w.Attention, w.Unindexed,
	}
	if c.Event == nil && w.SettledAt.IsZero() {
		n, err := tx.Exec(rescheduleWake, args...)
		if err != nil || n == 1 {
			return n == 1, err
		}
	}
	held := c.Event != nil && c.Event.State != store.Delivered
	n, err := tx.Exec(saveWake, append(args, micros(w.SettledAt), held)...)
	if err != nil || n == 0 || c.Event == nil {
		return n == 1, err
	}
	return true, addEvents(tx, c)
}

// Prune implements [store.Store].
func (s *Store) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	var pruned int64
	err := s.db.Write(ctx, func(tx *sqlite.Tx) (err error) {
		for _, query := range []string{pruneBodies, pruneEvents, pruneWakes} {
			if pruned, err = tx.Exec(query, before.UnixMicro(), limit); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return int(pruned), nil
}

// CountWakes implements [store.Counter]. Its time grows with the answer.
func (s *Store) CountWakes(ctx context.Context, states ...string) (int, error) {
	var n int
	err := s.db.Read(ctx, sqlite.Into(&n), countWakes, rows.JSON(states))
	return n, err
}
