package decision

import (
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	// confidentSleep is the longest time between the checks of a wake with a
	// target confidence.
	confidentSleep = 12 * time.Hour

	// A near miss is a start that fails now, but has at least this chance of
	// holding. A lower bar would miss fewer windows, but it costs calls, and the
	// extra windows are the likeliest to be false.
	nearMissChance = 0.15

	// Where the target confidence is required, a near miss has at least this
	// fraction of the target's odds.
	nearMissOdds = 1.0 / 8

	// A near miss is checked again this long before the last moment to announce it.
	nearMissAhead = 3 * time.Hour
)

// schedule returns the cadence that applies to a wake in this state.
func (p *Plan) schedule(s *State, anchor time.Time) cadence.Schedule {
	if s.Status == spec.Watching {
		return cadence.Schedule{Lead: p.watchInterval(), Last: p.lastUsefulCheck(s), Beat: anchor}
	}
	return cadence.Schedule{
		Lead: timeutil.Hours(p.LeadHours), Notice: timeutil.Hours(p.MinNoticeHours), Last: p.lastAnnouncement(s), Beat: anchor,
	}
}

// scheduledStart returns the start toward which checks are scheduled: one lead
// after the window may be announced. Only notify hours move it from the window's own.
func (p *Plan) scheduledStart(w rule.Window, in Input, now time.Time) time.Time {
	return p.AnnounceAt(w.Start, now, in.Forecast.Location).Add(timeutil.Hours(p.LeadHours))
}

// nextCheck returns when to check a pending wake that has announced nothing this time.
func (p *Plan) nextCheck(s *State, in Input, choice Choice, now time.Time) time.Time {
	schedule := p.schedule(s, in.Anchor)
	if s.Expected != nil && s.Streak < p.Confirmations {
		// The remaining confirmations must be done by the time the window is within the lead.
		start := p.scheduledStart(*s.Expected, in, now).Add(-timeutil.Hours(p.Confirmations - s.Streak - 1))
		next := schedule.Confirming(now, s.CountedAt)
		if !p.withinLead(start, now) {
			next = timeutil.Later(next, schedule.Toward(now, start))
		}
		return next
	}
	switch {
	case p.aims():
		return p.nextCheckByChance(schedule, in, choice, now)
	case s.Expected != nil:
		return schedule.Toward(now, p.scheduledStart(*s.Expected, in, now))
	}
	return schedule.Idle(now)
}

// checkForNextRun returns when to check a repeating wake that has just announced a run.
func (p *Plan) checkForNextRun(s *State, in Input, now time.Time) time.Time {
	schedule := p.schedule(s, in.Anchor)
	for next := range p.unannouncedRuns(s.Announced, in.Forecast, now) {
		// The next run needs all its confirmations, an hour apart. If the first of
		// them is due already, the wake is checked again at once. So it is if the
		// notify hours are about to close.
		start := p.scheduledStart(next, in, now).Add(-timeutil.Hours(p.Confirmations - 1))
		if p.withinLead(start, now) && (p.Confirmations > 1 || p.NotifyBetween != "") {
			return now
		}
		return schedule.Toward(now, start)
	}
	return schedule.Idle(now)
}

// nextCheckByChance returns when to check a wake with a target confidence. The
// wake sleeps until its chosen window is within the lead. With no window chosen
// it sleeps long, unless a later forecast may well turn a near miss into a window.
func (p *Plan) nextCheckByChance(schedule cadence.Schedule, in Input, choice Choice, now time.Time) time.Time {
	if p.Unsupported == nil {
		schedule.Sleep = confidentSleep
	}
	switch {
	case choice.Window != nil:
		return schedule.Toward(now, p.scheduledStart(*choice.Window, in, now))
	case p.Unsupported != nil: // no chance tells of a near miss on an unmodelled rule
		return schedule.Idle(now)
	}
	ahead := schedule.Notice + min(nearMissAhead, schedule.Lead-schedule.Notice)

	// Other wakes never sleep longer than their lead, so that no window can come
	// and go between two checks. This wake may, because the search for near misses
	// below wakes it for any window that is likely to appear.
	schedule.Lead = schedule.Notice + confidentSleep
	next := schedule.Idle(now)
	if start, ok := p.firstNearMiss(in, choice, now.Add(ahead+cadence.Confirm), next.Add(ahead)); ok {
		return start.Add(-ahead)
	}
	return next
}

// firstNearMiss returns the first start in [from, until) that is not yet good
// enough, but has a fair chance of becoming so.
func (p *Plan) firstNearMiss(in Input, choice Choice, from, until time.Time) (time.Time, bool) {
	enough := nearMissChance
	if p.RequireConfidence {
		odds := p.Confidence / (1 - p.Confidence) * nearMissOdds
		enough = odds / (1 + odds)
	}
	lastStart := p.ExpiresAt.Add(-timeutil.Hours(p.Length()))
	first := in.Forecast.grid().roundUp(timeutil.Later(from, p.NotBefore))
	for start := first; start.Before(until) && !start.After(lastStart); start = start.Add(time.Hour) {
		// A window that holds, yet was not chosen, is too unlikely or was announced already.
		announced := !choice.TooUnlikely && p.verdict(in.Forecast, start) == rule.Holds
		if !announced && in.Chances.Chance(p, start) >= enough {
			return start, true
		}
	}
	return time.Time{}, false
}
