package decision

import (
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// State is everything about a wake that a decision changes.
type State struct {
	Status spec.Status
	Due    time.Time // the next check; zero once the wake has settled

	Sequence int // of the last event
	Checks   int
	Calls    int

	LastForecast LastForecast
	Error        *spec.CheckError // of the last check
	Failures     int              // transient failures in a row
	MissedSince  time.Time        // when the check fell due that has failed since, or that an update asked for
	Gap          *webhook.Gap     // the worst stretch without a forecast; nil if none mattered
	Outlook      Outlook

	Window    *rule.Window // expected, or announced
	Streak    int          // checks in a row that saw Window
	CountedAt time.Time    // when Streak last grew
	Chance    *float64     // stated when Window was announced
	Basis     string       // what Chance rests on

	Announced []rule.Window // the clear runs that a repeating wake has fired for
	Sightings []spec.Sighting

	// Watched is the windows that a repeating wake still checks, oldest first.
	// While there are any, Window is the last of them, and Expected holds the
	// window that the wake expects next.
	Watched  []WatchedWindow
	Expected *rule.Window

	InterruptedAt time.Time // of the last interruption

	// Revised is set from an update until a check has reviewed the announced windows.
	// Unproven is set too if the update changed what the weather must be.
	Revised, Unproven bool

	// Reason is why the wake expired. While the wake is live, Reason is why a
	// window within the lead was last passed over.
	Reason webhook.Reason
}

// Stats returns the work that the wake has cost.
func (s *State) Stats() webhook.Stats {
	return webhook.Stats{Checks: s.Checks, UpstreamCalls: s.Calls}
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
