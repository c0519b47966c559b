package decision

import (
	"cmp"
	"math"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
)

// Priority is how much a wake needs a call when the budget cannot serve every
// wake. Urgent wakes come first, then wakes that were never checked, then the
// rest by how long they have waited against how soon they must be decided.
// Waiting raises any wake's priority, so no wake starves.
type Priority struct {
	// Urgent is set if the wake is about to fire or to expire.
	Urgent bool

	slack float64 // the time left divided by the time waited; 0 if never checked
	left  time.Duration
}

// Priority returns the wake's priority now.
func (p *Plan) Priority(s *State, now time.Time) Priority {
	priority := Priority{left: p.lastUsefulCheck(s).Sub(now)}
	if s.Window != nil && s.Window.ClearUntil.After(now) && p.withinLead(s.Window.Start, now) {
		priority.Urgent, priority.left = true, max(0, s.Window.Start.Sub(now))
	} else if priority.left <= cadence.Shortest {
		priority.Urgent = true
	}
	if checked := s.LastForecast.CheckedAt; !checked.IsZero() {
		priority.slack = float64(priority.left+time.Hour) / float64(max(now.Sub(checked), time.Minute))
	}
	return priority
}

// Compare returns a negative number if p should be served before other.
func (p Priority) Compare(other Priority) int {
	switch {
	case p.Urgent == other.Urgent:
		return cmp.Or(cmp.Compare(p.slack, other.slack), cmp.Compare(p.left, other.left))
	case p.Urgent:
		return -1
	}
	return 1
}

// rank returns the priority as one number for the store to sort by, so that the
// order holds even when the waiting wakes fill many batches.
func (p Priority) rank() int {
	const firstChecked = 10_000 // more than the hours that any wake has left
	switch {
	case p.Urgent:
		return 0
	case p.slack == 0:
		return int(p.left.Hours())
	}
	return firstChecked + int(1000*math.Log1p(p.slack))
}
