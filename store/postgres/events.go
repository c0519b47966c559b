package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

const (
	selectEvents = `SELECT id, wake_id, sequence, state, created_at, due, version, body, history, target, owner
		FROM {schema}.wake_events `

	eventsOfWake = selectEvents + `WHERE wake_id = $6 AND ((wake_id, sequence, target) > ($2, $3, $4)) IS TRUE AND $1 IN ('', state)
		ORDER BY sequence, target LIMIT $5`
	allEvents = selectEvents + `WHERE $1 IN ('', state) AND (wake_id, sequence, target) > ($2, $3, $4)
		ORDER BY wake_id, sequence, target LIMIT $5`
	undeliveredEvents = selectEvents + `WHERE state <> 'delivered' AND state <= $1 AND (state, wake_id, sequence, target) > ($1, $2, $3, $4)
		ORDER BY state, wake_id, sequence, target LIMIT $5`

	countEvents = `SELECT count(*) FILTER (WHERE state = 'pending'), count(*) FILTER (WHERE state = 'failed'),
			min(created_at) FILTER (WHERE state = 'pending')
		FROM {schema}.wake_events WHERE state <> 'delivered'`

	claimEvents = `UPDATE {schema}.wake_events e SET due = $2, version = e.version + 1
		FROM (SELECT ctid, due FROM {schema}.wake_events WHERE state = 'pending' AND NOT blocked AND due <= $1
				AND (target = ANY ($4)) IS NOT TRUE AND ` + rows.RouteKey + ` NOT IN (SELECT unnest($5::text[]))
			ORDER BY due LIMIT $3 FOR UPDATE SKIP LOCKED) was
		WHERE e.ctid = was.ctid
		RETURNING e.id, e.wake_id, e.sequence, e.state, e.created_at, was.due, e.version, e.body, e.history, e.target, e.owner`
)

// eventScanner returns a function that reads rows of selectEvents.
func eventScanner() pgx.RowToFunc[store.Event] {
	var e store.Event
	var createdAt, due pgtype.Timestamptz
	columns := []any{&e.ID, &e.WakeID, &e.Sequence, (*string)(&e.State), &createdAt, &due, &e.Version, &e.Body, &e.History, &e.Target, &e.Owner}
	return func(row pgx.CollectableRow) (store.Event, error) {
		err := row.Scan(columns...)
		e.CreatedAt, e.Due = createdAt.Time.UTC(), due.Time.UTC()
		return e, err
	}
}

// Events implements [store.Store].
func (s *Store) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	sql, args := allEvents, []any{string(q.State), q.AfterWakeID, q.AfterSequence, q.AfterTarget, max(q.Limit, 0)}
	switch {
	case q.WakeID != "":
		sql, args = eventsOfWake, append(args, q.WakeID)
	case q.State == store.Pending || q.State == store.Failed:
		sql = undeliveredEvents
	}
	return query(ctx, s.db, eventScanner(), sql, args...)
}

// ClaimEvents implements [store.Store]. It passes over an event that another
// call is changing. With nothing due, it writes nothing.
func (s *Store) ClaimEvents(ctx context.Context, c store.Claim) ([]store.Event, error) {
	return s.ClaimEventsExcept(ctx, c, store.Skip{})
}

// ClaimEventsExcept implements [store.Router]. Its time grows with the number
// of due events that it passes over.
func (s *Store) ClaimEventsExcept(ctx context.Context, c store.Claim, skip store.Skip) ([]store.Event, error) {
	events, err := query(ctx, s.db, eventScanner(), claimEvents, c.Now, stamp(c.Until), max(c.Limit, 0), skip.Targets, rows.RouteKeys(skip.Routes))
	slices.SortStableFunc(events, func(a, b store.Event) int { return a.Due.Compare(b.Due) })
	return events, err
}

// CountEvents implements [store.Counter]. Its time grows with the answer.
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
