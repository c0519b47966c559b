package wake

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/webhook"
)

// This file, aim.go and confirm.go decide. They touch no clock, network or store.

// An announced run is remembered a little past its end, in case it lingers.
const rememberRun = 2 * cadence.Longest

// look is what a check brought back: an outlook, or an error.
type look struct {
	*outlook
	err   *forecast.Error
	calls int
	beat  time.Time // see cadence.Schedule.Beat
}

// lastMoment returns the last time at which a check could change the outcome.
func (p *plan) lastMoment(s *state) time.Time {
	if s.Status == Watching {
		return s.Window.Start
	}
	lastStart := s.Seen.LastStart
	if lastStart.IsZero() {
		lastStart = p.ExpiresAt.Add(-hours(p.ForHours))
	}
	return lastStart.Add(-hours(p.MinNoticeHours))
}

func (p *plan) schedule(s *state, beat time.Time) cadence.Schedule {
	if s.Status == Watching {
		return cadence.Schedule{Lead: cadence.Longest, Last: p.lastMoment(s), Beat: beat}
	}
	return cadence.Schedule{Lead: hours(p.LeadHours), Notice: hours(p.MinNoticeHours), Last: p.lastMoment(s), Beat: beat}
}

// overdue reports whether time alone has settled the wake.
func (p *plan) overdue(s *state, now time.Time) bool { return now.After(p.lastMoment(s)) }

// lapse settles an overdue wake, which takes no forecast.
func (p *plan) lapse(s state) (state, webhook.EventType) {
	if s.Status == Watching {
		s.Status, s.Due = Met, time.Time{}
		return s, "" // its event went out when it began to watch
	}
	s.Reason = p.reasonToExpire(&s)
	s.Status, s.Due, s.Window, s.Streak = Expired, time.Time{}, nil, 0
	return s, webhook.Expired
}

func (p *plan) reasonToExpire(s *state) webhook.Reason {
	unseenFor := p.lastMoment(s).Sub(s.Seen.At)
	switch {
	case p.Repeat && s.Sequence > 0:
		return webhook.Completed
	case s.Checks == 0 && s.Error == nil && !s.Due.Before(p.lastMoment(s)):
		return webhook.NoWindow // it never had the time for one
	case s.Seen.At.IsZero(), unseenFor > cadence.Longest+cadence.LastCall, s.Error != nil && unseenFor > cadence.Shortest:
		return webhook.NoForecast
	case s.Window != nil && s.Streak < p.Confirmations:
		return webhook.Unconfirmed
	}
	return cmp.Or(s.Reason, webhook.NoWindow)
}

// advance returns a live wake's state after a check, and the event, if any,
// that must be committed with it.
func (p *plan) advance(s state, l look, now time.Time) (state, webhook.EventType) {
	s.Calls += l.calls
	if l.err == nil || l.err.Kind != forecast.OverBudget {
		s.Checks++
	}
	switch {
	case p.overdue(&s, now):
		return p.lapse(s)
	case l.err != nil:
		return p.failed(s, l.err, now), ""
	case s.Seen.newerThan(l.forecast, now):
		s.Due = p.schedule(&s, l.beat).At(now, now.Add(cadence.Shortest))
		return s, ""
	}
	fresh := l.forecast.Source != s.Seen.Source || !l.forecast.FetchedAt.Equal(s.Seen.FetchedAt)
	s.Seen, s.Error, s.Failures = p.seen(l.outlook, now), nil, 0
	if s.Status == Watching {
		return p.watch(s, l, now)
	}
	return p.seek(s, l, fresh, now)
}

func (p *plan) failed(s state, err *forecast.Error, now time.Time) state {
	s.Error = &CheckError{At: now, Kind: err.Kind.String(), Message: err.Error()}
	schedule := p.schedule(&s, time.Time{})
	switch err.Kind {
	case forecast.OverBudget:
		s.Due = schedule.At(now, later(err.RetryAt, now.Add(time.Second)))
	case forecast.Transient:
		s.Failures++
		s.Due = schedule.At(now, later(err.RetryAt, schedule.Retry(now, s.Failures, p.site().Cell().String())))
	default:
		s.Due = schedule.At(now, now.Add(cadence.Longest))
	}
	return s
}

// newerThan reports whether f is older than what was seen. Times in the future
// come from a clock that has since been corrected, and count for nothing.
func (s seen) newerThan(f *forecast.Forecast, now time.Time) bool {
	olderBy := func(had, got time.Time) bool { return got.Before(had) && !had.After(now) }
	return f.Source == s.Source && (olderBy(dated(s.IssuedAt, s.FetchedAt), dated(f.IssuedAt, f.FetchedAt)) || olderBy(s.FetchedAt, f.FetchedAt))
}

// dated returns when a forecast was made. Some sources date only an old copy, so
// one with no date is as new as its fetch.
func dated(issued, fetched time.Time) time.Time {
	if issued.IsZero() {
		return fetched
	}
	return issued
}

func (p *plan) seen(o *outlook, now time.Time) seen {
	phase := o.phase()
	lastStart := p.ExpiresAt.Add(-hours(p.ForHours) - phase).Truncate(time.Hour).Add(phase)
	f := o.forecast
	return seen{At: now, Source: f.Source, Zone: f.Zone, IssuedAt: f.IssuedAt.UTC(), FetchedAt: f.FetchedAt, LastStart: lastStart}
}

// watch rechecks the announced hours. Only a value that fails revokes them.
func (p *plan) watch(s state, l look, now time.Time) (state, webhook.EventType) {
	if p.rules.Judge(l.series, s.Window.Start, p.ForHours) != rule.Fails {
		s.Due = p.schedule(&s, l.beat).Idle(now)
		return s, ""
	}
	s.Status, s.Chance, s.Basis = Pending, nil, ""
	s.sight(nil, true, now)
	s.Due = now // a commit holds one event, so the search resumes straight after it
	return s, webhook.Revoked
}

// seek looks for a window, and announces one that is near and confirmed.
func (p *plan) seek(s state, l look, fresh bool, now time.Time) (state, webhook.EventType) {
	s.Announced = p.followRuns(s.Announced, l.series, now)
	runs := p.unannounced(s.Announced, l.series, now)
	if p.Confirmations > 1 {
		runs = p.confirmable(s, runs, fresh, now)
	}
	target := p.aim(runs, l.outlook)
	s.sight(target.window, fresh, now)

	near := target.window != nil && target.window.Start.Sub(now) <= hours(p.LeadHours)
	switch {
	case near && s.Streak >= p.Confirmations:
		return p.announce(s, l, now), webhook.Met
	case near:
		s.Reason = webhook.Unconfirmed
	case target.doubted:
		s.Reason = webhook.LowConfidence
	}
	if p.overdue(&s, now) {
		return p.lapse(s)
	}
	s.Due = p.nextCheck(&s, l, target, now)
	return s, ""
}

func (p *plan) nextCheck(s *state, l look, target target, now time.Time) time.Time {
	schedule := p.schedule(s, l.beat)
	if s.Window != nil && s.Streak < p.Confirmations {
		// The checks still owed must be done by the time the window is near.
		start := s.Window.Start.Add(-hours(p.Confirmations - s.Streak - 1))
		next := schedule.Confirming(now, s.CountedAt)
		if start.Sub(now) > schedule.Lead {
			next = later(next, schedule.Toward(now, start))
		}
		return next
	}
	switch {
	case p.Confidence > 0:
		return p.confidentCheck(schedule, l.outlook, target, now)
	case s.Window != nil:
		return schedule.Toward(now, s.Window.Start)
	}
	return schedule.Idle(now)
}

func (p *plan) announce(s state, l look, now time.Time) state {
	s.Reason = ""
	s.Chance, s.Basis = l.statedChance(p, s.Window.Start)
	switch {
	case p.Repeat:
		s.Announced = append(s.Announced, *s.Window)
		s.Streak = 0
		schedule := p.schedule(&s, l.beat)
		s.Due = schedule.Idle(now)
		for next := range p.unannounced(s.Announced, l.series, now) {
			// Its count starts afresh, and if that is due already, starts now.
			start := next.Start.Add(-hours(p.Confirmations - 1))
			if s.Due = schedule.Toward(now, start); p.Confirmations > 1 && start.Sub(now) <= schedule.Lead {
				s.Due = now
			}
			break
		}
	case p.Watch && s.Window.Start.After(now):
		s.Status = Watching
		s.Due = p.schedule(&s, l.beat).Idle(now)
	default:
		s.Status, s.Due = Met, time.Time{}
	}
	return s
}

// followRuns widens each announced run to the runs that now touch it, and
// forgets those that are over.
func (p *plan) followRuns(announced []Window, x *rule.Series, now time.Time) []Window {
	if len(announced) == 0 {
		return nil
	}
	announced = slices.Clone(announced)
	for run := range p.rules.Runs(x, rule.Search{ForHours: p.ForHours, Earliest: now.Add(-rememberRun), Deadline: p.ExpiresAt}) {
		for i, a := range announced {
			if touches(a, run) {
				announced[i].ClearUntil = later(a.ClearUntil, run.ClearUntil.UTC())
			}
		}
	}
	return slices.DeleteFunc(announced, func(a Window) bool { return now.Sub(a.ClearUntil) > rememberRun })
}

// unannounced yields the first window of each clear run that is still news.
func (p *plan) unannounced(announced []Window, x *rule.Series, now time.Time) iter.Seq[Window] {
	return func(yield func(Window) bool) {
		for run := range p.rules.Runs(x, p.search(now)) {
			if !slices.ContainsFunc(announced, func(a Window) bool { return touches(a, run) }) && !yield(windowOf(run)) {
				return
			}
		}
	}
}

func touches(a Window, run rule.Window) bool {
	return !run.Start.After(a.ClearUntil) && !a.Start.After(run.ClearUntil)
}
