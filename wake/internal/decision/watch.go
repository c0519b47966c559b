package decision

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	guardInterval = time.Hour

	// Official warnings are issued at any time, and often at short notice.
	warningInterval = 15 * time.Minute

	// Work that can go on without them, as every recipe can, reads them that often only
	// from this long before it starts.
	optionalWarningsFrom = 3 * time.Hour
)

// ReadsWarnings reports whether a rule reads official warnings.
func (r *ParsedRules) ReadsWarnings() bool { return r.Needs.Metrics.Has(rule.Warning) }

// NeedsWarnings reports whether some rule cannot pass without official warnings.
func (r *ParsedRules) NeedsWarnings() bool {
	return r.ReadsWarnings() && !r.CanJudge(^rule.MetricsOf(rule.Warning))
}

func (p *Plan) followsWarnings() bool { return p.NeedsWarnings() || p.Hazard && p.ReadsWarnings() }

// watchInterval returns the longest time between the checks of an announced window.
func (p *Plan) watchInterval() time.Duration {
	switch {
	case p.followsWarnings():
		return warningInterval
	case p.Guard:
		return guardInterval
	}
	return cadence.Longest
}

// watchEnds returns when the wake stops checking an announced window. A guard
// lasts as long as its rules reach, as through the nights after a pour.
func (p *Plan) watchEnds(w Announcement) time.Time {
	switch {
	case p.Job != nil:
		return p.jobWatchEnds(w)
	case p.Hazard:
		return timeutil.Earlier(w.End, p.ExpiresAt)
	case p.Guard:
		return w.End.Add(timeutil.Hours(p.Needs.After))
	}
	return w.Start
}

// onlyWatches reports whether the wake checks an announced window, and looks for
// no other window.
func (p *Plan) onlyWatches(s *State) bool { return s.Status == spec.Watching && !p.Repeat }

// nextWatchCheck returns when to check an announced window again. One check comes
// just before the window or a step starts, while a revocation can still stop the work.
func (p *Plan) nextWatchCheck(w Announcement, in Input, now time.Time) time.Time {
	schedule := cadence.Schedule{Lead: p.watchInterval(), Last: p.watchEnds(w), Beat: in.Anchor}
	next := p.soonerIfMarginal(schedule.Idle(now), w.Window, in.Chances, now)
	schedule.Lead = warningInterval
	for _, start := range p.Progress(w, now).Starts {
		if p.ReadsWarnings() && !in.Forecast.Absent.Has(rule.Warning) && (p.Guard || start.After(now)) {
			next = timeutil.Earlier(next, timeutil.Later(schedule.Idle(now), start.Add(-optionalWarningsFrom)))
		}
		if lastCall := start.Add(-cadence.LastCall); lastCall.After(now) {
			return timeutil.Earlier(next, lastCall)
		}
	}
	return next
}

// badNews returns the event that takes back an announced window, or "" if the
// window stands. Only a known value takes a window back, never a missing one.
func (p *Plan) badNews(w Announcement, f *Forecast, now time.Time) webhook.EventType {
	if f.Job != nil {
		return p.badNewsOfJob(w, f, now)
	}
	if !p.Guard || now.Before(w.Start) {
		if p.Set.Judge(f.Series, w.Start, p.ForHours) == rule.Fails {
			return webhook.Revoked
		}
	} else if now.Before(p.watchEnds(w)) && p.Set.FailsFrom(f.Series, w.Start, p.ForHours, now) {
		return webhook.Interrupted
	}
	return ""
}

// takeBackFailed takes back the first watched window that has failed.
func (p *Plan) takeBackFailed(s State, f *Forecast, now time.Time) (Result, bool) {
	for i, a := range s.Announced {
		if !a.Watched || now.After(p.watchEnds(a)) {
			continue
		}
		event := p.badNews(a, f, now)
		if event == "" {
			continue
		}
		if event == webhook.Interrupted {
			s.InterruptedAt = now
		}
		if event == webhook.Interrupted && !p.Repeat { // the work that the wake waited for has begun
			s.Revised, s.Unproven = false, false
			s.finish()
			return withEvent(s, event, &a), true
		}
		if s.Expected == nil {
			s.recordSighting(nil, true, now)
		}
		return p.takeBack(s, i, event, now), true
	}
	return Result{}, false
}

// takeBack sends an event that ends an announced window. The window's clear run is
// forgotten, so that what is left of it can be announced as a new run.
func (p *Plan) takeBack(s State, index int, event webhook.EventType, now time.Time) Result {
	lost := s.Announced[index]
	s.Announced = slices.Delete(slices.Clone(s.Announced), index, index+1)
	s.Due = now // a commit holds one event, so the rest waits for a check of its own
	p.followWatched(&s)
	return withEvent(s, event, &lost)
}

// followWatched makes a live wake's status agree with the windows that it watches.
func (p *Plan) followWatched(s *State) {
	watches := slices.ContainsFunc(s.Announced, isWatched)
	s.Revised, s.Unproven, s.Status = s.Revised && watches, s.Unproven && s.Revised && watches, spec.Pending
	if watches && (p.Watch || !p.Repeat) {
		s.Status = spec.Watching
	}
}
