package webhook

import (
	"encoding/json"
	"time"
)

// Notice goes with every event, and wherever else a wake is shown.
const Notice = "This reports a forecast. WeatherWake is not a safety authority and never says that work is safe."

// EventType names what happened. A receiver should accept types that it does
// not know.
type EventType string

// The types of event.
const (
	Met             EventType = "wake.met"         // the forecast shows a window
	Expired         EventType = "wake.expired"     // no window can fit any more
	Revoked         EventType = "wake.revoked"     // the announced window no longer holds
	Interrupted     EventType = "wake.interrupted" // the window has begun, and the hours left no longer hold
	Worsened        EventType = "wake.worsened"    // an announced hazard is now clearly worse, sooner or longer
	ForecastMissing EventType = "wake.no_forecast" // a hazard or a guarded window has had no forecast for hours
	Test            EventType = "wake.test"        // a trial of the target, about no wake
	Digest          EventType = "wake.digest"      // the coming days of many wakes, in Summary
)

// Reason tells why a wake expired.
type Reason string

// The reasons for expiry.
const (
	NoWindow      Reason = "no_window"      // the forecast showed none
	Unconfirmed   Reason = "unconfirmed"    // one showed, but on too few checks
	LowConfidence Reason = "low_confidence" // one showed, but was not likely enough
	NoForecast    Reason = "no_forecast"    // nobody could look when it mattered
	Completed     Reason = "completed"      // a repeating wake fired and ran its course

	// OutsideNotifyHours means that a window was near only outside notify_between.
	OutsideNotifyHours Reason = "outside_notify_hours"
)

// Event is the body of a webhook. Times are in UTC.
//
// Its fields, and those of the types in it, stand in the order of their JSON
// names, which is what makes the encoding canonical.
type Event struct {
	Attribution    string          `json:"attribution"` // the credit to show beside the data
	Closest        *Miss           `json:"closest,omitempty"`
	Condition      Condition       `json:"condition"`
	Confidence     *float64        `json:"confidence,omitempty"`       // the chance, 0 to 1, that the window holds
	Basis          string          `json:"confidence_basis,omitempty"` // what that chance rests on
	Gap            *Gap            `json:"gap,omitempty"`              // the stretch without a forecast; at expiry, the worst
	IdempotencyKey string          `json:"idempotency_key,omitempty"`  // as registered
	Label          string          `json:"label"`
	Likeliest      *Likeliest      `json:"likeliest,omitempty"`
	Notice         string          `json:"notice"`
	Owner          string          `json:"owner,omitempty"`
	Reason         Reason          `json:"reason,omitempty"`
	Resume         json.RawMessage `json:"resume"`             // as registered, or null
	Revision       int             `json:"revision,omitempty"` // of the wake, once it has been updated
	Sequence       int             `json:"sequence"`           // from 1, within the wake
	Source         string          `json:"source"`
	Stats          Stats           `json:"stats"`
	Steps          []StepWindow    `json:"steps,omitempty"`   // of a job, the first included
	Summary        string          `json:"summary,omitempty"` // all of it for a person, in the site's time
	Tags           []string        `json:"tags,omitempty"`
	Timestamp      time.Time       `json:"timestamp"`          // when it was decided, not sent
	Timezone       string          `json:"timezone,omitempty"` // the site's IANA zone, where it is known
	Type           EventType       `json:"type"`
	Unchecked      []string        `json:"unchecked,omitempty"`  // rules that passed only for want of data
	Unmodelled     []string        `json:"unmodelled,omitempty"` // rules with no error model, for which no chance is stated
	Unreached      []string        `json:"unreached,omitempty"`  // rules that needed hours beyond the forecast
	WakeID         string          `json:"wake_id"`
	WebhookID      string          `json:"webhook_id"`      // equal to the webhook-id header
	Window         *Window         `json:"window"`          // for a hazard, the whole spell; nil if the event is about none
	Worst          *Worst          `json:"worst,omitempty"` // of a hazard's spell, unless that is only likely
}

// Worst is the value in a hazard's spell that lies furthest past its limit.
type Worst struct {
	At       time.Time `json:"at"`                 // the start of its hour, or of the hours that it sums
	Measured bool      `json:"measured,omitempty"` // by the wake's station, and not forecast
	Rule     string    `json:"rule"`
	Text     string    `json:"text"` // in words, such as "temperature -7 °C"
	Unit     string    `json:"unit,omitempty"`
	Value    *float64  `json:"value,omitempty"` // nil for a kind of weather
}

// Condition is what the wake waited for, with defaults filled in.
type Condition struct {
	Confidence        float64   `json:"confidence,omitempty"`
	Confirmations     int       `json:"confirmations"`
	ExpiresAt         time.Time `json:"expires_at"`
	ForHours          int       `json:"for_hours"`
	Guard             bool      `json:"guard,omitempty"`
	Hazard            bool      `json:"hazard,omitempty"` // the rules describe weather to be warned of
	LeadHours         int       `json:"lead_hours"`
	Location          Location  `json:"location"`
	MinNoticeHours    int       `json:"min_notice_hours,omitempty"`
	NotBefore         time.Time `json:"not_before,omitzero"`
	Notify            []string  `json:"notify,omitempty"` // the names of its targets; empty for the default
	NotifyBetween     string    `json:"notify_between,omitempty"`
	Repeat            bool      `json:"repeat,omitempty"`
	RequireConfidence bool      `json:"require_confidence,omitempty"`
	Rules             []string  `json:"rules"`
	Source            string    `json:"source"`
	Station           string    `json:"station,omitempty"` // empty for the nearest
	Then              []Step    `json:"then,omitempty"`
	Timezone          string    `json:"timezone,omitempty"`
	Units             string    `json:"units,omitempty"` // of its messages; empty for the rules' own
	Watch             bool      `json:"watch,omitempty"`
}

// Location is a point in WGS 84 degrees.
type Location struct {
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
}

// Window is a stretch of hours in which every rule holds. It includes Start
// and excludes End.
type Window struct {
	ClearUntil time.Time `json:"clear_until"` // the end of the clear run, as far as it was forecast
	End        time.Time `json:"end"`
	Hours      []Hour    `json:"hours"`
	Start      time.Time `json:"start"`

	// UncorrectedHours has the forecast's own values, if Hours is corrected to the wake's station.
	UncorrectedHours []Hour `json:"uncorrected_hours,omitempty"`
}

// Likeliest is the window with the best chance in one clear run, by the deadline.
// A first window lies at the edge of the weather that is wanted, so a later one
// is often surer.
type Likeliest struct {
	Confidence float64   `json:"confidence"` // the chance, 0 to 1, that it holds
	End        time.Time `json:"end"`
	Start      time.Time `json:"start"`
}

// Hour is the forecast for the hour from Start. In JSON it is one flat object:
// "start", and each known value under its metric's name.
type Hour struct {
	Start      time.Time
	Values     map[string]float64 // such as "wind_gust_kmh"
	Categories map[string]string  // such as "condition"
}

// Stats tells what the wake has cost.
type Stats struct {
	Checks        int `json:"checks"`
	UpstreamCalls int `json:"upstream_calls"`
}

// Miss is the stretch of hours that came closest to being a window.
type Miss struct {
	End        time.Time   `json:"end"`
	Failures   []Failure   `json:"failures"`
	Start      time.Time   `json:"start"`
	Step       int         `json:"step,omitempty"` // of a job: the one that blocks it, from 1
	Suggestion *Suggestion `json:"suggestion,omitempty"`
	Summary    string      `json:"summary"` // all of it in words, in the site's time
}

// Failure tells how one rule fails in a [Miss]. Figures are in the rule's unit.
type Failure struct {
	By      *float64    `json:"by,omitempty"` // how far Worst is from Limit
	Hours   []time.Time `json:"hours"`        // the starts of the hours that fail
	Limit   *float64    `json:"limit,omitempty"`
	Missing bool        `json:"missing,omitempty"` // it fails for want of data
	Rule    string      `json:"rule"`
	Worst   *float64    `json:"worst,omitempty"`
}

// Suggestion is the smallest single change that would open a window: either
// a shorter ForHours, or Rule in place of Replaces.
type Suggestion struct {
	ForHours int       `json:"for_hours,omitempty"`
	Replaces string    `json:"replaces,omitempty"`
	Rule     string    `json:"rule,omitempty"`
	Start    time.Time `json:"start"` // of the window that it opens
}
