package decision

import (
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
)

// HoursRead returns the bounds of all the hours that the wake's rules could
// read. The bounds are whole hours, so that a cached forecast goes on covering
// them while the clock moves.
func (p *Plan) HoursRead(s *State, now time.Time) (from, until time.Time) {
	first, end := p.Search(now).Earliest, p.ExpiresAt
	if p.onlyWatches(s) {
		first, end = s.Current().Start, s.Latest().End
	}
	for _, w := range s.Watched() {
		first = timeutil.Earlier(first, w.Start)
	}
	first = timeutil.RoundUp(first, time.Hour)
	spanStart := first.Add(-timeutil.Hours(p.Set.NeedsAt(p.ForHours, first, nil).Before))
	return timeutil.Earlier(now.Truncate(time.Hour), spanStart), timeutil.RoundUp(end, time.Hour).Add(timeutil.Hours(p.Needs.After))
}

// DecisiveUntil returns the end of the hours that could change this check's
// decision: those of a window that is within the lead now, or will be by the
// next check. A source that charges by the page need not be read further.
func (p *Plan) DecisiveUntil(s *State, now time.Time) time.Time {
	_, all := p.HoursRead(s, now)
	if p.onlyWatches(s) || p.aims() {
		return all
	}
	reach := timeutil.Hours(p.LeadHours+p.Confirmations-1+p.ForHours+p.Needs.After) + cadence.Longest
	reach += day - p.notifyHours().length() // the last check before a night announces for all of it
	return timeutil.Earlier(all, timeutil.RoundUp(now, time.Hour).Add(reach))
}

// CanJudge reports whether a forecast with these metrics is enough for the rules.
func (r *ParsedRules) CanJudge(held rule.Metrics) bool { return len(r.Set.Unjudged(held)) == 0 }

// Covers reports whether a forecast has the hours, past and future, for a window
// that could be announced by the next check. On a source that never has those
// hours, the first window would keep moving later, and the wake would expire in
// perfect weather.
func (p *Plan) Covers(s *State, series *rule.Series, now time.Time) bool {
	search, latestStart := p.Search(now), now.Add(timeutil.Hours(p.LeadHours))
	if p.onlyWatches(s) {
		watched := s.Current()
		search.Earliest, search.Deadline, latestStart = watched.Start, watched.End, watched.Start
	} else {
		if search.Earliest.After(latestStart) {
			return true // no window can be within the lead yet, so it is too soon to tell
		}
		search.Deadline = timeutil.Earlier(search.Deadline,
			search.Earliest.Add(timeutil.Hours(p.Confirmations-1+p.leeway+p.ForHours)+cadence.Longest))
		latestStart = timeutil.Later(timeutil.RoundUp(search.Earliest, time.Hour), latestStart.Add(-cadence.Longest))
	}
	return len(p.Set.BeginBefore(series)) == 0 &&
		(p.Needs.Before == 0 || !p.firstJudgedStart(series).After(latestStart)) && len(p.Set.Unreached(series, search)) == 0
}

// firstJudgedStart returns the first start for which a forecast has all the past
// hours that the rules read.
func (r *ParsedRules) firstJudgedStart(series *rule.Series) time.Time {
	first, _ := series.Bounds()
	return first.Add(timeutil.Hours(r.Needs.Before))
}
