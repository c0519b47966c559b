package decision

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// Result is a decision. The caller commits it as it is.
type Result struct {
	State State
	Event webhook.EventType // to be committed with State
	About *Announcement     // the window that Event announces or takes back
	Spell *Spell            // for a warning of a hazard
	Gap   *webhook.Gap      // for wake.no_forecast

	// QueueRank orders the wakes that fall due at the same instant because they
	// wait for the same paced call. Lower comes first.
	QueueRank int
}

// withEvent returns the result of a change that sends an event. about may be nil.
func withEvent(s State, event webhook.EventType, about *Announcement) Result {
	s.Sequence++
	return Result{State: s, Event: event, About: about}
}

// Decide returns what becomes of a live wake after a check.
func (p *Plan) Decide(s State, in Input, now time.Time) Result {
	s.Calls += in.Calls
	if in.Failure == nil || in.Failure.Kind != OverBudget {
		s.Checks++
	}
	if result, ok := p.revokeRevised(s, nil, now); ok {
		return result
	}
	if p.Overdue(&s, now) {
		return p.Settle(s)
	}
	s.forgetLeap(now)
	p.noteGap(&s, now)
	if p.Hazard && in.Failure == nil {
		if lacking := p.Lacking(in.Forecast, now); lacking != "" { // it is as blind as with no forecast
			in.Failure = &Failure{Kind: NoCoverage, Message: lacking}
		}
	}
	if in.Failure != nil {
		if result, ok := p.takeBackWithoutForecast(s, in, now); ok {
			return result
		}
		return p.tellIfBlind(p.warnOfReading(p.afterFailure(s, in.Failure, now), in.Measured, now), now)
	}
	if result, ok := p.tellOfAbsence(s, now); ok {
		return result
	}
	if s.LastForecast.newerThan(in.Forecast, now) {
		s.Due = p.schedule(&s, in.Anchor).At(now, now.Add(min(cadence.Shortest, p.watchInterval())))
		s.Due = p.fitNotifyHours(s.Due, now, in.Forecast.Location)
		return Result{State: s}
	}
	newFetch := in.Forecast.Source != s.LastForecast.Source || !in.Forecast.FetchedAt.Equal(s.LastForecast.FetchedAt)
	s.LastForecast, s.Error, s.Failures = p.describe(in.Forecast, now), nil, 0
	s.MissedSince, s.Outlook, s.Blind = time.Time{}, Outlook{}, false
	if p.Hazard {
		return p.decideHazard(s, in, newFetch, now)
	}
	return p.judge(s, in, newFetch, now)
}

// judge decides on the forecast itself. A repeating wake goes on looking for clear
// runs while it checks the windows that it has announced.
func (p *Plan) judge(s State, in Input, newFetch bool, now time.Time) Result {
	if s.Revised {
		return p.review(s, in, newFetch, now)
	}
	if result, ok := p.takeBackFailed(s, in.Forecast, now); ok {
		return result
	}
	s.Announced = p.moveSteps(s.Announced, in.Forecast, now)
	if p.Repeat {
		s.Status = spec.Pending
		s.watchOnly(func(a Announcement) bool { return !now.After(p.watchEnds(a)) })
	}
	var result Result
	switch {
	case p.onlyWatches(&s), p.Repeat && p.Watch && now.After(p.lastAnnouncement(&s)):
		s.Due = p.lastUsefulCheck(&s).Add(time.Millisecond)
		result = Result{State: s}
	default:
		result = p.lookForWindow(s, in, newFetch, now)
	}
	next := &result.State
	for _, a := range next.Watched() {
		next.Status, next.Due = spec.Watching, timeutil.Earlier(next.Due, p.nextWatchCheck(a, in, now))
	}
	return result
}

// afterFailure notes why a check got no forecast, and sets when to try again.
func (p *Plan) afterFailure(s State, failure *Failure, now time.Time) Result {
	s.MissedSince = timeutil.Earlier(now, p.UncheckedSince(&s))
	s.Error = &spec.CheckError{At: now, Kind: string(failure.Kind), Message: failure.Message}
	schedule := p.schedule(&s, time.Time{})
	retryAt := timeutil.Earlier(timeutil.Later(failure.RetryAt, now.Add(time.Second)), now.Add(cadence.Longest))
	switch {
	case failure.Kind == OverBudget && failure.Paced && p.worth(&s, now) < worthWaitingFor:
		s.Due = p.afterSkipping(&s, now)
	case failure.Kind == OverBudget, failure.Outage:
		s.Due = schedule.At(now, retryAt)
	case failure.Kind == Transient:
		s.Failures++
		s.Due = schedule.At(now, timeutil.Later(retryAt, schedule.Retry(now, s.Failures, failure.SiteKey)))
	default:
		s.Due = schedule.At(now, now.Add(cadence.Longest))
	}
	if interval := p.watchInterval(); s.Status == spec.Watching && interval < cadence.Longest && failure.Kind != OverBudget {
		s.Due = timeutil.Earlier(s.Due, now.Add(interval)) // a guard never backs off further than it sleeps
	}
	for _, w := range s.Watched() {
		if s.Unproven && w.Start.After(now) {
			s.Due = timeutil.Earlier(s.Due, w.Start) // to be revoked then, if there is still no forecast
		}
	}
	if failure.Paced {
		return Result{State: s, QueueRank: p.Priority(&s, now).rank()}
	}
	return Result{State: s}
}

// newerThan reports whether the last forecast is newer than f, from the same
// source. A stored time in the future comes from a clock that has since been
// corrected, and is ignored.
func (last LastForecast) newerThan(f *Forecast, now time.Time) bool {
	newer := func(stored, fetched time.Time) bool { return stored.After(fetched) && !stored.After(now) }
	return f.Source == last.Source &&
		(newer(madeAt(last.IssuedAt, last.FetchedAt), madeAt(f.IssuedAt, f.FetchedAt)) || newer(last.FetchedAt, f.FetchedAt))
}

// madeAt returns when a forecast was made. Some sources give an issue time only
// for an old copy, so a forecast without an issue time is as new as its fetch.
func madeAt(issued, fetched time.Time) time.Time {
	if issued.IsZero() {
		return fetched
	}
	return issued
}

// describe returns what the state remembers of a forecast.
func (p *Plan) describe(f *Forecast, now time.Time) LastForecast {
	lastStart := f.grid().roundDown(p.ExpiresAt.Add(-timeutil.Hours(p.Length())))
	return LastForecast{
		CheckedAt: now, Source: f.Source, Zone: f.Zone, IssuedAt: f.IssuedAt.UTC(), FetchedAt: f.FetchedAt, LastStart: lastStart,
	}
}

// lookForWindow chooses a window, and announces it if it is within the lead and
// has been seen on enough checks.
func (p *Plan) lookForWindow(s State, in Input, newFetch bool, now time.Time) Result {
	s.Error = p.lackingError(in.Forecast, now)
	s.Announced = p.extendAnnounced(s.Announced, in.Forecast, now)
	runs := p.unannouncedRuns(s.Announced, in.Forecast, now)
	if p.Confirmations > 1 {
		runs = p.confirmableRuns(s, runs, newFetch, now)
	}
	choice := p.afterRevocation(&s).chooseWindow(runs, in.Chances)
	s.recordSighting(choice.Window, newFetch, now)
	s.ExpectedSteps = in.Forecast.StepStarts(choice.Window)

	near := choice.Window != nil && p.AnnounceAt(choice.Window.Start, now, in.Forecast.Location).Equal(now)
	switch {
	case near && s.Streak >= p.Confirmations:
		return p.announce(s, in, now)
	case near:
		s.Reason = webhook.Unconfirmed
	case choice.Window != nil && p.withinLead(choice.Window.Start, now):
		s.Reason = webhook.OutsideNotifyHours
	case choice.TooUnlikely:
		s.Reason = webhook.LowConfidence
	}
	if p.Overdue(&s, now) {
		return p.Settle(s)
	}
	s.Due = p.fitNotifyHours(p.nextCheck(&s, in, choice, now), now, in.Forecast.Location)
	s.Due = timeutil.Later(s.Due, p.FirstCheck(now)) // an update brings a check before its time
	s.Outlook = p.outlook(&s, in, now)
	return Result{State: s}
}

// announce sends wake.met for the expected window. The wake then goes on to the
// next clear run, watches the window, or settles.
func (p *Plan) announce(s State, in Input, now time.Time) Result {
	a := Announcement{Window: *s.Expected, Steps: s.ExpectedSteps}
	a.Watched = p.Watch && (p.Repeat || p.watchEnds(a).After(now))
	a.Chance, s.Basis = p.StatedChance(in.Chances, a.Window)
	a.Likeliest = p.Likeliest(a.Window, in.Chances)
	s.Announced = append(slices.Clip(s.Announced), a)
	s.Expected, s.Streak, s.Reason = nil, 0, ""
	switch {
	case p.Repeat:
		s.Due = p.fitNotifyHours(p.checkForNextRun(&s, in, now), now, in.Forecast.Location)
		s.Outlook = p.outlook(&s, in, now)
	case a.Watched:
		s.Due = p.nextWatchCheck(a, in, now)
	default:
		s.finish()
	}
	return withEvent(s, webhook.Met, &a)
}
