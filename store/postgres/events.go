package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

const (
	selectEvents = `SELECT id, wake_id, sequence, state, created_at, due, version, body, history, target, owner
		FROM {schema}.store_events `

	eventsOfWake = selectEvents + `WHERE wake_id = $6 AND sequence >= $7
		AND ((wake_id, sequence, target) > ($2, $3, $4)) IS TRUE AND $1 IN ('', state) ORDER BY sequence, target LIMIT $5`
	allEvents = selectEvents + `WHERE $1 IN ('', state) AND (wake_id, sequence, target) > ($2, $3, $4)
		ORDER BY wake_id, sequence, target LIMIT $5`
	undeliveredEvents = selectEvents + `WHERE state <> 'delivered' AND state <= $1 AND (state, wake_id, sequence, target) > ($1, $2, $3, $4)
		ORDER BY state, wake_id, sequence, target LIMIT $5`

	countEvents = `SELECT count(*) FILTER (WHERE state = 'pending'), count(*) FILTER (WHERE state = 'failed'),
			min(created_at) FILTER (WHERE state = 'pending')
		FROM {schema}.store_events WHERE state <> 'delivered'`

	claimEvents = `UPDATE {schema}.store_events e SET due = $2, version = e.version + 1
		FROM (SELECT ctid, due FROM {schema}.store_events WHERE state = 'pending' AND NOT blocked AND due <= $1
				AND (target = ANY ($4)) IS NOT TRUE AND ` + rows.RouteKey + ` NOT IN (SELECT unnest($5::text[]))
			ORDER BY due LIMIT $3 FOR UPDATE SKIP LOCKED) was
		WHERE e.ctid = was.ctid
		RETURNING e.id, e.wake_id, e.sequence, e.state, e.created_at, was.due, e.version, e.body, e.history, e.target, e.owner`

	insertEvent = `INSERT INTO {schema}.store_events (wake_id, owner, sequence, target, id, state, created_at, due, history, body)
		SELECT id, owner, $2, $3, $4, $5, $6, $7, $8, $9 FROM {schema}.store_wakes WHERE id = $1 ON CONFLICT DO NOTHING`

	saveEvents = `UPDATE {schema}.store_events e SET state = c.state, due = c.due, history = c.history, version = e.version + 1
		FROM unnest($1::text[], $2::bigint[], $3::text[], $4::bigint[], $5::text[], $6::timestamptz[], $7::bytea[])
			WITH ORDINALITY c(wake_id, sequence, target, version, state, due, history, position)
		WHERE e.wake_id = ANY (ARRAY[c.wake_id]) AND e.sequence = ANY (ARRAY[c.sequence])
			AND (e.target = c.target AND e.version = c.version) IS TRUE
		RETURNING c.position`

	// reviewBlocked sets the flag of each of the wakes' events, wherever it is wrong.
	// It has to be a statement of its own, begun once the wakes are locked, to see
	// the events that their last holder wrote.
	reviewBlocked = `UPDATE {schema}.store_events e SET blocked = NOT blocked
		WHERE wake_id = ANY ($1) AND (state = 'pending') IS TRUE AND blocked <> ((
			SELECT TRUE FROM {schema}.store_events earlier WHERE earlier.wake_id = e.wake_id AND earlier.sequence < e.sequence
				AND (earlier.state = 'pending' AND earlier.target = e.target) IS TRUE LIMIT 1) IS NOT NULL)`

	pruneEvents = `DELETE FROM {schema}.store_events WHERE ctid = ANY (ARRAY(
		SELECT ctid FROM {schema}.store_events WHERE state <> 'pending' AND state = $1 AND created_at < $2
		LIMIT $3 FOR UPDATE SKIP LOCKED))`
)

// eventScanner returns a function that reads rows of selectEvents.
func eventScanner() pgx.RowToFunc[store.Event] {
	var e store.Event
	var createdAt, due pgtype.Timestamptz
	columns := []any{
		&e.ID, &e.WakeID, &e.Sequence, (*string)(&e.State), &createdAt, &due,
		&e.Version, &e.Body, &e.History, &e.Target, &e.Owner,
	}
	return func(row pgx.CollectableRow) (store.Event, error) {
		err := row.Scan(columns...)
		e.CreatedAt, e.Due = createdAt.Time.UTC(), due.Time.UTC()
		return e, err
	}
}

// Events implements [store.Outbox].
func (s *Store) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	sql, args := allEvents, []any{string(q.State), q.AfterWakeID, q.AfterSequence, q.AfterTarget, max(q.Limit, 0)}
	switch {
	case q.WakeID != "":
		sql, args = eventsOfWake, append(args, q.WakeID, q.FromSequence)
	case q.State == store.Pending || q.State == store.Failed:
		sql = undeliveredEvents
	}
	return query(ctx, s.db, eventScanner(), sql, args...)
}

// ClaimEvents implements [store.Outbox]. It passes over an event that another call
// is changing. Its time grows with the number of due events that it skips.
func (s *Store) ClaimEvents(ctx context.Context, c store.Claim, skip store.Skip) ([]store.Event, error) {
	events, err := query(ctx, s.db, eventScanner(), claimEvents,
		c.Now, stamp(c.Until), max(c.Limit, 0), skip.Targets, rows.RouteKeys(skip.Routes))
	slices.SortStableFunc(events, func(a, b store.Event) int { return a.Due.Compare(b.Due) })
	return events, err
}

// CountEvents implements [store.Outbox]. Its time grows with the answer.
func (s *Store) CountEvents(ctx context.Context) (store.Backlog, error) {
	backlogs, err := query(ctx, s.db, scanBacklog, countEvents)
	if err != nil {
		return store.Backlog{}, err
	}
	return backlogs[0], nil
}

func scanBacklog(row pgx.CollectableRow) (store.Backlog, error) {
	var b store.Backlog
	var oldest pgtype.Timestamptz
	err := row.Scan(&b.Pending, &b.Failed, &oldest)
	b.Oldest = oldest.Time.UTC()
	return b, err
}

// AddEvent implements [store.Outbox].
func (s *Store) AddEvent(ctx context.Context, e store.Event) (added bool, err error) {
	err = s.db.Run(ctx, func(b *pgx.Batch) {
		b.Queue(lockWakes, []string{e.WakeID})
		b.Queue(insertEvent, e.WakeID, e.Sequence, e.Target, e.ID, string(e.State),
			stamp(e.CreatedAt), stamp(e.Due), blob(e.History), blob(e.Body)).Exec(changedOne(&added))
		b.Queue(reviewBlocked, []string{e.WakeID})
	})
	return added && err == nil, err
}

// CommitEvents implements [store.Outbox].
func (s *Store) CommitEvents(ctx context.Context, events []store.Event) ([]bool, error) {
	if len(events) == 0 {
		return nil, ctx.Err()
	}
	applied := make([]bool, len(events))
	wakeIDs := column(events, func(e *store.Event) string { return e.WakeID })
	err := s.db.Run(ctx, func(b *pgx.Batch) {
		b.Queue(lockWakes, wakeIDs)
		b.Queue(saveEvents, wakeIDs,
			column(events, func(e *store.Event) int64 { return int64(e.Sequence) }),
			column(events, func(e *store.Event) string { return e.Target }),
			column(events, func(e *store.Event) int64 { return e.Version }),
			column(events, func(e *store.Event) string { return string(e.State) }),
			column(events, func(e *store.Event) pgtype.Timestamptz { return stamp(e.Due) }),
			column(events, func(e *store.Event) []byte { return blob(e.History) }),
		).Query(markApplied(applied))
		b.Queue(reviewBlocked, wakeIDs)
	})
	if err != nil {
		return nil, err
	}
	return applied, nil
}

// PruneEvents implements [store.Outbox].
func (s *Store) PruneEvents(ctx context.Context, state store.EventState, before time.Time, limit int) (int, error) {
	return s.exec(ctx, pruneEvents, string(state), before, max(limit, 0))
}
