package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

// A batch travels as one array per column, sorted by wake id. The first array
// holds each write's position in the caller's slice.
const (
	changedWakes = `WITH won AS (
			UPDATE {schema}.wake_heads h
			SET due = c.due, priority = c.priority, settled_at = c.settled_at, version = h.version + 1, held = h.held OR c.held
			FROM unnest($1::int[], $2::text[], $3::bigint[], $4::text[], $5::timestamptz[], $6::bigint[], $7::timestamptz[], $8::bytea[],
				$9::text[], $10::text[], $11::timestamptz[], $12::boolean[], $13::boolean[], $14::boolean[])
				AS c(position, id, version, state, due, priority, settled_at, body,
					tags, search_text, window_start, attention, unindexed, held)
			WHERE h.id = ANY (ARRAY[c.id]) AND h.version = c.version
			RETURNING c.*),
		saved AS (
			UPDATE {schema}.wakes w SET state = won.state, body = won.body, tags = won.tags, search_text = won.search_text,
				window_start = won.window_start, attention = won.attention, unindexed = won.unindexed
			FROM won WHERE w.id = ANY (ARRAY[won.id])),
		added AS (
			INSERT INTO {schema}.wake_events (wake_id, owner, target, id, sequence, state, created_at, due, history, body)
			SELECT e.wake_id, (SELECT owner FROM {schema}.wakes WHERE id = e.wake_id),
				e.target, e.id, e.sequence, e.state, e.created_at, e.due, e.history, e.body
			FROM unnest($15::int[], $16::text[], $17::text[], $18::text[], $19::bigint[], $20::text[],
				$21::timestamptz[], $22::timestamptz[], $23::bytea[], $24::bytea[])
				AS e(position, wake_id, target, id, sequence, state, created_at, due, history, body)
			WHERE (e.position IN (SELECT position FROM won)) IS TRUE)
		SELECT array_agg(position) FROM won`

	lockHeads = `SELECT count(*) FROM unnest($1::text[]) c(id),
		LATERAL (SELECT FROM {schema}.wake_heads WHERE id = c.id LIMIT 1 FOR UPDATE) h`

	changedEvents = `WITH won AS (
			UPDATE {schema}.wake_events e SET state = c.state, due = c.due, history = c.history, version = e.version + 1
			FROM unnest($1::int[], $2::text[], $3::bigint[], $4::bigint[], $5::text[], $6::timestamptz[], $7::bytea[], $8::text[])
				AS c(position, wake_id, sequence, version, state, due, history, target)
			WHERE e.wake_id = ANY (ARRAY[c.wake_id]) AND (e.sequence = c.sequence AND e.target = c.target AND e.version = c.version) IS TRUE
			RETURNING c.position)
		SELECT array_agg(position) FROM won`

	// reviewFlags sets held and blocked wherever they are wrong. It has to be a
	// statement of its own, begun once the heads are locked, to see the events
	// that their last holder wrote.
	reviewFlags = `WITH r AS (
			SELECT c.id, e.* FROM unnest($1::text[]) c(id), LATERAL (
				SELECT bool_or(state <> 'delivered') IS TRUE AS held, bool_or(state = 'pending') AS pending
				FROM {schema}.wake_events WHERE wake_id = c.id) e),
		heads AS (UPDATE {schema}.wake_heads h SET held = r.held FROM r WHERE h.id = ANY (ARRAY[r.id]) AND h.held <> r.held)
		UPDATE {schema}.wake_events e SET blocked = NOT e.blocked FROM r
		WHERE r.pending AND e.wake_id = ANY (ARRAY[r.id]) AND (e.state = 'pending' AND e.blocked <> EXISTS (
			SELECT FROM {schema}.wake_events earlier WHERE earlier.wake_id = e.wake_id AND earlier.sequence < e.sequence
				AND (earlier.state = 'pending' AND earlier.target = e.target) IS TRUE)) IS TRUE`
)

// newEvent is one target's copy of the event of the change at a position.
type newEvent struct {
	*store.Event
	position       int32
	wakeID, target string
}

// CommitWakes implements [store.Store].
func (s *Store) CommitWakes(ctx context.Context, changes []store.Change) ([]bool, error) {
	order := lockOrder(len(changes), func(i int32) string { return changes[i].Wake.ID })
	sorted := column(order, func(i int32) *store.Change { return &changes[i] })
	var events []newEvent
	var followers []string // wakes whose new event may have to wait its turn
	for at, c := range sorted {
		if c.Event == nil {
			continue
		}
		for _, target := range rows.Targets(c) {
			events = append(events, newEvent{c.Event, order[at], c.Wake.ID, target})
		}
		if c.Event.Sequence > 1 {
			followers = append(followers, c.Wake.ID)
		}
	}
	return s.commit(ctx, len(changes), func(b *pgx.Batch, applied []bool) {
		ids := column(sorted, func(c *store.Change) string { return c.Wake.ID })
		if followers != nil {
			// The review needs its heads even where the change is a conflict.
			b.Queue(lockHeads, ids)
		}
		b.Queue(changedWakes, slices.Concat([]any{order, ids}, changeColumns(sorted), newEventColumns(events))...).QueryRow(markApplied(applied))
		if followers != nil {
			b.Queue(reviewFlags, followers)
		}
	})
}

func changeColumns(changes []*store.Change) []any {
	return []any{
		column(changes, func(c *store.Change) int64 { return c.Wake.Version }),
		column(changes, func(c *store.Change) string { return c.Wake.State }),
		column(changes, func(c *store.Change) pgtype.Timestamptz { return stamp(c.Wake.Due) }),
		column(changes, func(c *store.Change) int64 { return int64(c.Wake.Priority) }),
		column(changes, func(c *store.Change) pgtype.Timestamptz { return stamp(c.Wake.SettledAt) }),
		column(changes, func(c *store.Change) []byte { return blob(c.Wake.Body) }),
		column(changes, func(c *store.Change) string { return rows.JSON(c.Wake.Tags) }),
		column(changes, func(c *store.Change) string { return c.Wake.SearchText }),
		column(changes, func(c *store.Change) pgtype.Timestamptz { return stamp(c.Wake.WindowStart) }),
		column(changes, func(c *store.Change) bool { return c.Wake.Attention }),
		column(changes, func(c *store.Change) bool { return c.Wake.Unindexed }),
		column(changes, func(c *store.Change) bool { return c.Event != nil && c.Event.State != store.Delivered }),
	}
}

func newEventColumns(events []newEvent) []any {
	return []any{
		column(events, func(e newEvent) int32 { return e.position }),
		column(events, func(e newEvent) string { return e.wakeID }),
		column(events, func(e newEvent) string { return e.target }),
		column(events, func(e newEvent) string { return e.ID }),
		column(events, func(e newEvent) int64 { return int64(e.Sequence) }),
		column(events, func(e newEvent) string { return string(e.State) }),
		column(events, func(e newEvent) pgtype.Timestamptz { return stamp(e.CreatedAt) }),
		column(events, func(e newEvent) pgtype.Timestamptz { return stamp(e.Due) }),
		column(events, func(e newEvent) []byte { return blob(e.History) }),
		column(events, func(e newEvent) []byte { return blob(e.Body) }),
	}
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
			column(sorted, func(e *store.Event) string { return e.Target }),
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
