package postgres

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

// Joins are written as LATERAL with a LIMIT, or as = ANY (ARRAY[x]). Neither
// can be turned round, so the planner must go through the batch in its order
// and look each row up, however small it believes the table to be.
const (
	wakeColumns = `w.id, coalesce(w.key, ''), w.state, h.due, h.settled_at, h.version, w.body,
		h.priority, w.owner, w.tags, w.search_text, w.window_start, w.attention, w.unindexed`
	headOfWake  = `LATERAL (SELECT * FROM {schema}.wake_heads WHERE id = w.id LIMIT 1) h `
	selectWakes = `SELECT ` + wakeColumns + ` FROM {schema}.wakes w, ` + headOfWake

	wakeByID = selectWakes + `WHERE w.id = $1`

	countWakes = `SELECT count(*) FROM {schema}.wakes WHERE length(state) >= 0 AND state = ANY ($1)`

	// A head that changed after the statement began has a ctid that the update
	// cannot see. It waits for the next claim, and so never meets a stale body.
	claimWakes = `WITH h AS (
			UPDATE {schema}.wake_heads head SET due = $2, version = head.version + 1
			FROM (SELECT ctid, due FROM {schema}.wake_heads WHERE due <= $1
				ORDER BY due, priority LIMIT $3 FOR UPDATE SKIP LOCKED) was
			WHERE head.ctid = was.ctid
			RETURNING head.id, was.due, head.settled_at, head.version, head.priority)
		SELECT ` + wakeColumns + ` FROM h, LATERAL (SELECT * FROM {schema}.wakes WHERE id = h.id LIMIT 1) w`

	pruneWakes = `WITH heads AS (
			DELETE FROM {schema}.wake_heads WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM {schema}.wake_heads WHERE settled_at < $1 AND NOT held
				ORDER BY settled_at LIMIT $2 FOR UPDATE SKIP LOCKED))
			RETURNING id),
		events AS (DELETE FROM {schema}.wake_events WHERE wake_id = ANY (ARRAY(SELECT id FROM heads)))
		DELETE FROM {schema}.wakes WHERE id = ANY (ARRAY(SELECT id FROM heads))`
)

// wakeScanner returns a function that reads rows of wakeColumns.
func wakeScanner() pgx.RowToFunc[store.Wake] {
	var w store.Wake
	var tags string
	var due, settledAt, windowStart pgtype.Timestamptz
	columns := []any{
		&w.ID, &w.Key, &w.State, &due, &settledAt, &w.Version, &w.Body,
		&w.Priority, &w.Owner, &tags, &w.SearchText, &windowStart, &w.Attention, &w.Unindexed,
	}
	return func(row pgx.CollectableRow) (_ store.Wake, err error) {
		if err := row.Scan(columns...); err != nil {
			return store.Wake{}, err
		}
		w.Due, w.SettledAt, w.WindowStart = due.Time.UTC(), settledAt.Time.UTC(), windowStart.Time.UTC()
		w.Tags, err = rows.ParseJSON(tags)
		return w, err
	}
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, id string) (store.Wake, error) {
	return s.readWake(ctx, wakeByID, id)
}

// GetByKey implements [store.Store].
func (s *Store) GetByKey(ctx context.Context, key string) (store.Wake, error) {
	return s.readWake(ctx, wakeByKey, key)
}

func (s *Store) readWake(ctx context.Context, sql, name string) (store.Wake, error) {
	if !rows.Storable(name) {
		return store.Wake{}, store.ErrNotFound
	}
	wakes, err := query(ctx, s.db, wakeScanner(), sql, name)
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

// ClaimWakes implements [store.Store]. It passes over a wake that another call
// is changing. With nothing due, it writes nothing.
func (s *Store) ClaimWakes(ctx context.Context, c store.Claim) ([]store.Wake, error) {
	wakes, err := query(ctx, s.db, wakeScanner(), claimWakes, c.Now, stamp(c.Until), max(c.Limit, 0))
	slices.SortStableFunc(wakes, func(a, b store.Wake) int {
		return cmp.Or(a.Due.Compare(b.Due), cmp.Compare(a.Priority, b.Priority))
	})
	return wakes, err
}

// Prune implements [store.Store].
func (s *Store) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.exec(ctx, pruneWakes, before, max(limit, 0))
}

// CountWakes implements [store.Counter]. Its time grows with the answer.
func (s *Store) CountWakes(ctx context.Context, states ...string) (int, error) {
	return s.count(ctx, countWakes, states)
}
