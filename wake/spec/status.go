package spec

import "time"

// Status is where a wake stands.
type Status string

// A wake is live while it is pending or watching, and then settles for good.
const (
	Pending   Status = "pending"  // looking for a window
	Watching  Status = "watching" // has announced one, and checks it until it starts or, with Guard, ends
	Met       Status = "met"
	Expired   Status = "expired"
	Cancelled Status = "cancelled"
)

// Live reports whether a wake with this status is still checked.
func (s Status) Live() bool { return s == Pending || s == Watching }

// Sighting is what checks from At onward expected.
type Sighting struct {
	At    time.Time `json:"at"`
	Start time.Time `json:"window_start,omitzero"` // zero if they saw no window
}

// CheckError tells why a check got no forecast.
type CheckError struct {
	At time.Time `json:"at"`
	// Kind is "transient", "permanent", "no_coverage", "over_budget", or
	// "unreadable" for a record that this version cannot decode.
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

// Error returns the message.
func (e *CheckError) Error() string { return e.Message }
