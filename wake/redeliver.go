package wake

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

const eventPage = 500

// Redeliver queues events to be sent again, with their original ids and bytes
// and a fresh 72 hours of retries, and returns how many. For a webhook id it
// queues that event, even if it was delivered. For a wake's id it queues those
// of the wake's events that are not delivered.
func (e *Engine) Redeliver(ctx context.Context, id string) (int, error) {
	id = tidyID(id)
	wakeID, wanted := id, func(event store.Event) bool { return event.State != store.Delivered }
	if m := eventForm.FindStringSubmatch(id); m != nil {
		wakeID, wanted = "wk_"+m[1], func(event store.Event) bool { return event.ID == id }
	}
	if _, err := e.record(ctx, wakeID); err != nil {
		return 0, err
	}
	return e.requeue(ctx, store.EventQuery{WakeID: wakeID}, wanted)
}

// RedeliverFailed is like Redeliver, for every event that has failed.
func (e *Engine) RedeliverFailed(ctx context.Context) (int, error) {
	return e.requeue(ctx, store.EventQuery{State: store.Failed}, func(store.Event) bool { return true })
}

func (e *Engine) requeue(ctx context.Context, q store.EventQuery, wanted func(store.Event) bool) (queued int, err error) {
	err = e.eachEventPage(ctx, q, func(page []store.Event) error {
		var events []store.Event
		for _, event := range page {
			if wanted(event) {
				h := readHistory(event.History)
				h.Since, h.Failures = time.Time{}, 0
				event.History, _ = json.Marshal(h) // only plain values
				event.State, event.Due = store.Pending, e.now()
				events = append(events, event)
			}
		}
		applied, err := e.store.CommitEvents(ctx, events)
		for _, ok := range applied {
			if ok {
				queued++
			}
		}
		return err
	})
	return queued, err
}

func (e *Engine) eachEventPage(ctx context.Context, q store.EventQuery, do func([]store.Event) error) error {
	for q.Limit = eventPage; ; {
		page, err := e.store.Events(ctx, q)
		if err == nil && len(page) > 0 {
			err = do(page)
		}
		if err != nil {
			return fmt.Errorf("go through the events: %w", err)
		}
		if len(page) < q.Limit {
			return nil
		}
		q.AfterWakeID, q.AfterSequence = page[len(page)-1].WakeID, page[len(page)-1].Sequence
	}
}
