package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weatherwake/weatherwake/store"
)

// A batch travels as one array per column, sorted by wake id. The first array
// holds each write's position in the caller's slice.
const (
	changedWakes = `WITH won AS (
			UPDATE {schema}.wake_heads h
			SET due = c.due, settled_at = c.settled_at, version = h.version + 1,
				held = h.held OR coalesce(c.event_state, '') NOT IN ('', 'delivered')
			FROM unnest($1::int[], $2::text[], $3::bigint[], $4::text[], $5::timestamptz[], $6::timestamptz[], $7::bytea[],
				$8::text[], $9::text[], $10::bigint[], $11::timestamptz[], $12::timestamptz[], $13::bytea[], $14::bytea[])
				AS c(position, id, version, state, due, settled_at, body,
					event_state, event_id, sequence, created_at, event_due, history, event_body)
			WHERE h.id = ANY (ARRAY[c.id]) AND h.version = c.version
			RETURNING c.*),
		saved AS (UPDATE {schema}.wakes w SET state = won.state, body = won.body FROM won WHERE w.id = ANY (ARRAY[won.id])),
		added AS (
			INSERT INTO {schema}.wake_events (wake_id, sequence, id, state, created_at, due, history, body)
			SELECT id, sequence, event_id, event_state, created_at, event_due, history, event_body
			FROM won WHERE event_state <> '')
		SELECT array_agg(position) FROM won`

	lockHeads = `SELECT count(*) FROM unnest($1::text[]) c(id),
		LATERAL (SELECT FROM {schema}.wake_heads WHERE id = c.id LIMIT 1 FOR UPDATE) h`

	changedEvents = `WITH won AS (
			UPDATE {schema}.wake_events e SET state = c.state, due = c.due, history = c.history, version = e.version + 1
			FROM unnest($1::int[], $2::text[], $3::bigint[], $4::bigint[], $5::text[], $6::timestamptz[], $7::bytea[])
				AS c(position, wake_id, sequence, version, state, due, history)
			WHERE e.wake_id = ANY (ARRAY[c.wake_id]) AND (e.sequence = c.sequence AND e.version = c.version) IS TRUE
			RETURNING c.position)
		SELECT array_agg(position) FROM won`

	// reviewFlags sets held and blocked wherever they are wrong. It has to be a
	// statement of its own, begun once the heads are locked, to see the events
	// that their last holder wrote.
	reviewFlags = `WITH r AS (
			SELECT c.id, e.* FROM unnest($1::text[]) c(id), LATERAL (
				SELECT bool_or(state <> 'delivered') IS TRUE AS held, min(sequence) FILTER (WHERE state = 'pending') AS first
				FROM {schema}.wake_events WHERE wake_id = c.id) e),
		heads AS (UPDATE {schema}.wake_heads h SET held = r.held FROM r WHERE h.id = ANY (ARRAY[r.id]) AND h.held <> r.held)
		UPDATE {schema}.wake_events e SET blocked = e.sequence > r.first FROM r
		WHERE r.first IS NOT NULL AND e.wake_id = ANY (ARRAY[r.id])
			AND (e.state = 'pending' AND e.blocked <> (e.sequence > r.first)) IS TRUE`
)

// CommitWakes implements [store.Store].
func (s *Store) CommitWakes(ctx context.Context, changes []store.Change) ([]bool, error) {
	order := lockOrder(len(changes), func(i int32) string { return changes[i].Wake.ID })
	wakes := column(order, func(i int32) *store.Wake { return &changes[i].Wake })
	var events []*store.Event // stays empty if there are none; unnest pads with NULL
	var followers []string    // wakes whose new event may have to wait its turn
	for at, i := range order {
		if e := changes[i].Event; e != nil {
			if events == nil {
				events = slices.Repeat([]*store.Event{{}}, len(order))
			}
			events[at] = e
			if e.Sequence > 1 {
				followers = append(followers, changes[i].Wake.ID)
			}
		}
	}
	return s.commit(ctx, len(changes), func(b *pgx.Batch, applied []bool) {
		ids := column(wakes, func(w *store.Wake) string { return w.ID })
		if followers != nil {
			// The review needs its heads even where the change is a conflict.
			b.Queue(lockHeads, ids)
		}
		b.Queue(changedWakes, order, ids,
			column(wakes, func(w *store.Wake) int64 { return w.Version }),
			column(wakes, func(w *store.Wake) string { return w.State }),
			column(wakes, func(w *store.Wake) pgtype.Timestamptz { return stamp(w.Due) }),
			column(wakes, func(w *store.Wake) pgtype.Timestamptz { return stamp(w.SettledAt) }),
			column(wakes, func(w *store.Wake) []byte { return blob(w.Body) }),
			column(events, func(e *store.Event) string { return string(e.State) }),
			column(events, func(e *store.Event) string { return e.ID }),
			column(events, func(e *store.Event) int64 { return int64(e.Sequence) }),
			column(events, func(e *store.Event) pgtype.Timestamptz { return stamp(e.CreatedAt) }),
			column(events, func(e *store.Event) pgtype.Timestamptz { return stamp(e.Due) }),
			column(events, func(e *store.Event) []byte { return blob(e.History) }),
			column(events, func(e *store.Event) []byte { return blob(e.Body) }),
		).QueryRow(markApplied(applied))
		if followers != nil {
			b.Queue(reviewFlags, followers)
		}
	})
}

// CommitEvents implements [store.Store].
func (s *Store) CommitEvents(ctx context.Context, events []store.Event) ([]bool, error) {
	order := lockOrder(len(events), func(i int32) string { return events[i].WakeID })
	sorted := column(order, func(i int32) *store.Event { return &events[i] })
	wakeIDs := column(sorted, func(e *store.Event) string { return e.WakeID })
	distinct := slices.Compact(slices.Clone(wakeIDs))
	return s.commit(ctx, len(events), func(b *pgx.Batch, applied []bool) {
		b.Queue(lockHeads, distinct)
		b.Queue(changedEvents, order, wakeIDs,
			column(sorted, func(e *store.Event) int64 { return int64(e.Sequence) }),
			column(sorted, func(e *store.Event) int64 { return e.Version }),
			column(sorted, func(e *store.Event) string { return string(e.State) }),
			column(sorted, func(e *store.Event) pgtype.Timestamptz { return stamp(e.Due) }),
			column(sorted, func(e *store.Event) []byte { return blob(e.History) }),
		).QueryRow(markApplied(applied))
		b.Queue(reviewFlags, distinct)
	})
}

// commit runs the statements for n writes, and tells which took effect.
func (s *Store) commit(ctx context.Context, n int, queue func(b *pgx.Batch, applied []bool)) ([]bool, error) {
	applied := make([]bool, n)
	if n == 0 {
		return applied, ctx.Err()
	}
	if err := s.db.Run(ctx, func(b *pgx.Batch) { queue(b, applied) }); err != nil {
		return nil, err
	}
	return applied, nil
}

// lockOrder returns the positions of n writes, sorted by their wakes' ids.
func lockOrder(n int, wakeID func(int32) string) []int32 {
	order := make([]int32, n)
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return strings.Compare(wakeID(a), wakeID(b)) })
	return order
}

func column[Row, Value any](rows []Row, value func(Row) Value) []Value {
	values := make([]Value, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}
