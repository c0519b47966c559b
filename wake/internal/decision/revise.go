package decision

import (
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// A site that moves further than this, about a kilometre, is another place, and
// its crew must be told.
const samePlaceDegrees = 0.01

// Revise returns the state of a live wake whose plan has changed from old to p.
// The wake forgets the window that it expected, and that window's confirmations.
// It watches the windows that it can still take back, whatever kind of wake it is,
// until a check has reviewed them.
func (p *Plan) Revise(old *Plan, s State, now time.Time) State {
	moved := max(math.Abs(p.Site.Lat-old.Site.Lat), math.Abs(p.Site.Lng-old.Site.Lng)) > samePlaceDegrees
	otherWeather := p.Site != old.Site || p.Source != old.Source || p.Timezone != old.Timezone ||
		!slices.Equal(p.Rules, old.Rules) || !p.sameSteps(old)
	otherTargets := !slices.Equal(p.Targets(), old.Targets())
	if old.Hazard && (!p.Hazard || otherWeather || otherTargets || p.ForHours != old.ForHours) {
		s.Announced = nil // to withdraw them would sound an all-clear, so any that still apply are sent again
	}
	var standing []Announcement
	for _, a := range s.Announced {
		if old.Repeat && !s.Revised {
			a.Watched = (a.Watched || !old.Watch) && !now.After(old.watchEnds(a))
		}
		if !p.sameSteps(old) || p.ForHours != old.ForHours {
			a.Steps = p.begunSteps(a, now)
		}
		if a.Watched && moved && a.MovedFrom == nil {
			a.MovedFrom = new(old.Condition().Location)
		}
		if a.Watched || !moved && p.Hazard == old.Hazard {
			standing = append(standing, a)
		}
	}
	s.Announced, s.Revised = standing, !old.Hazard
	s.Due, s.Reason, s.Error, s.Failures = now, "", nil, 0
	s.MissedSince, s.Gap, s.Outlook = p.FirstCheck(now), nil, Outlook{}
	s.Expected, s.Streak, s.CountedAt = nil, 0, time.Time{}
	s.LastForecast = LastForecast{Zone: s.LastForecast.Zone}
	if p.Site != old.Site {
		s.LastForecast.Zone = ""
	}
	s.Unproven = s.Unproven || otherWeather || p.RequireConfidence && (!old.RequireConfidence || p.Confidence > old.Confidence)
	if otherTargets {
		for i, a := range s.Announced {
			s.Announced[i].Told = joinTargets(a.Told, old.targetsOrDefault())
		}
	}
	p.followWatched(&s)
	return s
}

// DecidedFrom returns the time from which to judge whether new terms leave room
// for a window. That is now, unless the wake has announced a window that fits
// them: the notice of that window has been given already.
func (p *Plan) DecidedFrom(s *State, now time.Time) time.Time {
	if s.Status == spec.Watching && p.fits(s.Latest().Window) {
		return timeutil.Earlier(now, s.Latest().Start.Add(-timeutil.Hours(p.MinNoticeHours+p.Confirmations-1)))
	}
	return now
}

// fits reports whether an announced window is long enough, and within the dates.
func (p *Plan) fits(w rule.Window) bool {
	end := w.Start.Add(timeutil.Hours(p.ForHours))
	return !p.Hazard && !w.Start.Before(p.NotBefore) && !end.After(w.End) && !w.Start.Add(timeutil.Hours(p.Length())).After(p.ExpiresAt)
}

// revokeRevised revokes the first window under review that was for another place,
// that does not fit the plan's dates, that lacks the proof it needs, or that is a
// second window of a wake that no longer repeats. proven may be nil if no proof is
// to be asked for yet.
func (p *Plan) revokeRevised(s State, proven func(rule.Window) bool, now time.Time) (Result, bool) {
	first := slices.IndexFunc(s.Announced, isWatched)
	for i, a := range s.Announced {
		if !s.Revised || !a.Watched {
			continue
		}
		stands := a.MovedFrom == nil && (p.Repeat || i == first) && p.fits(a.Window)
		if !stands || s.Unproven && proven != nil && !proven(a.Window) {
			return p.takeBack(s, i, webhook.Revoked, now), true
		}
	}
	return Result{}, false
}

// startedUnproven reports whether a window under review has started since the
// update, with no forecast to show that it meets the new terms. One that was under
// way before the update needs no proof: a guard judges its hours as they come.
func (p *Plan) startedUnproven(s *State, w rule.Window, now time.Time) bool {
	return !w.Start.Before(p.UncheckedSince(s)) && !w.Start.After(now)
}

// takeBackWithoutForecast takes back an announced window after a check that got
// only part of a forecast, or none. Part of a forecast may announce no window.
func (p *Plan) takeBackWithoutForecast(s State, in Input, now time.Time) (Result, bool) {
	if result, ok := p.revokeRevised(s, func(w rule.Window) bool { return !p.startedUnproven(&s, w, now) }, now); ok {
		return result, true
	}
	if in.Forecast == nil || p.Hazard || s.Status != spec.Watching {
		return Result{}, false
	}
	return p.takeBackFailed(s, in.Forecast, now)
}

// review is the first decision on a forecast for a revised wake that has announced
// windows. Unlike a routine check it does not forgive a missing value, because the
// windows were announced under other rules.
func (p *Plan) review(s State, in Input, newFetch bool, now time.Time) Result {
	proven := func(w rule.Window) bool {
		if w.Start.Before(now) {
			return true // its first hours have left the forecast; a guard judges the rest
		}
		return p.verdict(in.Forecast, w.Start) == rule.Holds &&
			(!p.RequireConfidence || in.Chances.Chance(p, w.Start) >= p.Confidence)
	}
	if result, ok := p.revokeRevised(s, proven, now); ok {
		return result
	}
	s.Announced, s.Revised, s.Unproven = slices.Clone(s.Announced), false, false
	for i := range s.Announced {
		a := &s.Announced[i]
		if !a.Watched {
			continue
		}
		a.End, a.Watched = a.Start.Add(timeutil.Hours(p.ForHours)), p.Watch || !p.Repeat
		if !a.Start.Before(now) {
			a.Steps = in.Forecast.StepStarts(&a.Window)
			a.Chance, s.Basis = p.StatedChance(in.Chances, a.Window)
		}
	}
	if !p.Repeat && !p.Watch && p.badNews(*s.Current(), in.Forecast, now) == "" {
		s.Announced = p.moveSteps(s.Announced, in.Forecast, now)
		s.finish()
		return Result{State: s} // wake.met was sent when the window was announced
	}
	return p.judge(s, in, newFetch, now)
}
