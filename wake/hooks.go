package wake

import (
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/check"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/internal/targets"
	"github.com/weatherwake/weatherwake/webhook"
)

// Hooks let a host count and time an engine's work. Each is called after its
// work is committed, may be called concurrently, and should return quickly.
// Any may be nil.
type Hooks struct {
	Checked   func(CheckReport)
	Attempted func(AttemptReport)
}

// CheckReport tells of one due wake that was dealt with.
type CheckReport struct {
	WakeID string
	Status Status            // afterwards
	Event  webhook.EventType // the event that it gave rise to; empty if none
	Lag    time.Duration     // from falling due to being claimed
	Looked bool              // false if it settled without a forecast, or the budget forbade one
	Calls  int               // upstream requests made
	Error  *CheckError       // why it got no forecast; nil if it got or needed none
}

// AttemptReport tells of one attempt to deliver an event.
type AttemptReport struct {
	WakeID    string
	WebhookID string
	Attempt   Attempt
	State     store.EventState // afterwards; pending if it will be tried again
	Target    string           // its name
}

func (h Hooks) onCheck(r check.Report) {
	if h.Checked != nil {
		h.Checked(CheckReport{
			WakeID: r.WakeID, Status: Status(r.Status), Event: webhook.EventType(r.Event),
			Lag: r.Lag, Looked: r.Looked, Calls: r.Calls, Error: (*CheckError)(r.Error),
		})
	}
}

func (h Hooks) onAttempt(event store.Event, attempt record.Attempt) {
	if h.Attempted != nil {
		h.Attempted(AttemptReport{WakeID: event.WakeID, WebhookID: event.ID, Attempt: Attempt(attempt), State: event.State, Target: targets.Name(event.Target)})
	}
}
