package explain

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/heartbeat"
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
		latest = latest[max(0, len(latest)-shownEvents):]
		return nil
	})
	if err != nil || !detailed {
		return d, err
	}
	if d.Latest = latest; d.State == store.Pending {
		if _, alive := e.Heartbeat.Last(ctx, heartbeat.Deliverer, now); !alive {
			d.Waiting = "No running worker has both a webhook URL and a secret, and nothing is ever sent unsigned."
		}
	}
	return d, nil
}
