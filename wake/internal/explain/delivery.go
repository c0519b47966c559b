package explain

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

const shownEvents = 20

// Delivery tells how far a wake's events have come.
type Delivery struct {
	// State is failed if any event has failed, or else pending if any is pending.
	// It is empty if the wake has made no event.
	State   store.EventState
	Waiting string        // why a pending event is not being sent
	Latest  []store.Event // oldest first; only in a detailed view
}

func (e *Explainer) delivery(ctx context.Context, wakeID string, detailed bool, now time.Time) (d Delivery, err error) {
	var latest []store.Event
	err = record.EachEventPage(ctx, e.Store, store.EventQuery{WakeID: wakeID}, func(page []store.Event) error {
		for _, event := range page {
			if d.State == "" || d.State == store.Delivered || event.State == store.Failed {
				d.State = event.State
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
	d.Latest, d.Waiting = latest, e.whyWaiting(ctx, latest, now)
	return d, nil
}

// whyWaiting tells why pending events are not being sent, or returns "".
func (e *Explainer) whyWaiting(ctx context.Context, events []store.Event, now time.Time) string {
	if !slices.ContainsFunc(events, func(event store.Event) bool { return event.State == store.Pending }) {
		return ""
	}
	if _, alive := e.Heartbeat.Last(ctx, lease.Deliverer, now); !alive {
		return "No running worker has both a webhook URL and a secret, or any other target, and nothing is ever sent unsigned."
	}
	if names := deliver.Unserved(ctx, e.Store, events, now); len(names) > 0 {
		return "No running worker has the target " + strings.Join(names, " or ") + "."
	}
	return ""
}
