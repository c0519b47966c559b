package wake

import (
	"context"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/check"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

// DeliveryStatus sums up the states of a wake's events.
type DeliveryStatus string

// The ways in which a wake's delivery can stand.
const (
	DeliveryNone    DeliveryStatus = "none"      // it has made no event
	DeliveryPending DeliveryStatus = "pending"   // one is pending, and none has failed
	DeliveryDone    DeliveryStatus = "delivered" // all were delivered
	DeliveryFailed  DeliveryStatus = "failed"    // one has failed
)

// Delivery tells how far a wake's events have come.
type Delivery struct {
	Status  DeliveryStatus  `json:"status"`
	Waiting string          `json:"waiting,omitempty"` // why a pending event is not being sent
	Events  []EventDelivery `json:"events,omitempty"`  // the last 20, once for each target; List leaves them out
}

// EventDelivery tells how far one event has come on its way to one target.
type EventDelivery struct {
	WebhookID   string            `json:"webhook_id"`
	Type        webhook.EventType `json:"type"`
	Sequence    int               `json:"sequence"`
	Status      store.EventState  `json:"status"`
	NextAttempt time.Time         `json:"next_attempt_at,omitzero"`
	Attempts    []Attempt         `json:"attempts,omitempty"` // the last 30

	Target  string  `json:"target,omitempty"`  // its name
	Summary string  `json:"summary,omitempty"` // the event in words
	Window  *Window `json:"window,omitempty"`  // the one that the event is about
}

const shownEvents = 20

// delivery tells how far a wake's events have come. Only a detailed answer lists them.
func (e *Engine) delivery(ctx context.Context, r *record.Wake, detailed bool) (Delivery, error) {
	d := Delivery{Status: DeliveryNone}
	if r.State.Sequence == 0 && r.Plan.Set != nil { // an unreadable record does not tell its sequence
		return d, nil
	}
	var latest []store.Event
	err := record.EachEventPage(ctx, e.db, store.EventQuery{WakeID: r.Row.ID}, func(page []store.Event) error {
		for _, event := range page {
			if d.Status == DeliveryNone || d.Status == DeliveryDone || event.State == store.Failed {
				d.Status = DeliveryStatus(event.State)
			}
		}
		latest = append(latest, page...)
		last := latest[len(latest)-1].Sequence
		latest = slices.DeleteFunc(latest, func(event store.Event) bool { return event.Sequence <= last-shownEvents })
		return nil
	})
	if err != nil || !detailed {
		return d, err
	}
	d.Waiting = e.whyWaiting(ctx, latest, e.now())
	for _, event := range latest {
		d.Events = append(d.Events, eventDelivery(event))
	}
	return d, nil
}

func eventDelivery(event store.Event) EventDelivery {
	decoded, _ := webhook.Message{Body: event.Body}.Event() // a bad body only leaves the type blank
	shown := EventDelivery{
		WebhookID: event.ID, Type: decoded.Type, Sequence: event.Sequence, Status: event.State,
		NextAttempt: timeutil.RoundUp(event.Due, time.Second), Attempts: record.DecodeHistory(event.History).Attempts,
		Target: deliver.TargetName(event.Target), Summary: decoded.Summary,
	}
	if w := decoded.Window; w != nil {
		shown.Window = &Window{Start: w.Start, End: w.End, ClearUntil: w.ClearUntil}
	}
	return shown
}

// whyWaiting tells why pending events are not being sent, or returns "".
func (e *Engine) whyWaiting(ctx context.Context, events []store.Event, now time.Time) string {
	if !slices.ContainsFunc(events, func(event store.Event) bool { return event.State == store.Pending }) {
		return ""
	}
	if _, alive := e.monitor().Last(ctx, check.Delivering, now); !alive {
		return "No running worker has both a webhook URL and a secret, or any other target, and nothing is ever sent unsigned."
	}
	served, err := e.targets.Served(ctx, e.db, now)
	if err != nil {
		return ""
	}
	for _, event := range events {
		if event.State == store.Pending && !served(store.Route{Owner: event.Owner, Target: event.Target}) {
			return "No running worker has the target " + deliver.TargetName(event.Target) + "."
		}
	}
	return ""
}

// Redeliver queues events to be sent again, with their original ids and bytes
// and a fresh 72 hours of retries, and returns how many. For a webhook id it
// queues that event for all its targets, even if it was delivered. For a wake's
// id it queues the wake's events for the targets that do not have them yet.
func (e *Engine) Redeliver(ctx context.Context, id string) (int, error) {
	id = record.TidyID(id)
	wakeID, wanted := id, func(event store.Event) bool { return event.State != store.Delivered }
	if parent, ok := record.WakeOfEvent(id); ok {
		wakeID, wanted = parent, func(event store.Event) bool { return event.ID == id }
	}
	if _, err := e.row(ctx, wakeID); err != nil {
		return 0, err
	}
	return e.requeue(ctx, store.EventQuery{WakeID: wakeID}, wanted)
}

// RedeliverFailed is like Redeliver, for every event that has failed.
func (e *Engine) RedeliverFailed(ctx context.Context) (int, error) {
	if e.refusal != nil {
		return 0, e.refusal
	}
	return e.requeue(ctx, store.EventQuery{State: store.Failed}, func(event store.Event) bool { return e.sees(event.Owner) })
}

func (e *Engine) requeue(ctx context.Context, q store.EventQuery, wanted func(store.Event) bool) (queued int, err error) {
	err = record.EachEventPage(ctx, e.db, q, func(page []store.Event) error {
		var events []store.Event
		for _, event := range page {
			if wanted(event) {
				h := record.DecodeHistory(event.History)
				h.Since, h.Failures = time.Time{}, 0
				event.State, event.Due, event.History = store.Pending, e.now(), h.Encode()
				events = append(events, event)
			}
		}
		applied, err := e.db.CommitEvents(ctx, events)
		for _, ok := range applied {
			if ok {
				queued++
			}
		}
		return err
	})
	return queued, err
}
