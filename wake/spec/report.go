package spec

import (
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/webhook"
)

// CheckReport tells of one due wake that was dealt with.
type CheckReport struct {
	WakeID string
	Status Status            // afterwards
	Event  webhook.EventType // the event that it gave rise to; empty if none
	Lag    time.Duration     // from falling due to being claimed
	Looked bool              // false if it settled without a forecast, or the budget forbade one
	Calls  int               // upstream requests made
	Error  *CheckError       // why it got no forecast; nil if it got or needed none

	Owner    string
	Duration time.Duration // of fetching and deciding; the commit is shared with other wakes
}

// AttemptReport tells of one attempt to deliver an event.
type AttemptReport struct {
	WakeID    string
	WebhookID string
	Attempt   Attempt
	State     store.EventState // afterwards; pending if it will be tried again

	Target   string // its name
	Owner    string
	Duration time.Duration
}

// Attempt is one try at delivering an event.
type Attempt struct {
	At         time.Time `json:"at"`
	HTTPStatus int       `json:"http_status,omitempty"` // of a refusal
	Error      string    `json:"error,omitempty"`       // empty if the event was taken
}
