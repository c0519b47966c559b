package decision

import (
	"slices"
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

	Expected      *rule.Window // the next to announce; nil if none is in sight
	ExpectedSteps []time.Time  // the starts of a job's steps, from Expected
	Streak        int          // checks in a row that saw Expected
	CountedAt     time.Time    // when Streak last grew
	Sightings     []spec.Sighting

	// Announced is the windows that stand, oldest first. One that is taken back
	// leaves the list, and so does one whose clear run is long over.
	Announced []Announcement
	Basis     string // what the last one's chance rests on

	InterruptedAt time.Time // of the last interruption

	// WithdrawnUntil is the end of the last spell whose warning was withdrawn. A
	// warning that is given again for those hours stands.
	WithdrawnUntil time.Time

	Blind bool // wake.no_forecast was sent, and no forecast has come since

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

// Announcement is a window or a spell for which wake.met was sent. Its ClearUntil follows the
// later forecasts, so that a repeating wake fires once for the whole run.
type Announcement struct {
	rule.Window
	Chance    *float64           // as stated
	Likeliest *webhook.Likeliest // in its clear run, as stated
	Depth     float64            // of the worst value that was told of a spell; see [rule.Reason]
	Steps     []time.Time        // the starts of a job's steps, as they now stand
	Watched   bool               // it is still checked, and can be taken back

	ToldUntil time.Time // the end of a spell, as it was told

	// Told and MovedFrom are set by an update: to the targets that knew of the
	// window before it, and to the site that the window was for.
	Told      []string
	MovedFrom *webhook.Location
}

func isWatched(a Announcement) bool { return a.Watched }

// Watched returns the announced windows that can still be taken back.
func (s *State) Watched() (watched []Announcement) {
	for _, a := range s.Announced {
		if a.Watched {
			watched = append(watched, a)
		}
	}
	return watched
}

// Latest returns the window that was announced last, or nil.
func (s *State) Latest() *Announcement {
	if len(s.Announced) == 0 {
		return nil
	}
	return &s.Announced[len(s.Announced)-1]
}

// Current returns the announced window that stands for the wake, or nil if the
// wake is about a window that it has yet to announce.
func (s *State) Current() *Announcement {
	switch latest := s.Latest(); {
	case s.Status == spec.Watching:
		return &s.Announced[slices.IndexFunc(s.Announced, isWatched)]
	case s.Status == spec.Met:
		return latest
	case s.Status == spec.Pending && s.Expected == nil && latest != nil && latest.End.After(s.LastForecast.CheckedAt):
		return latest
	}
	return nil
}

// watchOnly stops watching the windows that keep refuses.
func (s *State) watchOnly(keep func(Announcement) bool) {
	s.Announced = slices.Clone(s.Announced)
	for i, a := range s.Announced {
		s.Announced[i].Watched = a.Watched && keep(a)
	}
}

// finish settles a wake that has sent all that it will.
func (s *State) finish() {
	s.watchOnly(func(Announcement) bool { return false })
	s.Status, s.Due = spec.Met, time.Time{}
}
