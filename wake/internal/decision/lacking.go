package decision

import (
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// NoCoverage is the kind of error for a forecast that cannot judge the rules.
const NoCoverage FailureKind = "no_coverage"

// FurthestAhead returns how far ahead of a check a window can start and still be
// announced by that check.
func (p *Plan) FurthestAhead() time.Duration {
	return min(timeutil.Hours(p.LeadHours), p.ExpiresAt.Sub(p.CreatedAt)-timeutil.Hours(p.ForHours))
}

// Lacking tells what a forecast lacks, so that the wake could not fire on it in
// any weather. It returns "" if the forecast lacks nothing of the kind.
func (p *Plan) Lacking(f *Forecast, now time.Time) string {
	if f.Job != nil {
		return p.stepLacking(f, now)
	}
	if rules := p.Set.Unjudged(^f.Absent); len(rules) > 0 {
		if metrics := p.Needs.Metrics & rule.AllMetrics & f.Absent; metrics != 0 {
			return fmt.Sprintf("%s has no %s for this site, so it cannot judge %q; name another source", f.Source, metrics, rules[0])
		}
		return fmt.Sprintf("%s has no values for %q at this site", f.Source, rules[0])
	}
	if rules := p.Set.BeginBefore(f.Series); len(rules) > 0 {
		return fmt.Sprintf("%s has no hours as far back as %q needs; "+
			"name a source or a station that has, or add `missing ok` to count the hours there are", f.Source, rules[0])
	}
	if p.Needs.Before == 0 {
		return ""
	}
	start := f.grid().roundDown(now.Add(p.FurthestAhead()))
	if p.firstJudgedStart(f.Series).After(start) && !p.Set.Judgeable(f.Series, start, p.ForHours) {
		return fmt.Sprintf("%s has too few past hours of %s for a rule that looks %d h back from a window within the lead; "+
			"raise lead_hours, or name another source", f.Source, p.Needs.Metrics, p.Needs.Before)
	}
	return ""
}

// lackingError returns the error to note after a check on f, or nil.
func (p *Plan) lackingError(f *Forecast, now time.Time) *spec.CheckError {
	if message := p.Lacking(f, now); message != "" {
		return &spec.CheckError{At: now, Kind: string(NoCoverage), Message: message}
	}
	return nil
}

// lastForecastLacked reports whether the last check got a forecast that could
// not judge the rules.
func (s *State) lastForecastLacked() bool {
	return s.Error != nil && s.Error.Kind == string(NoCoverage) && s.Error.At.Equal(s.LastForecast.CheckedAt)
}
