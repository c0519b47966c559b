package wake

import (
	"errors"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// What a wake is asked, and where it stands. Package spec documents the fields.
type (
	// Spec describes a wake. Only Site and Rules are required.
	Spec = spec.Spec
	// Step is a later part of a job.
	Step = spec.Step
	// Status is where a wake stands.
	Status = spec.Status
	// Window is a stretch of hours in which every rule holds.
	Window = rule.Window
	// Sighting is the window that some checks expected.
	Sighting = spec.Sighting
	// CheckError tells why a check got no forecast.
	CheckError = spec.CheckError
	// Attempt is one try at delivering an event.
	Attempt = spec.Attempt
	// CheckReport tells a hook of one due wake that was dealt with.
	CheckReport = spec.CheckReport
	// AttemptReport tells a hook of one attempt to deliver an event.
	AttemptReport = spec.AttemptReport
)

// A wake is live while it is pending or watching, and then settles for good.
const (
	Pending   = spec.Pending
	Watching  = spec.Watching
	Met       = spec.Met
	Expired   = spec.Expired
	Cancelled = spec.Cancelled
)

// What stations measured, and what that says of the windows.
type (
	// Observed tells what [Engine.Observe] kept.
	Observed = spec.Observed
	// Station is an instrument of your own, or an airport.
	Station = spec.Station
	// Bias is how a station differs from the forecast.
	Bias = spec.Bias
	// Doubt is a sign that a station's sensor is wrong.
	Doubt = spec.Doubt
	// Outcome tells whether an announced window held.
	Outcome = spec.Outcome
	// RuleOutcome tells how one rule fared.
	RuleOutcome = spec.RuleOutcome
	// TrackRecord sets the chances that were stated beside how often the windows held.
	TrackRecord = spec.TrackRecord
	// Tally counts outcomes.
	Tally = spec.Tally
)

// The errors that a caller can tell apart.
type (
	// FieldError reports bad input. Nothing was stored.
	FieldError = spec.FieldError
	// ConflictError reports an idempotency key that belongs to a different request.
	ConflictError = spec.ConflictError
	// SettledError reports that a wake could not be changed, as it had settled.
	SettledError = spec.SettledError
)

var (
	// ErrNotFound is returned for an id that names no wake.
	ErrNotFound = store.ErrNotFound
	// ErrChanged is returned by Replace for a wake that another caller has updated.
	ErrChanged = errors.New("the wake has been updated since it was read")
	// ErrFull is returned by Register when a cap on live wakes is reached.
	ErrFull = spec.ErrFull
)

// FieldErrors returns each [*FieldError] in err, which may join several.
func FieldErrors(err error) (all []*FieldError) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			all = append(all, FieldErrors(part)...)
		}
	} else if bad, ok := errors.AsType[*FieldError](err); ok {
		all = append(all, bad)
	}
	return all
}
