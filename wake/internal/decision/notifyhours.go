package decision

import (
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
)

// notifyHours returns the local hours in which wake.met may be decided.
func (p *Plan) notifyHours() DailyHours {
	hours, _ := ParseDailyHours(p.NotifyBetween) // it was checked at registering
	return hours
}

// NeedsZone reports whether deciding needs the site's time zone.
func (p *Plan) NeedsZone() bool { return p.Needs.Zone || p.NotifyBetween != "" }

// CanNotify reports whether the notify hours are open at some time at which a
// wake registered now could announce a window.
func (p *Plan) CanNotify(now time.Time, zone *time.Location) bool {
	hours := p.notifyHours()
	return hours.Includes(now, zone) || !hours.NextChange(now, zone).After(p.lastAnnouncement(&State{}))
}

// AnnounceAt returns the first time, from now on, at which a window that begins
// at start may be announced. That is when the window comes within the lead, unless
// that moment is outside the notify hours. The moment then moves to just before
// the hours close or, if they have closed already, to when they open.
// A warning waits for them to open only if that is well before its spell.
func (p *Plan) AnnounceAt(start, now time.Time, zone *time.Location) time.Time {
	at, hours := timeutil.Later(now, start.Add(-timeutil.Hours(p.LeadHours))), p.notifyHours()
	if hours.Includes(at, zone) {
		return at
	}
	opens := hours.NextChange(at, zone)
	if closes := hours.lastClose(now, at, zone); !closes.IsZero() {
		return timeutil.Later(now, closes.Add(-cadence.LastCall))
	}
	if p.Hazard && start.Sub(opens) < noticeAfterHolding {
		return at
	}
	return opens
}

// lastClose returns the last time in (from, until] at which the hours close, or
// zero if they do not close then.
func (h DailyHours) lastClose(from, until time.Time, zone *time.Location) (closes time.Time) {
	t := timeutil.Later(from, until.Add(-2*day))
	for t = h.NextChange(t, zone); !t.After(until); t = h.NextChange(t, zone) {
		if !h.Includes(t, zone) {
			closes = t
		}
	}
	return closes
}

// fitNotifyHours brings a pending wake's next check forward, so that the wake is
// checked just before its notify hours close and again when they open. The first
// of those checks announces what the night would bring within the lead, and the
// second what was first seen in the night.
func (p *Plan) fitNotifyHours(next, now time.Time, zone *time.Location) time.Time {
	hours := p.notifyHours()
	if hours.always() {
		return next
	}
	change := hours.NextChange(now, zone)
	if !hours.Includes(now, zone) {
		return timeutil.Earlier(next, change)
	}
	if lastCall := change.Add(-cadence.LastCall); lastCall.After(now) {
		return timeutil.Earlier(next, lastCall)
	}
	return timeutil.Earlier(next, hours.NextChange(change, zone))
}
