package wake

import (
	"iter"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// confidentSleep is the longest that a wake with a target confidence sleeps.
	confidentSleep = 12 * time.Hour

	// A near miss has at least this chance. A lower bar misses fewer windows, but
	// costs calls, and the windows that it finds are the likeliest to be false.
	nearMissChance = 0.15

	// Where the target is required, it has at least this part of the target's odds.
	nearMissOdds = 1.0 / 8

	// It is looked at again this long before the last moment to announce it.
	nearMissAhead = 3 * time.Hour
)

// target is the window that a wake is waiting for.
type target struct {
	window  *Window // nil if there is none
	doubted bool    // the forecast shows a window, but not one that is likely enough
}

// aim chooses among the clear runs: the first window or, with a target
// confidence, the first that reaches it, and failing that the likeliest.
func (p *plan) aim(runs iter.Seq[Window], o *outlook) target {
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

// confidentCheck returns the next check of a wake with a target confidence. It
// sleeps until the window that it aims for is near. With none in sight it
// sleeps long, unless a later forecast may well turn a near miss into one.
func (p *plan) confidentCheck(schedule cadence.Schedule, o *outlook, t target, now time.Time) time.Time {
	if p.unmodelled == nil {
		schedule.Sleep = confidentSleep
	}
	switch {
	case t.window != nil:
		return schedule.Toward(now, t.window.Start)
	case p.unmodelled != nil:
		return schedule.Idle(now)
	}
	ahead := schedule.Notice + min(nearMissAhead, schedule.Lead-schedule.Notice)

	// The chances say what could pass unseen, so the lead need not cut sleep short.
	schedule.Lead = schedule.Notice + confidentSleep
	next := schedule.Idle(now)
	if start, ok := p.nearMiss(o, t, now.Add(ahead+cadence.Confirm), next.Add(ahead)); ok {
		return start.Add(-ahead)
	}
	return next
}

// nearMiss returns the first start, from one time up to another, that is not yet
// good enough but has a fair chance of becoming so.
func (p *plan) nearMiss(o *outlook, t target, from, until time.Time) (time.Time, bool) {
	enough := nearMissChance
	if p.RequireConfidence {
		odds := p.Confidence / (1 - p.Confidence) * nearMissOdds
		enough = odds / (1 + odds)
	}
	phase, lastStart := o.phase(), p.ExpiresAt.Add(-hours(p.ForHours))
	for start := roundUp(later(from, p.NotBefore).Add(-phase), time.Hour).Add(phase); start.Before(until) && !start.After(lastStart); start = start.Add(time.Hour) {
		// A window that shows, and is not doubted, has been announced already.
		announced := !t.doubted && p.rules.Judge(o.series, start, p.ForHours) == rule.Holds
		if !announced && o.chance(p, start) >= enough {
			return start, true
		}
	}
	return time.Time{}, false
}
