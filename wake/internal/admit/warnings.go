package admit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/station"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
)

// warnings returns what is doubtful in a plan's own terms.
func (a *Admitter) warnings(p *decision.Plan, now time.Time) []string {
	sources, _ := a.Fetcher.Sources(p) // a plan with none has been refused
	overruns := p.Set.Overruns(now.Truncate(time.Hour), predict.ZoneOrUTC(p.Timezone))
	return slices.Concat(unsetSite(p), a.uncheckable(p, sources), overruns, tightDeadline(p, now))
}

func unsetSite(p *decision.Plan) []string {
	if p.Site != (decision.Site{}) {
		return nil
	}
	return []string{"The site is 0,0, in the ocean off West Africa. If that is not meant, the location was left unset."}
}

// uncheckable warns of each rule that reads a metric which none of the sources
// has. Such a rule is not refused if it says "missing ok" or has another side.
func (a *Admitter) uncheckable(p *decision.Plan, sources []forecast.Source) (warnings []string) {
	added := a.Fetcher.AddedMetrics(p)
	if slices.ContainsFunc(sources, func(s forecast.Source) bool { return p.Needs.Metrics&^(s.Info().Metrics|added) == 0 }) {
		return nil
	}
	for _, text := range p.Canonical {
		strict, err := a.Rules.Parse([]string{strings.TrimSuffix(text, " missing ok")}, p.ForHours)
		if err != nil {
			continue // not reached: the rule has parsed before
		}
		lacking, judged := strict.Needs.Metrics&rule.AllMetrics, false
		for _, s := range sources {
			held := s.Info().Metrics | added
			lacking &^= held
			judged = judged || len(strict.Set.UnjudgedWith(held, s.Info().Custom)) == 0
		}
		switch {
		case !judged:
			warnings = append(warnings, fmt.Sprintf("%q can never be checked, and will always pass: no source that can serve this wake (%s) has what it reads.", text, names(sources)))
		case lacking != 0:
			warnings = append(warnings, fmt.Sprintf("Part of %q can never be checked: no source that can serve this wake (%s) has %s.", text, names(sources), lacking))
		}
	}
	return warnings
}

// pastOutOfReach warns of each rule whose span needs more past hours than any of
// the sources says that it has. A preview has the forecast itself to tell by.
func (a *Admitter) pastOutOfReach(p *decision.Plan, now time.Time) (warnings []string) {
	if p.Station != "" && p.Station != station.None {
		return nil // the station has the past hours
	}
	sources, _ := a.Fetcher.Sources(p)
	var past time.Duration
	for _, s := range sources {
		if s.Info().Past == 0 {
			return nil
		}
		past = max(past, s.Info().Past)
	}
	var zone *time.Location // nil until a forecast tells it
	if p.Timezone != "" {
		zone = predict.ZoneOrUTC(p.Timezone)
	}
	start := p.FirstCheck(now).Add(p.FurthestAhead())
	tooFarBack := func(set *rule.Set) bool {
		return timeutil.Hours(set.NeedsAt(p.ForHours, start, zone).Before) > p.FurthestAhead()+past
	}
	if !tooFarBack(p.Set) {
		return nil
	}
	for _, text := range p.Canonical {
		if one, err := a.Rules.Parse([]string{text}, p.ForHours); err == nil && tooFarBack(one.Set) && !strings.HasSuffix(text, " missing ok") {
			warnings = append(warnings, fmt.Sprintf(
				"This wake is all but sure to expire: %q needs more past hours than its sources (%s) give, which is %.0f. Raise lead_hours, name another source, or add `missing ok`.",
				text, names(sources), past.Hours()))
		}
	}
	return warnings
}

func names(sources []forecast.Source) string {
	list := make([]string, len(sources))
	for i, s := range sources {
		list[i] = s.Info().Name
	}
	return strings.Join(list, ", ")
}

// nothingParked tells a caller who repeats the key of a settled wake that no
// event will follow.
func nothingParked(status decision.Status) []string {
	if status.Live() {
		return nil
	}
	return []string{fmt.Sprintf("Nothing new was parked: this key belongs to a wake that is already %s. To wait again, register with a new idempotency_key.", status)}
}
