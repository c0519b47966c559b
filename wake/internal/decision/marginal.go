package decision

import (
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// A watched window with less than this chance is marginal, and is checked
	// every marginalInterval once it is within marginalFrom.
	marginalChance   = 0.75
	marginalInterval = time.Hour
	marginalFrom     = 6 * time.Hour

	// After a revocation, a wake prefers a window with at least this chance.
	chanceAfterRevocation = 0.6
)

// soonerIfMarginal brings forward the next check of a watched window that only
// just holds, so that its revocation leaves time to act.
func (p *Plan) soonerIfMarginal(next time.Time, w rule.Window, chances Chances, now time.Time) time.Time {
	// These checks are counted back from a time that still leaves some notice.
	const notice = 40 * time.Minute
	last := w.Start.Add(-notice)
	ahead := last.Sub(now) - cadence.Shortest
	if ahead < 0 || p.Unmodelled != nil || chances.Chance(p, w.Start) >= marginalChance {
		return next
	}
	return timeutil.Earlier(next, last.Add(-min(ahead, marginalFrom).Truncate(marginalInterval)))
}

// afterRevocation returns the plan by which to choose a window. After a revocation, a wake
// with no target confidence takes one, so as not to announce window after window
// that barely holds.
func (p *Plan) afterRevocation(s *State) *Plan {
	if p.Confidence > 0 || !p.Watch || p.Repeat || s.Sequence == 0 {
		return p
	}
	careful := *p
	careful.Confidence = chanceAfterRevocation
	return &careful
}
