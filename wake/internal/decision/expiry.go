package decision

import (
	"cmp"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// lastUsefulCheck returns the last time at which a check could change the outcome.
func (p *Plan) lastUsefulCheck(s *State) (last time.Time) {
	if !p.onlyWatches(s) {
		last = p.lastAnnouncement(s)
	}
	for _, a := range s.Announced {
		if a.Watched {
			last = timeutil.Later(last, p.watchEnds(a))
		}
	}
	return last
}

// lastAnnouncement returns the last time at which a window could be announced.
func (p *Plan) lastAnnouncement(s *State) time.Time {
	lastStart := s.LastForecast.LastStart
	if lastStart.IsZero() {
		lastStart = p.ExpiresAt.Add(-timeutil.Hours(p.Length()))
	}
	return lastStart.Add(-timeutil.Hours(p.MinNoticeHours))
}

// Overdue reports whether no forecast could change the wake's outcome any more.
func (p *Plan) Overdue(s *State, now time.Time) bool { return now.After(p.lastUsefulCheck(s)) }

// Settle ends an overdue wake, which needs no forecast.
func (p *Plan) Settle(s State) Result {
	needsNoProof := func(w rule.Window) bool { return !p.startedUnproven(&s, w, w.Start) }
	if result, ok := p.revokeRevised(s, needsNoProof, s.Due); ok {
		return result // no check could show that the window meets the wake's new terms
	}
	s.Revised, s.Unproven = false, false
	if p.onlyWatches(&s) {
		s.finish()
		return Result{State: s} // wake.met was sent when the watching began
	}
	end := p.lastUsefulCheck(&s).Add(time.Millisecond)
	p.noteGap(&s, end)
	if s.Reason = p.reasonToExpire(&s); s.Reason == webhook.NoForecast && s.Gap == nil && !s.lastForecastLacked() {
		s.Gap = new(p.gapUntil(&s, end))
	}
	s.Outlook = Outlook{}
	s.Status, s.Due, s.Streak = spec.Expired, time.Time{}, 0
	s.Announced, s.Expected = nil, nil
	return withEvent(s, webhook.Expired, nil)
}

// reasonToExpire tells whether the weather, the wake's terms or a lack of
// forecasts left the wake without a window.
func (p *Plan) reasonToExpire(s *State) webhook.Reason {
	last := p.lastUsefulCheck(s)
	uncheckedFor := last.Sub(s.LastForecast.CheckedAt)
	switch {
	case s.Blind:
		return webhook.NoForecast
	case p.Repeat && s.Sequence > 0:
		return webhook.Completed
	case s.Checks == 0 && s.Error == nil && !p.UncheckedSince(s).Before(last):
		return webhook.NoWindow // the wake's terms left no time for a first check
	case s.Gap != nil, s.lastForecastLacked():
		return webhook.NoForecast
	case s.LastForecast.CheckedAt.IsZero(), uncheckedFor > cadence.Longest+cadence.LastCall,
		s.Error != nil && uncheckedFor > cadence.Shortest:
		return webhook.NoForecast
	case s.Expected != nil && s.Streak < p.Confirmations:
		return webhook.Unconfirmed
	}
	return cmp.Or(s.Reason, webhook.NoWindow)
}
