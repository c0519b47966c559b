package wake

import (
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/webhook"
)

// Status is where a wake stands.
type Status string

// A wake is live while it is pending or watching, and then settles for good.
const (
	Pending   Status = "pending"  // looking for a window
	Watching  Status = "watching" // has announced one, and checks it until it starts
	Met       Status = "met"
	Expired   Status = "expired"
	Cancelled Status = "cancelled"
)

func (s Status) live() bool { return s == Pending || s == Watching }

// Window is a stretch of hours in which every rule holds. It includes Start
// and excludes End.
type Window struct {
	Start      time.Time `json:"start"`
	End        time.Time `json:"end"`
	ClearUntil time.Time `json:"clear_until"` // the end of the clear run, as far as it was forecast
}

func windowOf(w rule.Window) Window { return Window{w.Start.UTC(), w.End.UTC(), w.ClearUntil.UTC()} }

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

// state is all about a wake that changes.
type state struct {
	Status Status // these two are columns of the record
	Due    time.Time

	Sequence int // of the last event
	Checks   int
	Calls    int

	Seen     seen
	Error    *CheckError // of the last check
	Failures int

	Window    *Window // expected, or announced
	Streak    int     // checks in a row that saw it
	CountedAt time.Time
	Chance    *float64 // stated when it was announced
	Basis     string

	Announced []Window // the runs that a repeating wake has fired for
	Trail     []Sighting

	// Reason is why the wake expired or, until then, why a window that was near
	// enough was last passed over.
	Reason    webhook.Reason
	Closest   *webhook.Miss // set at expiry
	Unreached []string
}

// seen describes the last forecast that a wake was judged on.
type seen struct {
	At        time.Time
	Source    string
	Zone      string
	IssuedAt  time.Time
	FetchedAt time.Time
	// LastStart is the last of its hours at which a window could start.
	LastStart time.Time
}
