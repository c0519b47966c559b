package decision

import (
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	// A check may be this late, as under cron, without leaving a gap.
	allowedLateness = 15 * time.Minute

	// A stored time this far ahead was written by a clock that was wrong.
	clockLeap = 30 * time.Minute

	causeNoWorker = "no worker checked the wake"
)

// longestSleep returns the longest that the cadence leaves between two checks.
func (p *Plan) longestSleep() time.Duration {
	if p.aims() {
		return confidentSleep
	}
	return cadence.Longest
}

// UncheckedSince returns when a live wake fell due for the check that it still
// lacks, which is in the future if it lacks none. The due time alone does not
// tell, because leases, retries and backlogs all move it.
func (p *Plan) UncheckedSince(s *State) time.Time {
	since := s.Due
	if checked := s.LastForecast.CheckedAt; !checked.IsZero() {
		since = p.FirstCheck(checked.Add(p.longestSleep()))
	} else if p.Updates == 0 {
		since = p.FirstCheck(p.CreatedAt)
	}
	if !s.MissedSince.IsZero() {
		since = timeutil.Earlier(since, s.MissedSince)
	}
	return timeutil.Earlier(since, s.Due)
}

// noteGap records the time since the last forecast as the wake's gap, if a window
// could have passed in it. Of several gaps, the wake keeps one in which it
// expected a window, or else the longest.
func (p *Plan) noteGap(s *State, now time.Time) {
	gap := p.gapUntil(s, now)
	late, unseen := gap.Until.Sub(gap.From) > allowedLateness, p.startPassedUnseen(s, now)
	// The usual cadence leaves no start unseen, so there any lateness that does counts.
	usual := !p.aims() && !s.LastForecast.CheckedAt.IsZero()
	matters := unseen && (late || usual) || late && !gap.ExpectedStart.IsZero()
	if p.onlyWatches(s) || !matters {
		return
	}
	switch old := s.Gap; {
	case old == nil:
	case old.From.Equal(gap.From):
		gap.Cause = old.Cause // the same gap, which has grown
	case old.ExpectedStart.IsZero() != gap.ExpectedStart.IsZero():
		if gap.ExpectedStart.IsZero() {
			return
		}
	case old.Until.Sub(old.From) >= gap.Until.Sub(gap.From):
		return
	}
	s.Gap = &gap
}

func (p *Plan) gapUntil(s *State, now time.Time) webhook.Gap {
	gap := webhook.Gap{
		From: timeutil.Earlier(now, p.UncheckedSince(s)).Truncate(time.Second), Until: now.Truncate(time.Second), Cause: causeNoWorker,
	}
	if s.Error != nil && !s.lastForecastLacked() && now.Sub(s.Due) <= s.Due.Sub(gap.From) {
		gap.Cause = s.Error.Message // the checks that failed account for most of the gap
	}
	if s.Status == spec.Pending && s.Expected != nil && s.Expected.Start.Before(now.Add(timeutil.Hours(p.MinNoticeHours))) {
		gap.ExpectedStart = s.Expected.Start
	}
	return gap
}

// startPassedUnseen reports whether some start was too far off for the last check
// to announce, and is now too near.
func (p *Plan) startPassedUnseen(s *State, now time.Time) bool {
	last := s.LastForecast
	unseen := timeutil.Later(p.NotBefore, last.CheckedAt.Add(timeutil.Hours(p.LeadHours)+1))
	if p.aims() || last.CheckedAt.IsZero() {
		unseen = timeutil.Later(unseen, p.Search(p.UncheckedSince(s)).Earliest) // the earlier starts were passed over on purpose
	}
	return gridOf(last.LastStart).roundUp(unseen).Before(now.Add(timeutil.Hours(p.MinNoticeHours)))
}

// Stranded reports whether a wake's next check was set by a clock that ran far
// ahead, so that the wake would sleep for longer than its cadence allows.
func (p *Plan) Stranded(s *State, now time.Time) bool {
	written := p.CreatedAt
	if !s.LastForecast.CheckedAt.IsZero() {
		written = s.LastForecast.CheckedAt
	}
	if s.Error != nil {
		written = s.Error.At
	}
	if s.Due.Sub(p.FirstCheck(now)) <= allowedLateness {
		return false
	}
	return written.Sub(now) > clockLeap || s.Due.Sub(p.FirstCheck(now)) > p.longestSleep()+clockLeap
}

// forgetLeap undoes what a clock that ran far ahead left in the state.
func (s *State) forgetLeap(now time.Time) {
	// This clock may be the wrong one, so it must first show an hour pass between checks.
	if checked := s.LastForecast.CheckedAt; s.CountedAt.Sub(now) > clockLeap && now.Sub(checked) >= cadence.Confirm {
		s.CountedAt = checked
	}
	if s.Gap != nil && s.Gap.From.Sub(now) > 2*clockLeap {
		s.Gap = nil
	}
}
