package postgres

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weatherwake/weatherwake/store"
)

// Joins are written as LATERAL with a LIMIT, or as = ANY (ARRAY[x]). Neither
// can be turned round, so the planner must go through the batch in its order
// and look each row up, however small it believes the table to be.
const (
	wakeColumns = `w.id, coalesce(w.key, ''), w.state, h.due, h.settled_at, h.version, w.body`
	selectWakes = `SELECT ` + wakeColumns + ` FROM {schema}.wakes w,
		LATERAL (SELECT * FROM {schema}.wake_heads WHERE id = w.id LIMIT 1) h `

	wakeByID = selectWakes + `WHERE w.id = $1`

	listWakes       = selectWakes + `ORDER BY w.id DESC LIMIT $1`
	listWakesBefore = selectWakes + `WHERE w.id < $2 ORDER BY w.id DESC LIMIT $1`

	// An equality on state would let the planner filter the primary key instead.
	inState           = selectWakes + `WHERE length(w.state) >= 0 AND w.state >= $2 AND `
	byState           = ` ORDER BY w.state DESC, w.id DESC LIMIT $1`
	listInState       = inState + `w.state <= $2` + byState
	listInStateBefore = inState + `(w.state, w.id) < ($2, $3)` + byState

	countWakes = `SELECT count(*) FROM {schema}.wakes WHERE length(state) >= 0 AND state = ANY ($1)`

	// A head that changed after the statement began has a ctid that the update
	// cannot see. It waits for the next claim, and so never meets a stale body.
	claimWakes = `WITH h AS (
			UPDATE {schema}.wake_heads head SET due = $2, version = head.version + 1
			FROM (SELECT ctid, due FROM {schema}.wake_heads WHERE due <= $1
				ORDER BY due LIMIT $3 FOR UPDATE SKIP LOCKED) was
			WHERE head.ctid = was.ctid
			RETURNING head.id, was.due, head.settled_at, head.version)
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
	var due, settledAt pgtype.Timestamptz
	columns := []any{&w.ID, &w.Key, &w.State, &due, &settledAt, &w.Version, &w.Body}
	return func(row pgx.CollectableRow) (store.Wake, error) {
		err := row.Scan(columns...)
		w.Due, w.SettledAt = due.Time.UTC(), settledAt.Time.UTC()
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
	// Ids and keys come from users, and PostgreSQL would refuse these as text.
	if !utf8.ValidString(name) || strings.ContainsRune(name, 0) {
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
	limit := max(q.Limit, 0)
	switch {
	case q.State == "" && q.Before == "":
		return query(ctx, s.db, wakeScanner(), listWakes, limit)
	case q.State == "":
		return query(ctx, s.db, wakeScanner(), listWakesBefore, limit, q.Before)
	case q.Before == "":
		return query(ctx, s.db, wakeScanner(), listInState, limit, q.State)
	default:
		return query(ctx, s.db, wakeScanner(), listInStateBefore, limit, q.State, q.Before)
	}
}

// ClaimWakes implements [store.Store]. It passes over a wake that another call
// is changing. With nothing due, it writes nothing.
func (s *Store) ClaimWakes(ctx context.Context, c store.Claim) ([]store.Wake, error) {
	wakes, err := query(ctx, s.db, wakeScanner(), claimWakes, c.Now, stamp(c.Until), max(c.Limit, 0))
	slices.SortStableFunc(wakes, func(a, b store.Wake) int { return a.Due.Compare(b.Due) })
	return wakes, err
}

// Prune implements [store.Store].
func (s *Store) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	return s.exec(ctx, pruneWakes, before, max(limit, 0))
}

// CountWakes implements [store.Counter]. Its time grows with the answer.
func (s *Store) CountWakes(ctx context.Context, states ...string) (int, error) {
	counts, err := query(ctx, s.db, pgx.RowTo[int], countWakes, states)
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}
