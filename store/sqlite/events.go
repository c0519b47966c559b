package sqlite

import (
	"context"
	"database/sql"
	"math"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

const (
	selectEvents = `SELECT id, wake_id, sequence, state, created_at, due, version,
		(SELECT body FROM weatherwake_event_bodies WHERE event = n), history, target, owner FROM weatherwake_events `

	eventsOfWake = selectEvents + `INDEXED BY weatherwake_events_wake
		WHERE wake_id = ? AND (wake_id, sequence, target) > (?, ?, ?) AND ? IN ('', state) ORDER BY sequence, target` + upTo
	allEvents = selectEvents + `INDEXED BY weatherwake_events_wake
		WHERE (wake_id, sequence, target) > (?, ?, ?) AND ? IN ('', state) ORDER BY wake_id, sequence, target` + upTo
	undeliveredEvents = selectEvents + `INDEXED BY weatherwake_events_undelivered
		WHERE (wake_id, sequence, target) > (?, ?, ?) AND state = +? AND state <> 'delivered' ORDER BY wake_id, sequence, target` + upTo
	countEvents = `SELECT count(*) FILTER (WHERE state = 'pending'), count(*) FILTER (WHERE state = 'failed'),
			min(created_at) FILTER (WHERE state = 'pending')
		FROM weatherwake_events INDEXED BY weatherwake_events_undelivered WHERE state <> 'delivered'`

	eventIsDue = `INDEXED BY weatherwake_events_due WHERE state = 'pending' AND NOT blocked AND due BETWEEN ? AND ?
		AND target NOT IN (SELECT value FROM json_each(nullif(?, '')))
		AND ` + rows.RouteKey + ` NOT IN (SELECT value FROM json_each(nullif(?, ''))) ORDER BY due, n`
	probeEvents = `SELECT due FROM weatherwake_events ` + eventIsDue + ` LIMIT 1`
	dueEvents   = selectEvents + eventIsDue + upTo
	leaseEvents = `UPDATE OR FAIL weatherwake_events SET due = ?, version = version + 1
		WHERE n IN (SELECT n FROM weatherwake_events ` + eventIsDue + upTo + `)`

	insertEvent = `INSERT OR FAIL INTO weatherwake_events (wake_id, sequence, id, state, created_at, due, history, target, owner)
		VALUES (?1, ?, ?, ?, ?, ?, ?, ?, (SELECT owner FROM weatherwake_wakes WHERE id = ?1))`
	insertBody = `INSERT OR FAIL INTO weatherwake_event_bodies (event, body) VALUES (last_insert_rowid(), ?)`

	saveEvent = `UPDATE OR FAIL weatherwake_events SET state = ?, due = ?, history = ?, version = version + 1
		WHERE wake_id = ?4 AND sequence = ?5 AND version = ?6 AND target = ?7`

	// Most wakes have one event for one target, whose state alone decides the flags.
	saveOnlyEvent = saveEvent + ` AND NOT EXISTS (SELECT 1 FROM weatherwake_events WHERE wake_id = ?4 AND (sequence, target) <> (?5, ?7))`
	setHeld       = `UPDATE OR FAIL weatherwake_wakes SET held = NOT held WHERE id = ? AND held <> ?`

	// These set the two flags for the wake ?1, wherever they are wrong.
	reviewBlocked = `UPDATE OR FAIL weatherwake_events AS e INDEXED BY weatherwake_events_undelivered SET blocked = NOT blocked
		WHERE ` + pendingOfWake + ` AND blocked <> EXISTS (
			SELECT 1 FROM weatherwake_events INDEXED BY weatherwake_events_undelivered
			WHERE ` + pendingOfWake + ` AND sequence < e.sequence AND target = e.target)`
	reviewHeld = `UPDATE OR FAIL weatherwake_wakes SET held = NOT held WHERE id = ?1 AND held <> EXISTS (
		SELECT 1 FROM weatherwake_events INDEXED BY weatherwake_events_wake WHERE wake_id = ?1 AND state <> 'delivered')`
	pendingOfWake = `state <> 'delivered' AND state = 'pending' AND wake_id = ?1`
)

// eventsInto returns a callback that appends the rows of selectEvents to events.
func eventsInto(events *[]store.Event) func(*sql.Rows) error {
	var e store.Event
	var createdAt, due sql.NullInt64
	columns := []any{&e.ID, &e.WakeID, &e.Sequence, (*string)(&e.State), &createdAt, &due, &e.Version, &e.Body, &e.History, &e.Target, &e.Owner}
	return func(row *sql.Rows) error {
		if err := row.Scan(columns...); err != nil {
			return err
		}
		e.CreatedAt, e.Due = timeOf(createdAt), timeOf(due)
		*events = append(*events, e)
		return nil
	}
}

func addEvents(tx *sqlite.Tx, c *store.Change) (err error) {
	e := c.Event
	for _, target := range rows.Targets(c) {
		_, err = tx.Exec(insertEvent, c.Wake.ID, e.Sequence, e.ID, string(e.State), micros(e.CreatedAt), micros(e.Due), blob(e.History), target)
		if err != nil {
			return err
		}
		if _, err = tx.Exec(insertBody, blob(e.Body)); err != nil {
			return err
		}
	}
	if e.Sequence > 1 {
		_, err = tx.Exec(reviewBlocked, c.Wake.ID)
	}
	return err
}

// Events implements [store.Store].
func (s *Store) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	query, args := allEvents, []any{q.AfterWakeID, q.AfterSequence, q.AfterTarget, string(q.State), q.Limit}
	switch {
	case q.WakeID != "":
		query, args = eventsOfWake, append([]any{q.WakeID}, args...)
	case q.State == store.Pending || q.State == store.Failed:
		query = undeliveredEvents
	}
	var events []store.Event
	if err := s.db.Read(ctx, eventsInto(&events), query, args...); err != nil {
		return nil, err
	}
	return events, nil
}

// ClaimEvents implements [store.Store]. With nothing due, it only reads.
func (s *Store) ClaimEvents(ctx context.Context, c store.Claim) ([]store.Event, error) {
	return s.ClaimEventsExcept(ctx, c, store.Skip{})
}

// ClaimEventsExcept implements [store.Router]. Its time grows with the number
// of due events that it passes over.
func (s *Store) ClaimEventsExcept(ctx context.Context, c store.Claim, skip store.Skip) ([]store.Event, error) {
	now, targets, routes := c.Now.UnixMicro(), rows.JSON(skip.Targets), rows.JSON(rows.RouteKeys(skip.Routes))
	// The probe walks past a skipped backlog without the write lock.
	var first sql.NullInt64
	if err := s.db.Read(ctx, sqlite.Into(&first), probeEvents, int64(math.MinInt64), now, targets, routes); err != nil || !first.Valid {
		return nil, err
	}
	var events []store.Event
	err := s.db.Write(ctx, func(tx *sqlite.Tx) error {
		if err := tx.Read(eventsInto(&events), dueEvents, first.Int64, now, targets, routes, c.Limit); err != nil {
			return err
		}
		_, err := tx.Exec(leaseEvents, micros(c.Until), first.Int64, now, targets, routes, c.Limit)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range events {
		events[i].Version++
	}
	return events, nil
}

// CommitEvents implements [store.Store].
func (s *Store) CommitEvents(ctx context.Context, events []store.Event) ([]bool, error) {
	return commit(ctx, s.db, events, applyEvent)
}

func applyEvent(tx *sqlite.Tx, e *store.Event) (bool, error) {
	args := []any{string(e.State), micros(e.Due), blob(e.History), e.WakeID, e.Sequence, e.Version, e.Target}
	if e.Sequence == 1 {
		n, err := tx.Exec(saveOnlyEvent, args...)
		if err != nil {
			return false, err
		}
		if n == 1 {
			_, err = tx.Exec(setHeld, e.WakeID, e.State != store.Delivered)
			return true, err
		}
	}
	n, err := tx.Exec(saveEvent, args...)
	if err != nil || n == 0 {
		return false, err
	}
	if _, err := tx.Exec(reviewBlocked, e.WakeID); err != nil {
		return false, err
	}
	_, err = tx.Exec(reviewHeld, e.WakeID)
	return true, err
}

// CountEvents implements [store.Counter]. Its time grows with the answer.
func (s *Store) CountEvents(ctx context.Context) (store.Backlog, error) {
	var b store.Backlog
	var oldest sql.NullInt64
	err := s.db.Read(ctx, sqlite.Into(&b.Pending, &b.Failed, &oldest), countEvents)
	b.Oldest = timeOf(oldest)
	return b, err
}
