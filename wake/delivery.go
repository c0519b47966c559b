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

	DeliveryDiscarded DeliveryStatus = "discarded" // one was discarded, and the rest were delivered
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

	Target  string               `json:"target,omitempty"`  // its name
	Summary string               `json:"summary,omitempty"` // the event in words
	Window  *Window              `json:"window,omitempty"`  // the one that the event is about
	Steps   []webhook.StepWindow `json:"steps,omitempty"`   // of a job, as the event had them
}

const shownEvents = 20

// with returns the status once it takes in one more event.
func (s DeliveryStatus) with(event store.Event) DeliveryStatus {
	byConcern := []DeliveryStatus{DeliveryNone, DeliveryDone, DeliveryDiscarded, DeliveryPending, DeliveryFailed}
	other := DeliveryStatus(event.State)
	forwarded := other == DeliveryDiscarded && record.DecodeHistory(event.History).Forwarded // its new copy counts
	if forwarded || slices.Index(byConcern, other) < slices.Index(byConcern, s) {
		return s
	}
	return other
}

// delivery tells how far a wake's events have come. Only a detailed answer lists them.
func (e *Engine) delivery(ctx context.Context, r *record.Wake, detailed bool) (Delivery, error) {
	d := Delivery{Status: DeliveryNone}
	if r.State.Sequence == 0 && r.Plan.Set != nil { // an unreadable record does not tell its sequence
		return d, nil
	}
	var latest []store.Event
	err := record.EachEventPage(ctx, e.db, store.EventQuery{WakeID: r.Row.ID}, func(page []store.Event) error {
		for _, event := range page {
			d.Status = d.Status.with(event)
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
		shown.Window, shown.Steps = &Window{Start: w.Start, End: w.End, ClearUntil: w.ClearUntil}, decoded.Steps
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
