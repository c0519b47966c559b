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
)

// WatchedWindow is a window that a repeating wake has announced and still checks.
type WatchedWindow struct {
	rule.Window
	Chance *float64 // stated when the window was announced
}

// ReadsWarnings reports whether a rule reads official warnings.
func (r *ParsedRules) ReadsWarnings() bool { return r.Needs.Metrics.Has(rule.Warning) }

// WatchInterval returns the longest time between the checks of an announced window.
func (p *Plan) WatchInterval() time.Duration {
	switch {
	case p.ReadsWarnings():
		return warningInterval
	case p.Guard:
		return guardInterval
	}
	return cadence.Longest
}

// watchEnds returns when the wake stops checking an announced window.
func (p *Plan) watchEnds(w rule.Window) time.Time {
	if p.Guard {
		return w.End
	}
	return w.Start
}

// onlyWatches reports whether the wake checks an announced window, and looks for
// no other window.
func (p *Plan) onlyWatches(s *State) bool { return s.Status == spec.Watching && !p.Repeat }

// nextWatchCheck returns when to check an announced window again. One check comes
// just before the window starts, while a revocation can still stop the work.
func (p *Plan) nextWatchCheck(w rule.Window, in Input, now time.Time) time.Time {
	next := cadence.Schedule{Lead: p.WatchInterval(), Last: p.watchEnds(w), Beat: in.Anchor}.Idle(now)
	next = p.soonerIfMarginal(next, w, in.Chances, now)
	if lastCall := w.Start.Add(-cadence.LastCall); lastCall.After(now) {
		return timeutil.Earlier(next, lastCall)
	}
	return next
}

// badNews returns the event that takes back an announced window, or "" if the
// window stands. Only a known value takes a window back, never a missing one.
func (p *Plan) badNews(w rule.Window, series *rule.Series, now time.Time) webhook.EventType {
	if !p.Guard || now.Before(w.Start) {
		if p.Set.Judge(series, w.Start, p.ForHours) == rule.Fails {
			return webhook.Revoked
		}
	} else if now.Before(w.End) && p.Set.FailsFrom(series, w.Start, p.ForHours, now) {
		return webhook.Interrupted
	}
	return ""
}

// recheckAnnounced checks the one window that a wake has announced. A wake whose
// window is revoked looks for another. A wake whose window is interrupted
// settles, because the work that it waited for has begun.
func (p *Plan) recheckAnnounced(s State, in Input, now time.Time) Result {
	announced := *s.Window
	event := p.badNews(announced, in.Forecast.Series, now)
	switch event {
	case webhook.Revoked:
		s.Status, s.Chance, s.Basis = spec.Pending, nil, ""
		s.recordSighting(nil, true, now)
		s.Due = now // a commit holds one event, so the search resumes in a check of its own
	case webhook.Interrupted:
		s.Status, s.Due, s.InterruptedAt = spec.Met, time.Time{}, now
	default:
		s.Due = p.nextWatchCheck(announced, in, now)
		return Result{State: s}
	}
	return takeBack(s, event, announced)
}

// takeBack returns the result of revoking or interrupting a window.
func takeBack(s State, event webhook.EventType, w rule.Window) Result {
	result := withEvent(s, event)
	result.Lost = &w
	return result
}

// decideStanding decides for a wake that both repeats and watches. Such a wake
// goes on looking for clear runs while it checks the windows that it has announced.
func (p *Plan) decideStanding(s State, in Input, newFetch bool, now time.Time) Result {
	if s.Status == spec.Watching {
		s.Status, s.Window, s.Expected = spec.Pending, s.Expected, nil
	}
	s.Watched = slices.DeleteFunc(slices.Clone(s.Watched), func(w WatchedWindow) bool { return now.After(p.watchEnds(w.Window)) })

	result, ok := p.takeBackWatched(s, in, now)
	switch {
	case ok:
	case now.After(p.lastAnnouncement(&s)):
		s.Due = p.lastUsefulCheck(&s).Add(time.Millisecond)
		result = Result{State: s}
	default:
		result = p.lookForWindow(s, in, newFetch, now)
	}

	next := &result.State
	if result.Event == webhook.Met {
		next.Watched = append(next.Watched, WatchedWindow{*next.Window, next.Chance})
	}
	for _, w := range next.Watched {
		next.Due = timeutil.Earlier(next.Due, p.nextWatchCheck(w.Window, in, now))
	}
	if n := len(next.Watched); n > 0 {
		latest := next.Watched[n-1]
		next.Status, next.Expected, next.Window, next.Chance = spec.Watching, next.Window, &latest.Window, latest.Chance
	}
	return result
}

// takeBackWatched takes back the first of a standing wake's windows that has
// failed. The window's clear run is forgotten, so that what is left of the run
// can be announced as a new run.
func (p *Plan) takeBackWatched(s State, in Input, now time.Time) (Result, bool) {
	for i, w := range s.Watched {
		event := p.badNews(w.Window, in.Forecast.Series, now)
		if event == "" {
			continue
		}
		if event == webhook.Interrupted {
			s.InterruptedAt = now
		}
		s.Watched = slices.Delete(s.Watched, i, i+1)
		s.Announced = slices.DeleteFunc(slices.Clone(s.Announced), func(run rule.Window) bool { return run.Start.Equal(w.Start) })
		if s.Streak == 0 {
			s.recordSighting(nil, true, now)
		}
		s.Due = now // a commit holds one event, so the rest waits for a check of its own
		return takeBack(s, event, w.Window), true
	}
	return Result{}, false
}
