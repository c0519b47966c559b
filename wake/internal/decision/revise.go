package decision

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// Revise returns the state of a live wake whose plan has changed from old to p.
// The wake forgets the window that it expected, and that window's confirmations.
// The windows that it has announced and can still take back go in Watched, whatever
// kind of wake it is, until a check has reviewed them.
func (p *Plan) Revise(old *Plan, s State, now time.Time) State {
	s.Watched = slices.SortedFunc(slices.Values(old.revocable(&s, now)), func(a, b WatchedWindow) int { return a.Start.Compare(b.Start) })
	s.Due, s.Reason, s.Error, s.Failures = now, "", nil, 0
	s.MissedSince, s.Gap, s.Outlook = p.FirstCheck(now), nil, Outlook{}
	s.Expected, s.Streak, s.CountedAt = nil, 0, time.Time{}
	s.LastForecast = LastForecast{Zone: s.LastForecast.Zone}
	if p.Site != old.Site {
		s.LastForecast.Zone, s.Announced = "", nil
	}
	for _, w := range s.Watched {
		if p.Repeat && !slices.ContainsFunc(s.Announced, w.startsWith) {
			s.Announced = append(slices.Clone(s.Announced), w.Window)
		}
	}
	s.Unproven = s.Unproven || p.Site != old.Site || p.Source != old.Source || p.Timezone != old.Timezone ||
		!slices.Equal(p.Rules, old.Rules) || p.RequireConfidence && (!old.RequireConfidence || p.Confidence > old.Confidence)
	return p.underReview(s)
}

func (w WatchedWindow) startsWith(run rule.Window) bool { return run.Start.Equal(w.Start) }

// revocable returns the announced windows that a wake can still take back.
func (p *Plan) revocable(s *State, now time.Time) (windows []WatchedWindow) {
	switch {
	case s.Revised:
		return s.Watched
	case p.onlyWatches(s):
		return []WatchedWindow{{*s.Window, s.Chance}}
	case p.Watch:
		windows = slices.Clone(s.Watched)
	case p.Repeat:
		for _, run := range s.Announced {
			windows = append(windows, WatchedWindow{Window: run})
		}
	}
	return slices.DeleteFunc(windows, func(w WatchedWindow) bool { return now.After(p.watchEnds(w.Window)) })
}

// underReview makes the status and the window agree with Watched.
func (p *Plan) underReview(s State) State {
	s.Status, s.Window, s.Chance = spec.Pending, nil, nil
	if s.Revised = len(s.Watched) > 0; !s.Revised {
		s.Watched, s.Unproven, s.Basis = nil, false, ""
	} else if p.Watch || !p.Repeat {
		latest := s.Watched[len(s.Watched)-1]
		s.Status, s.Window, s.Chance = spec.Watching, &latest.Window, latest.Chance
	}
	return s
}

// DecidedFrom returns the time from which to judge whether new terms leave room
// for a window. That is now, unless the wake has announced a window that fits
// them: the notice of that window has been given already.
func (p *Plan) DecidedFrom(s *State, now time.Time) time.Time {
	if s.Status == spec.Watching && p.fits(*s.Window) {
		return timeutil.Earlier(now, s.Window.Start.Add(-timeutil.Hours(p.MinNoticeHours+p.Confirmations-1)))
	}
	return now
}

// fits reports whether an announced window is long enough, and within the dates.
func (p *Plan) fits(w rule.Window) bool {
	end := w.Start.Add(timeutil.Hours(p.ForHours))
	return !w.Start.Before(p.NotBefore) && !end.After(w.End) && !end.After(p.ExpiresAt)
}

// revokeRevised revokes the first window under review that does not fit the
// plan's dates, that lacks the proof it needs, or that is a second window of a wake
// that no longer repeats. proven may be nil if no proof is to be asked for yet.
func (p *Plan) revokeRevised(s State, proven func(rule.Window) bool, now time.Time) (Result, bool) {
	if !s.Revised {
		return Result{}, false
	}
	for i, w := range s.Watched {
		if (p.Repeat || i == 0) && p.fits(w.Window) && (!s.Unproven || proven == nil || proven(w.Window)) {
			continue
		}
		s.Watched = slices.Delete(slices.Clone(s.Watched), i, i+1)
		s.Announced = slices.DeleteFunc(slices.Clone(s.Announced), w.startsWith)
		s.Due = now // a commit holds one event, so the rest waits for a check of its own
		return takeBack(p.underReview(s), webhook.Revoked, w.Window), true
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
	if in.Forecast == nil || s.Status != spec.Watching {
		return Result{}, false
	}
	var result Result
	if p.Repeat {
		result = p.decideStanding(s, in, false, now)
	} else {
		s.Watched, s.Revised, s.Unproven = nil, false, false // its only window is the one to be lost
		result = p.recheckAnnounced(s, in, now)
	}
	return result, result.Lost != nil
}

// review is the first decision on a forecast for a revised wake that has announced
// windows. Unlike a routine check it does not forgive a missing value, because the
// windows were announced under other rules.
func (p *Plan) review(s State, in Input, newFetch bool, now time.Time) Result {
	proven := func(w rule.Window) bool {
		if w.Start.Before(now) {
			return true // its first hours have left the forecast; a guard judges the rest
		}
		return p.Set.Judge(in.Forecast.Series, w.Start, p.ForHours) == rule.Holds &&
			(!p.RequireConfidence || in.Chances.Chance(p, w.Start) >= p.Confidence)
	}
	if result, ok := p.revokeRevised(s, proven, now); ok {
		return result
	}
	s.Watched = slices.Clone(s.Watched)
	for i := range s.Watched {
		w := &s.Watched[i]
		if w.End = w.Start.Add(timeutil.Hours(p.ForHours)); !w.Start.Before(now) {
			w.Chance, s.Basis = p.StatedChance(in.Chances, w.Start)
		}
	}
	s = p.underReview(s)
	if s.Revised, s.Unproven = false, false; !p.Repeat || !p.Watch {
		s.Watched = nil
	}
	if !p.Repeat && !p.Watch && p.badNews(*s.Window, in.Forecast.Series, now) == "" {
		s.Status, s.Due = spec.Met, time.Time{}
		return Result{State: s} // wake.met was sent when the window was announced
	}
	return p.judge(s, in, newFetch, now)
}
