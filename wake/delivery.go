package wake

import (
	"cmp"
	"context"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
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

// Attempt is one try at delivering an event.
type Attempt struct {
	At         time.Time `json:"at"`
	HTTPStatus int       `json:"http_status,omitempty"` // of a refusal
	Error      string    `json:"error,omitempty"`       // empty if the event was taken
}

func deliveryOf(d explain.Delivery) Delivery {
	out := Delivery{Status: cmp.Or(DeliveryStatus(d.State), DeliveryNone), Waiting: d.Waiting}
	for _, event := range d.Latest {
		decoded, _ := webhook.Message{Body: event.Body}.Event() // a bad body only leaves the type blank
		shown := EventDelivery{
			WebhookID: event.ID, Type: decoded.Type, Sequence: event.Sequence, Status: event.State,
			NextAttempt: timeutil.RoundUp(event.Due, time.Second), Target: deliver.TargetName(event.Target), Summary: decoded.Summary,
		}
		if w := decoded.Window; w != nil {
			shown.Window = &Window{Start: w.Start, End: w.End, ClearUntil: w.ClearUntil}
		}
		for _, attempt := range record.DecodeHistory(event.History).Attempts {
			shown.Attempts = append(shown.Attempts, Attempt(attempt))
		}
		out.Events = append(out.Events, shown)
	}
	return out
}

// Redeliver queues events to be sent again, with their original ids and bytes
// and a fresh 72 hours of retries, and returns how many. For a webhook id it
// queues that event for all its targets, even if it was delivered. For a wake's
// id it queues the wake's events for the targets that do not have them yet.
func (e *Engine) Redeliver(ctx context.Context, id string) (int, error) {
	return e.manager.Redeliver(ctx, id)
}

// RedeliverFailed is like Redeliver, for every event that has failed.
func (e *Engine) RedeliverFailed(ctx context.Context) (int, error) {
	return e.manager.RedeliverFailed(ctx)
}
