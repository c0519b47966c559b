package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
	"github.com/weatherwake/weatherwake/store/internal/upgrade"
)

// Statements that change rows say OR FAIL: the whole transaction is rolled back on
// an error, so SQLite need not keep a journal for the statement alone.
const (
	wakeColumns = `w.id, coalesce(w.key, ''), w.owner, w.version, w.site, w.due, w.settled_at, w.state,
		w.tags, w.search_text, w.window_start, w.window_end, w.attention, w.body`
	withSiteBody = wakeColumns + `, (SELECT body FROM weatherwake_store_sites WHERE key = w.site AND w.due IS NULL) `

	wakeByID     = `SELECT ` + withSiteBody + `FROM weatherwake_store_wakes w WHERE id = ?`
	wakeByKey    = `SELECT ` + withSiteBody + `FROM weatherwake_store_wakes w WHERE key = ?`
	unfiledWakes = `SELECT ` + withSiteBody + `FROM weatherwake_store_wakes w WHERE site = '` +
		upgrade.Unfiled + `' AND site <> '' LIMIT 2000`

	// These three take the arguments of wakeArgs.
	insertWake = `INSERT INTO weatherwake_store_wakes
			(id, site, due, body, settled_at, state, tags, search_text, window_start, window_end, attention, key, owner)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?) ON CONFLICT DO NOTHING`
	saveWake = `UPDATE OR FAIL weatherwake_store_wakes SET version = version + 1, site = ?2, due = ?3, body = ?4, settled_at = ?5,
			state = ?6, tags = ?7, search_text = ?8, window_start = ?9, window_end = ?10, attention = ?11
		WHERE id = ?1 AND version = ?12`
	// SQLite rewrites the index of every column that is set, changed or not. Most
	// commits without an event change only these.
	saveBody = `UPDATE OR FAIL weatherwake_store_wakes SET version = version + 1, site = ?2, due = ?3, body = ?4
		WHERE id = ?1 AND version = ?12 AND settled_at IS ?5 AND state = ?6 AND tags = ?7 AND search_text = ?8
			AND window_start IS ?9 AND window_end IS ?10 AND attention = ?11`

	isPrunable = `settled_at < ?1 AND NOT EXISTS (SELECT 1 FROM weatherwake_store_events INDEXED BY weatherwake_store_events_wake
		WHERE wake_id = w.id AND state IN ('pending', 'failed'))`
	prunableWakes = `SELECT id FROM weatherwake_store_wakes w INDEXED BY weatherwake_store_wakes_settled
		WHERE ` + isPrunable + ` ORDER BY settled_at` + upTo
	deleteWake   = `DELETE FROM weatherwake_store_wakes AS w WHERE id = ?2 AND ` + isPrunable
	deleteEvents = `DELETE FROM weatherwake_store_events WHERE wake_id = ?`
)

var dialect = rows.Dialect{
	Prefix:    "weatherwake_store_",
	Parameter: "?",
	Contains:  "instr(%s, %s) > 0",
	Equals:    "%s = +%s", // given a bare parameter, SQLite may compile the statement again for every call
	Join:      " CROSS JOIN weatherwake_store_wakes w INDEXED BY weatherwake_store_wakes_id ON w.id = t.wake_id",
	Time:      func(t time.Time) any { return t.UnixMicro() },
	Hint: func(index string) string {
		if index == "tags_tag" {
			return "" // the table is its own index
		}
		return " INDEXED BY weatherwake_store_" + index
	},
}

func wakeArgs(w *store.Wake, more ...any) []any {
	return append([]any{
		w.ID, w.Site, micros(w.Due), blob(w.Body), micros(w.SettledAt), w.State,
		rows.JSON(w.Tags), w.SearchText, micros(w.WindowStart), micros(w.WindowEnd), w.Attention,
	}, more...)
}

// wakesInto returns a callback that appends rows of withSiteBody to wakes.
func wakesInto(wakes *[]store.Wake) func(*sql.Rows) error {
	var w store.Wake
	var tags string
	var due, settledAt, windowStart, windowEnd sql.NullInt64
	bodies := rows.SiteBodies{}
	columns := []any{
		&w.ID, &w.Key, &w.Owner, &w.Version, &w.Site, &due, &settledAt, &w.State,
		&tags, &w.SearchText, &windowStart, &windowEnd, &w.Attention, &w.Body, &w.SiteBody,
	}
	return func(row *sql.Rows) (err error) {
		if err := row.Scan(columns...); err != nil {
			return err
		}
		w.Due, w.SettledAt, w.WindowStart, w.WindowEnd = timeOf(due), timeOf(settledAt), timeOf(windowStart), timeOf(windowEnd)
		bodies.Share(&w)
		w.Tags, err = rows.ParseJSON(tags)
		*wakes = append(*wakes, w)
		return err
	}
}

func (s *Store) readWakes(ctx context.Context, query string, args ...any) ([]store.Wake, error) {
	var wakes []store.Wake
	if err := s.db.Read(ctx, wakesInto(&wakes), query, args...); err != nil {
		return nil, err
	}
	return wakes, nil
}

// Create implements [store.Wakes].
func (s *Store) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	return write(ctx, s.db, func(tx *sqlite.Tx) (store.Wake, error) {
		added, err := tx.Exec(insertWake, wakeArgs(&w, w.Key, w.Owner)...)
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
	})
}

// Get implements [store.Wakes].
func (s *Store) Get(ctx context.Context, id string) (store.Wake, error) {
	return rows.Only(s.readWakes(ctx, wakeByID, id))
}

// GetByKey implements [store.Wakes].
func (s *Store) GetByKey(ctx context.Context, key string) (store.Wake, error) {
	return rows.Only(s.readWakes(ctx, wakeByKey, key))
}

// Find implements [store.Wakes].
func (s *Store) Find(ctx context.Context, q store.Query) ([]store.Wake, error) {
	commonTag, err := rows.CommonTag(ctx, s, q)
	if err != nil {
		return nil, err
	}
	from, args := dialect.Find(q, commonTag)
	return s.readWakes(ctx, `SELECT `+withSiteBody+from, args...)
}

// Count implements [store.Wakes]. Its time grows with the answer.
func (s *Store) Count(ctx context.Context, q store.Query) (n int, err error) {
	from, args := dialect.Find(q, false)
	err = s.db.Read(ctx, sqlite.Into(&n), `SELECT count(*) FROM (SELECT 1 `+from+`)`, args...)
	return n, err
}

// CommitWakes implements [store.Wakes].
func (s *Store) CommitWakes(ctx context.Context, changes []store.Change) ([]bool, error) {
	return commit(ctx, s.db, changes, applyChange)
}

func applyChange(tx *sqlite.Tx, c *store.Change) (bool, error) {
	args := wakeArgs(&c.Wake, c.Wake.Version)
	if c.Event == nil {
		if saved, err := tx.Exec(saveBody, args...); err != nil || saved == 1 {
			return true, err
		}
	}
	if saved, err := tx.Exec(saveWake, args...); err != nil || saved == 0 {
		return false, err
	}
	for _, e := range rows.Copies(c) {
		if err := addEvent(tx, &e); err != nil {
			return false, err
		}
	}
	if c.Event != nil && c.Event.Sequence > 1 {
		return true, reviewOrder(tx, c.Wake.ID)
	}
	return true, nil
}

// Prune implements [store.Wakes]. It passes over the wakes that it spares without
// the write lock.
func (s *Store) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	var ids []string
	if err := s.db.Read(ctx, sqlite.AppendTo(&ids), prunableWakes, before.UnixMicro(), limit); err != nil {
		return 0, err
	}
	deleted, err := commit(ctx, s.db, ids, func(tx *sqlite.Tx, id *string) (int64, error) {
		n, err := tx.Exec(deleteWake, before.UnixMicro(), *id)
		if n == 1 {
			_, err = tx.Exec(deleteEvents, *id)
		}
		return n, err
	})
	return len(slices.DeleteFunc(deleted, func(n int64) bool { return n == 0 })), err
}
