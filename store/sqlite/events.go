package sqlite

import (
	"context"
	"database/sql"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
)

const (
	selectEvents = `SELECT id, wake_id, sequence, state, created_at, due, version,
		(SELECT body FROM weatherwake_event_bodies WHERE event = n), history FROM weatherwake_events `

	eventsOfWake = selectEvents + `INDEXED BY weatherwake_events_wake
		WHERE wake_id = ? AND (wake_id, sequence) > (?, ?) AND ? IN ('', state) ORDER BY sequence` + upTo
	allEvents = selectEvents + `INDEXED BY weatherwake_events_wake
		WHERE (wake_id, sequence) > (?, ?) AND ? IN ('', state) ORDER BY wake_id, sequence` + upTo
	undeliveredEvents = selectEvents + `INDEXED BY weatherwake_events_undelivered
		WHERE (wake_id, sequence) > (?, ?) AND state = +? AND state <> 'delivered' ORDER BY wake_id, sequence` + upTo
	countEvents = `SELECT count(*) FILTER (WHERE state = 'pending'), count(*) FILTER (WHERE state = 'failed'),
			min(created_at) FILTER (WHERE state = 'pending')
		FROM weatherwake_events INDEXED BY weatherwake_events_undelivered WHERE state <> 'delivered'`

	eventIsDue  = `INDEXED BY weatherwake_events_due WHERE state = 'pending' AND NOT blocked AND due <= ? ORDER BY due, n`
	probeEvents = `SELECT 1 FROM weatherwake_events ` + eventIsDue + ` LIMIT 1`
	dueEvents   = selectEvents + eventIsDue + upTo
	leaseEvents = `UPDATE OR FAIL weatherwake_events SET due = ?, version = version + 1
		WHERE n IN (SELECT n FROM weatherwake_events ` + eventIsDue + upTo + `)`

	insertEvent = `INSERT OR FAIL INTO weatherwake_events (wake_id, sequence, id, state, created_at, due, history)
		VALUES (?, ?, ?, ?, ?, ?, ?)`
	insertBody = `INSERT OR FAIL INTO weatherwake_event_bodies (event, body) VALUES (last_insert_rowid(), ?)`

	saveEvent = `UPDATE OR FAIL weatherwake_events SET state = ?, due = ?, history = ?, version = version + 1
		WHERE wake_id = ?4 AND sequence = ?5 AND version = ?6`

	// Most wakes have one event, whose state alone decides the flags.
	saveOnlyEvent = saveEvent + ` AND NOT EXISTS (SELECT 1 FROM weatherwake_events WHERE wake_id = ?4 AND sequence > 1)`
	setHeld       = `UPDATE OR FAIL weatherwake_wakes SET held = NOT held WHERE id = ? AND held <> ?`

	// These set the two flags for the wake ?1, wherever they are wrong.
	reviewBlocked = `UPDATE OR FAIL weatherwake_events INDEXED BY weatherwake_events_undelivered SET blocked = NOT blocked
		WHERE ` + pendingOfWake + ` AND blocked <> (sequence > (
			SELECT min(sequence) FROM weatherwake_events INDEXED BY weatherwake_events_undelivered WHERE ` + pendingOfWake + `))`
	reviewHeld = `UPDATE OR FAIL weatherwake_wakes SET held = NOT held WHERE id = ?1 AND held <> EXISTS (
		SELECT 1 FROM weatherwake_events INDEXED BY weatherwake_events_wake WHERE wake_id = ?1 AND state <> 'delivered')`
	pendingOfWake = `state <> 'delivered' AND state = 'pending' AND wake_id = ?1`
)

// eventsInto returns a callback that appends the rows of selectEvents to events.
func eventsInto(events *[]store.Event) func(*sql.Rows) error {
	var e store.Event
	var createdAt, due sql.NullInt64
	columns := []any{&e.ID, &e.WakeID, &e.Sequence, (*string)(&e.State), &createdAt, &due, &e.Version, &e.Body, &e.History}
	return func(rows *sql.Rows) error {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		e.CreatedAt, e.Due = timeOf(createdAt), timeOf(due)
		*events = append(*events, e)
		return nil
	}
}

func addEvent(tx *sqlite.Tx, wakeID string, e *store.Event) error {
	_, err := tx.Exec(insertEvent, wakeID, e.Sequence, e.ID, string(e.State), micros(e.CreatedAt), micros(e.Due), blob(e.History))
	if err == nil {
		_, err = tx.Exec(insertBody, blob(e.Body))
	}
	if err == nil && e.Sequence > 1 {
		_, err = tx.Exec(reviewBlocked, wakeID)
	}
	return err
}

// Events implements [store.Store].
func (s *Store) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	query, args := allEvents, []any{q.AfterWakeID, q.AfterSequence, string(q.State), q.Limit}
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
	var events []store.Event
	err := s.claim(ctx, c, probeEvents, func(tx *sqlite.Tx) error {
		if err := tx.Read(eventsInto(&events), dueEvents, c.Now.UnixMicro(), c.Limit); err != nil {
			return err
		}
		_, err := tx.Exec(leaseEvents, micros(c.Until), c.Now.UnixMicro(), c.Limit)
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
	args := []any{string(e.State), micros(e.Due), blob(e.History), e.WakeID, e.Sequence, e.Version}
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
