package decision

import (
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// Status is where a wake stands.
type Status string

// The statuses, spelled as they are stored and shown.
const (
	Pending   Status = "pending"
	Watching  Status = "watching"
	Met       Status = "met"
	Expired   Status = "expired"
	Cancelled Status = "cancelled"
)

// Live reports whether a wake with this status is still checked.
func (s Status) Live() bool { return s == Pending || s == Watching }

// Event is a kind of event. The empty Event means that none is sent.
type Event string

// The events, spelled as the webhook's types are.
const (
	EventMet         Event = "wake.met"
	EventExpired     Event = "wake.expired"
	EventRevoked     Event = "wake.revoked"
	EventInterrupted Event = "wake.interrupted"
)

// Reason tells why a wake expired.
type Reason string

// The reasons, spelled as the webhook's are.
const (
	NoWindow           Reason = "no_window"
	Unconfirmed        Reason = "unconfirmed"
	LowConfidence      Reason = "low_confidence"
	NoForecast         Reason = "no_forecast"
	Completed          Reason = "completed"
	OutsideNotifyHours Reason = "outside_notify_hours"
)

// State is everything about a wake that a decision changes.
type State struct {
	Status Status
	Due    time.Time // the next check; zero once the wake has settled

	Sequence int // of the last event
	Checks   int
	Calls    int

	LastForecast LastForecast
	Error        *CheckError // of the last check
	Failures     int         // transient failures in a row
	MissedSince  time.Time   // when the check fell due that has failed since, or that an update asked for
	Gap          *Gap        // the worst stretch without a forecast; nil if none mattered
	Outlook      Outlook

	Window    *Window   // expected, or announced
	Streak    int       // checks in a row that saw Window
	CountedAt time.Time // when Streak last grew
	Chance    *float64  // stated when Window was announced
	Basis     string    // what Chance rests on

	Announced []Window // the clear runs that a repeating wake has fired for
	Sightings []Sighting

	// Watched is the windows that a repeating wake still checks, oldest first.
	// While there are any, Window is the last of them, and Expected holds the
	// window that the wake expects next.
	Watched  []WatchedWindow
	Expected *Window

	InterruptedAt time.Time // of the last interruption

	// Revised is set from an update until a check has reviewed the announced windows.
	// Unproven is set too if the update changed what the weather must be.
	Revised, Unproven bool

	// Reason is why the wake expired. While the wake is live, Reason is why a
	// window within the lead was last passed over.
	Reason Reason
}

// LastForecast describes the last forecast that a wake was judged on.
type LastForecast struct {
	CheckedAt time.Time
	Source    string
	Zone      string
	IssuedAt  time.Time
	FetchedAt time.Time
	// LastStart is the last of the forecast's hours at which a window could start
	// and still end by the deadline.
	LastStart time.Time
}

// Window is a stretch of hours in which every rule holds. The clear run is the
// whole stretch of such hours, from Start to ClearUntil.
type Window struct {
	Start      time.Time
	End        time.Time
	ClearUntil time.Time
}

// windowOf returns the window in UTC, as it is stored.
func windowOf(w rule.Window) Window { return Window{w.Start.UTC(), w.End.UTC(), w.ClearUntil.UTC()} }

// Sighting is the window that checks expected from At onward.
type Sighting struct {
	At    time.Time
	Start time.Time // zero if the checks saw no window
}

// CheckError tells why a check got no forecast.
type CheckError struct {
	At      time.Time
	Kind    string
	Message string
}
