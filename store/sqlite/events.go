package sqlite

import (
	"context"
	"database/sql"
	"math"
	"time"

	"github.com/weatherwake/weatherwake/internal/sqlite"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

const (
	selectEvents = `SELECT id, wake_id, sequence, state, created_at, due, version,
		(SELECT body FROM weatherwake_store_event_bodies WHERE event = n), history, target, owner FROM weatherwake_store_events `

	eventsOfWake = selectEvents + `INDEXED BY weatherwake_store_events_wake
		WHERE wake_id = ? AND sequence >= ? AND (+wake_id, sequence, target) > (?, ?, ?) AND ? IN ('', state)
		ORDER BY sequence, target` + upTo
	allEvents = selectEvents + `INDEXED BY weatherwake_store_events_wake
		WHERE (wake_id, sequence, target) > (?, ?, ?) AND ? IN ('', state) ORDER BY wake_id, sequence, target` + upTo
	undeliveredEvents = selectEvents + `INDEXED BY weatherwake_store_events_undelivered
		WHERE (wake_id, sequence, target) > (?, ?, ?) AND state = +? AND state <> 'delivered' ORDER BY wake_id, sequence, target` + upTo
	countEvents = `SELECT count(*) FILTER (WHERE state = 'pending'), count(*) FILTER (WHERE state = 'failed'),
			min(created_at) FILTER (WHERE state = 'pending')
		FROM weatherwake_store_events INDEXED BY weatherwake_store_events_undelivered WHERE state <> 'delivered'`

	eventIsDue = `INDEXED BY weatherwake_store_events_due WHERE state = 'pending' AND NOT blocked AND due BETWEEN ? AND ?
		AND target NOT IN (SELECT value FROM json_each(nullif(?, '')))
		AND ` + rows.RouteKey + ` NOT IN (SELECT value FROM json_each(nullif(?, ''))) ORDER BY due, n`
	probeEvents = `SELECT due FROM weatherwake_store_events ` + eventIsDue + ` LIMIT 1`
	dueEvents   = selectEvents + eventIsDue + upTo
	leaseEvents = `UPDATE OR FAIL weatherwake_store_events SET due = ?, version = version + 1
		WHERE n IN (SELECT n FROM weatherwake_store_events ` + eventIsDue + upTo + `)`

	insertEvent = `INSERT OR FAIL INTO weatherwake_store_events (wake_id, sequence, id, state, created_at, due, history, target, owner)
		VALUES (?1, ?, ?, ?, ?, ?, ?, ?, (SELECT owner FROM weatherwake_store_wakes WHERE id = ?1))`
	insertBody = `INSERT OR FAIL INTO weatherwake_store_event_bodies (event, body) VALUES (last_insert_rowid(), ?)`
	lacksEvent = `SELECT TRUE FROM weatherwake_store_wakes
		WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM weatherwake_store_events WHERE wake_id = ?1 AND sequence = ?2 AND target = ?3)`

	saveEvent = `UPDATE OR FAIL weatherwake_store_events SET state = ?, due = ?, history = ?, version = version + 1
		WHERE wake_id = ? AND sequence = ? AND target = ? AND version = ?`

	// reviewBlocked sets the flag of each event of the wake ?1, wherever it is wrong.
	reviewBlocked = `UPDATE OR FAIL weatherwake_store_events AS e INDEXED BY weatherwake_store_events_undelivered SET blocked = NOT blocked
		WHERE ` + pendingOfWake + ` AND blocked <> EXISTS (
			SELECT 1 FROM weatherwake_store_events INDEXED BY weatherwake_store_events_undelivered
			WHERE ` + pendingOfWake + ` AND sequence < e.sequence AND target = e.target)`
	pendingOfWake = `state <> 'delivered' AND state = 'pending' AND wake_id = ?1`

	pruneEvents = `DELETE FROM weatherwake_store_events WHERE n IN (
		SELECT n FROM weatherwake_store_events INDEXED BY weatherwake_store_events_ended
		WHERE state <> 'pending' AND state = +? AND created_at < ?` + upTo + `)`
)

// eventsInto returns a callback that appends the rows of selectEvents to events.
func eventsInto(events *[]store.Event) func(*sql.Rows) error {
	var e store.Event
	var createdAt, due sql.NullInt64
	columns := []any{
		&e.ID, &e.WakeID, &e.Sequence, (*string)(&e.State), &createdAt, &due,
		&e.Version, &e.Body, &e.History, &e.Target, &e.Owner,
	}
	return func(row *sql.Rows) error {
		if err := row.Scan(columns...); err != nil {
			return err
		}
		e.CreatedAt, e.Due = timeOf(createdAt), timeOf(due)
		*events = append(*events, e)
		return nil
	}
}

func addEvent(tx *sqlite.Tx, e *store.Event) error {
	_, err := tx.Exec(insertEvent, e.WakeID, e.Sequence, e.ID, string(e.State),
		micros(e.CreatedAt), micros(e.Due), blob(e.History), e.Target)
	if err == nil {
		_, err = tx.Exec(insertBody, blob(e.Body))
	}
	return err
}

func reviewOrder(tx *sqlite.Tx, wakeID string) error {
	_, err := tx.Exec(reviewBlocked, wakeID)
	return err
}

// AddEvent implements [store.Outbox].
func (s *Store) AddEvent(ctx context.Context, e store.Event) (bool, error) {
	return write(ctx, s.db, func(tx *sqlite.Tx) (lacks bool, err error) {
		if err := tx.Read(sqlite.Into(&lacks), lacksEvent, e.WakeID, e.Sequence, e.Target); err != nil || !lacks {
			return false, err
		}
		if err := addEvent(tx, &e); err != nil {
			return false, err
		}
		return true, reviewOrder(tx, e.WakeID)
	})
}

// Events implements [store.Outbox].
func (s *Store) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	query, args := allEvents, []any{q.AfterWakeID, q.AfterSequence, q.AfterTarget, string(q.State), q.Limit}
	switch {
	case q.WakeID != "":
		query, args = eventsOfWake, append([]any{q.WakeID, q.FromSequence}, args...)
	case q.State == store.Pending || q.State == store.Failed:
		query = undeliveredEvents
	}
	var events []store.Event
	if err := s.db.Read(ctx, eventsInto(&events), query, args...); err != nil {
		return nil, err
	}
	return events, nil
}

// ClaimEvents implements [store.Outbox]. With nothing due, it only reads. Its time
// grows with the number of due events that it skips.
func (s *Store) ClaimEvents(ctx context.Context, c store.Claim, skip store.Skip) ([]store.Event, error) {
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

// CommitEvents implements [store.Outbox].
func (s *Store) CommitEvents(ctx context.Context, events []store.Event) ([]bool, error) {
	return commit(ctx, s.db, events, applyEvent)
}

func applyEvent(tx *sqlite.Tx, e *store.Event) (bool, error) {
	saved, err := tx.Exec(saveEvent, string(e.State), micros(e.Due), blob(e.History), e.WakeID, e.Sequence, e.Target, e.Version)
	if err != nil || saved == 0 {
		return false, err
	}
	return true, reviewOrder(tx, e.WakeID)
}

// PruneEvents implements [store.Outbox].
func (s *Store) PruneEvents(ctx context.Context, state store.EventState, before time.Time, limit int) (int, error) {
	pruned, err := write(ctx, s.db, func(tx *sqlite.Tx) (int64, error) {
		return tx.Exec(pruneEvents, string(state), before.UnixMicro(), limit)
	})
	return int(pruned), err
}

// CountEvents implements [store.Outbox]. Its time grows with the answer.
func (s *Store) CountEvents(ctx context.Context) (store.Backlog, error) {
	var b store.Backlog
	var oldest sql.NullInt64
	err := s.db.Read(ctx, sqlite.Into(&b.Pending, &b.Failed, &oldest), countEvents)
	b.Oldest = timeOf(oldest)
	return b, err
}
