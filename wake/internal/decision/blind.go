package decision

import (
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	// A wake that others rely on for bad news says so after this long with no forecast.
	blindAfter = 3 * time.Hour

	// Routine checks are as far apart as that, so the first failure alone is no news.
	failingFor = time.Hour
)

// reliedOn reports whether silence from the wake is taken to mean that no bad
// weather is coming, and its user has not been told otherwise.
func (p *Plan) reliedOn(s *State) bool {
	return !s.Blind && (p.Hazard || p.Guard && s.Status == spec.Watching)
}

// tellIfBlind adds wake.no_forecast to the result of a failed check once the checks
// have failed for long enough. Until then it has the wake checked at that moment.
func (p *Plan) tellIfBlind(result Result, now time.Time) Result {
	s := &result.State
	if !p.reliedOn(s) {
		return result
	}
	due := p.UncheckedSince(s)
	at := due.Add(blindAfter)
	if checked := s.LastForecast.CheckedAt; !checked.IsZero() {
		at = timeutil.Later(checked.Add(blindAfter), due.Add(failingFor))
	}
	if at.After(now) || result.Event != "" { // a check sends one event
		s.Due = timeutil.Earlier(s.Due, timeutil.Later(at, now))
		return result
	}
	gap := p.gapUntil(s, now)
	gap.Cause = s.Error.Message
	return blind(*s, gap)
}

// tellOfAbsence sends wake.no_forecast for hours in which no worker checked the
// wake. The forecast that has now come is judged straight afterwards.
func (p *Plan) tellOfAbsence(s State, now time.Time) (Result, bool) {
	if !p.reliedOn(&s) || now.Sub(p.UncheckedSince(&s)) < blindAfter {
		return Result{}, false
	}
	gap := p.gapUntil(&s, now)
	s.MissedSince, s.Due, s.Error = gap.From, now, nil
	return blind(s, gap), true
}

func blind(s State, gap webhook.Gap) Result {
	s.Blind = true
	result := withEvent(s, webhook.ForecastMissing, s.Current())
	result.Gap = &gap
	return result
}
