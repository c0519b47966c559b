package manage

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// Redeliver queues the event with the id, or the undelivered events of the wake
// with the id, and returns how many it queued.
func (m *Manager) Redeliver(ctx context.Context, id string) (int, error) {
	id = record.TidyID(id)
	wakeID, wanted := id, func(event store.Event) bool { return event.State != store.Delivered }
	if parent, ok := record.WakeOfEvent(id); ok {
		wakeID, wanted = parent, func(event store.Event) bool { return event.ID == id }
	}
	if _, err := m.row(ctx, wakeID); err != nil {
		return 0, err
	}
	return m.requeue(ctx, store.EventQuery{WakeID: wakeID}, wanted)
}

// RedeliverFailed queues every event that has failed.
func (m *Manager) RedeliverFailed(ctx context.Context) (int, error) {
	if m.scope.Err != nil {
		return 0, m.scope.Err
	}
	var failure error
	queued, err := m.requeue(ctx, store.EventQuery{State: store.Failed}, func(event store.Event) bool {
		if m.scope.All() || event.Owner != "" {
			return m.scope.All() || event.Owner == m.scope.Owner
		}
		_, err := m.row(ctx, event.WakeID) // not every store keeps an event's owner
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			failure = err
		}
		return err == nil
	})
	return queued, cmp.Or(err, failure)
}

func (m *Manager) requeue(ctx context.Context, q store.EventQuery, wanted func(store.Event) bool) (queued int, err error) {
	err = record.EachEventPage(ctx, m.Store, q, func(page []store.Event) error {
		var events []store.Event
		for _, event := range page {
			if wanted(event) {
				h := record.DecodeHistory(event.History)
				h.Since, h.Failures = time.Time{}, 0
				event.State, event.Due, event.History = store.Pending, record.Now(m.Clock), h.Encode()
				events = append(events, event)
			}
		}
		applied, err := m.Store.CommitEvents(ctx, events)
		for _, ok := range applied {
			if ok {
				queued++
			}
		}
		return err
	})
	return queued, err
}
