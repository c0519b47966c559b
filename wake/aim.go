package wake

import (
	"iter"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
)

// confidentSleep is the longest that a wake with a target confidence sleeps.
const confidentSleep = 12 * time.Hour

// target is the window that a wake is waiting for.
type target struct {
	window  *Window // nil if there is none
	doubted bool    // the forecast shows a window, but not one that is likely enough
}

// aim chooses among the clear runs: the first window or, with a target
// confidence, the first that reaches it, and failing that the likeliest.
func (p *plan) aim(runs iter.Seq[Window], o *outlook, _ time.Time) target {
	var likeliest *Window
	best := -1.0
	for run := range runs {
		if p.Confidence == 0 || p.unmodelled != nil && !p.RequireConfidence {
			return target{window: &run}
		}
		if p.unmodelled != nil { // the calibration has changed since it was registered
			return target{doubted: true}
		}
		for w := run; !w.End.After(run.ClearUntil) && !w.End.After(p.ExpiresAt); w.Start, w.End = w.Start.Add(time.Hour), w.End.Add(time.Hour) {
			chance := o.chance(p, w.Start)
			if chance >= p.Confidence {
				return target{window: new(w)}
			}
			if chance > best {
				best, likeliest = chance, new(w)
			}
		}
	}
	if p.RequireConfidence {
		return target{doubted: likeliest != nil}
	}
	return target{window: likeliest}
}

// confidentCheck returns the next check of a wake with a target confidence.
func (p *plan) confidentCheck(schedule cadence.Schedule, _ *outlook, t target, now time.Time) time.Time {
	if t.window == nil {
		return schedule.Idle(now)
	}
	schedule.Sleep = confidentSleep
	return schedule.Toward(now, t.window.Start)
}
