package wake

import (
	"iter"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
)

const maxTrail = 12

// sight records what a check saw.
func (s *state) sight(w *Window, fresh bool, now time.Time) {
	s.Streak, s.CountedAt = s.count(w, fresh, now)
	var start time.Time
	if s.Window = w; w != nil {
		start = w.Start
	}
	if n := len(s.Trail); n == 0 || !s.Trail[n-1].Start.Equal(start) {
		s.Trail = append(slices.Clone(s.Trail[max(0, n+1-maxTrail):]), Sighting{now.Truncate(time.Second), start})
	}
}

// count returns the streak if w is seen now. A window counts again only on a new
// fetch an hour or more later, and only if its clear run overlaps the one before.
func (s *state) count(w *Window, fresh bool, now time.Time) (streak int, countedAt time.Time) {
	switch {
	case w == nil:
		return 0, time.Time{}
	case s.Window == nil || !w.Start.Before(s.Window.ClearUntil) || !s.Window.Start.Before(w.ClearUntil):
		return 1, now
	case fresh && now.Sub(s.CountedAt) >= cadence.Confirm:
		return s.Streak + 1, now
	}
	return s.Streak, s.CountedAt
}

// confirmable leaves out the runs that end before their count could be complete,
// unless all do. One run is counted at a time, so following such a run could
// leave too little time for the next.
func (p *plan) confirmable(s state, runs iter.Seq[Window], fresh bool, now time.Time) iter.Seq[Window] {
	all := slices.Collect(runs)
	inTime := slices.DeleteFunc(slices.Clone(all), func(run Window) bool {
		streak, countedAt := s.count(&run, fresh, now)
		end := countedAt.Add(hours(p.Confirmations - streak + p.MinNoticeHours + p.ForHours))
		return end.After(run.ClearUntil) || end.After(p.ExpiresAt)
	})
	if len(inTime) == 0 {
		return slices.Values(all)
	}
	return slices.Values(inTime)
}
