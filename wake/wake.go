package wake

import (
	"encoding/json"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

// Wake is a wake as it stands. Times are in UTC.
type Wake struct {
	ID        string            `json:"wake_id"`
	Status    Status            `json:"status"`
	Label     string            `json:"label"`
	Key       string            `json:"idempotency_key,omitempty"`
	Owner     string            `json:"owner,omitempty"`
	Tags      []string          `json:"tags,omitempty"`
	Revision  int               `json:"revision"` // 1, and one more for each update
	Condition webhook.Condition `json:"condition"`
	Resume    json.RawMessage   `json:"resume,omitempty"`

	// Created is set only by Register, if it made this wake and did not find it by
	// its key.
	Created bool `json:"created,omitempty"`

	CreatedAt time.Time `json:"created_at"`
	CheckedAt time.Time `json:"checked_at,omitzero"` // when it was last judged on a forecast
	NextCheck time.Time `json:"next_check_at,omitzero"`
	SettledAt time.Time `json:"settled_at,omitzero"`

	// InterruptedAt is when a guarded wake last sent wake.interrupted.
	InterruptedAt time.Time `json:"interrupted_at,omitzero"`

	// Waiting tells in words why a live wake has not settled.
	Waiting string `json:"waiting,omitempty"`

	// Window is the one expected, or the one announced; nil if there is none.
	Window     *Window              `json:"window"`
	Steps      []webhook.StepWindow `json:"steps,omitempty"`      // the plan of a job, as it now stands
	Confidence *float64             `json:"confidence,omitempty"` // the chance that it holds
	Basis      string               `json:"confidence_basis,omitempty"`
	Unmodelled []string             `json:"unmodelled,omitempty"` // rules with no error model, for which no chance is stated

	// TooSoon is a window that the forecast shows, but that will be over before it can
	// be announced. Waiting tells why.
	TooSoon *Window `json:"too_soon,omitempty"`

	// Confirmed counts the checks in a row that have seen Window. It is zero once
	// Window has been announced.
	Confirmed int `json:"confirmed,omitempty"`

	// Likeliest is the best window in Window's clear run. With no Window, it is the
	// best in sight when none has the required confidence.
	Likeliest *webhook.Likeliest `json:"likeliest,omitempty"`

	// ChanceOfAny is the chance that some window comes by the deadline, as far as
	// the forecast reaches. Only a pending wake has it, and not in a list.
	ChanceOfAny *float64 `json:"chance_of_any,omitempty"`

	// Outcome is that of the last announced window to have passed. It is nil until
	// then, for a wake with no station, and in a list without [Query.Outcomes].
	Outcome *Outcome `json:"outcome,omitempty"`

	Closest   *webhook.Miss  `json:"closest,omitempty"`   // when there is no window
	Unreached []string       `json:"unreached,omitempty"` // rules that need hours beyond the forecast
	Reason    webhook.Reason `json:"reason,omitempty"`    // why it expired
	LastError *CheckError    `json:"last_error,omitempty"`

	// Gap is the worst stretch without a forecast in which a window could have
	// passed unannounced; nil if there was none.
	Gap *webhook.Gap `json:"gap,omitempty"`

	// Sightings are the last 12 changes in the expected window, oldest first.
	Sightings []Sighting `json:"sightings,omitempty"`

	Source      string `json:"source,omitempty"` // of the last forecast
	Attribution string `json:"attribution,omitempty"`
	Timezone    string `json:"timezone"` // for showing its times; UTC if the site's is unknown

	Stats    webhook.Stats `json:"stats"`
	Delivery Delivery      `json:"delivery"`
	Warnings []string      `json:"warnings,omitempty"`
	Notice   string        `json:"notice"`
}
