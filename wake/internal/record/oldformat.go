package record

import (
	"slices"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// oldWindows is how formats 1 and 2 kept a wake's windows. They also had one window
// that was either expected or announced, which is read into State.Expected.
type oldWindows struct {
	chance   *float64                // of that window, if it was announced
	runs     []rule.Window           // those that a repeating wake had fired for
	watched  []decision.Announcement // of a standing wake, or under review
	expected *rule.Window            // of a standing wake that was watching
}

func (c *codec) oldWatched(a *decision.Announcement) {
	c.window(&a.Window)
	packOptional(c, &a.Chance, c.float)
}

// convert puts the windows in the state's one list. The status must be set.
func (old *oldWindows) convert(w *Wake) {
	s := &w.State
	for _, run := range old.runs {
		s.Announced = append(s.Announced, decision.Announcement{Window: run})
	}
	if s.Status == spec.Watching || s.Status == spec.Met {
		if len(old.watched) == 0 && s.Expected != nil {
			old.watched = []decision.Announcement{{Window: *s.Expected, Chance: old.chance}}
		}
		s.Expected = old.expected
	}
	for _, a := range old.watched {
		a.Watched = s.Status.Live()
		if i := slices.IndexFunc(s.Announced, func(run decision.Announcement) bool { return run.Start.Equal(a.Start) }); i >= 0 {
			a.ClearUntil = s.Announced[i].ClearUntil
			s.Announced[i] = a
		} else {
			s.Announced = append(s.Announced, a)
		}
	}
	if s.Expected == nil || s.Streak == 0 { // a repeating wake went on showing the window that it had announced
		s.Expected, s.Streak = nil, 0
	}
}
