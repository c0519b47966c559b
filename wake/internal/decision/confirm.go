package decision

import (
	"iter"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const maxSightings = 12

// recordSighting notes the window that a check saw, or nil if it saw none.
func (s *State) recordSighting(w *rule.Window, newFetch bool, now time.Time) {
	s.Streak, s.CountedAt = s.streakAfter(w, newFetch, now)
	var start time.Time
	s.Expected = w
	if w != nil {
		start = w.Start
	}
	if n := len(s.Sightings); n == 0 || !s.Sightings[n-1].Start.Equal(start) {
		s.Sightings = append(slices.Clone(s.Sightings[max(0, n+1-maxSightings):]),
			spec.Sighting{At: now.Truncate(time.Second), Start: start})
	}
}

// streakAfter returns what the streak would be if w were seen now. A window adds
// to the streak only on a new fetch an hour or more after the last one counted,
// and only if its clear run overlaps the run that was seen before.
func (s *State) streakAfter(w *rule.Window, newFetch bool, now time.Time) (streak int, countedAt time.Time) {
	switch {
	case w == nil:
		return 0, time.Time{}
	case s.Expected == nil || !w.Start.Before(s.Expected.ClearUntil) || !s.Expected.Start.Before(w.ClearUntil):
		return 1, now
	case newFetch && now.Sub(s.CountedAt) >= cadence.Confirm:
		return s.Streak + 1, now
	}
	return s.Streak, s.CountedAt
}

// confirmableRuns leaves out the runs that end before they could be confirmed,
// unless all of them do. Only one run is counted at a time, so counting a run
// that ends too soon could leave too little time to confirm the next run.
func (p *Plan) confirmableRuns(s State, runs iter.Seq[rule.Window], newFetch bool, now time.Time) iter.Seq[rule.Window] {
	all := slices.Collect(runs)
	inTime := slices.DeleteFunc(slices.Clone(all), func(run rule.Window) bool {
		streak, countedAt := s.streakAfter(&run, newFetch, now)
		end := countedAt.Add(timeutil.Hours(p.Confirmations - streak + p.MinNoticeHours + p.ForHours))
		return end.After(run.ClearUntil) || end.After(p.ExpiresAt)
	})
	if len(inTime) == 0 {
		return slices.Values(all)
	}
	return slices.Values(inTime)
}
