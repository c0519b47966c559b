package wake

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/check"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/observe"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
)

// warnings returns what is doubtful in a plan's own terms.
func (e *Engine) warnings(p *decision.Plan, now time.Time) []string {
	uncheckable := ofEachStep(p, func(step *decision.Plan) []string {
		sources, _ := e.fetcher.Sources(step) // a plan with none has been refused
		return e.uncheckable(step, sources)
	})
	overruns := p.Set.Overruns(now.Truncate(time.Hour), predict.ZoneOrUTC(p.Timezone))
	return slices.Concat(p.Notes, unsetSite(p), uncheckable, overruns, tightDeadline(p, now), looksLikeAWarning(p))
}

func unsetSite(p *decision.Plan) []string {
	if p.Site != (forecast.Site{}) {
		return nil
	}
	return []string{"The site is 0,0, in the ocean off West Africa. If that is not meant, the location was left unset."}
}

// uncheckable warns of each rule that reads a metric which none of the sources
// has. Such a rule is not refused if it says "missing ok" or has another side.
func (e *Engine) uncheckable(p *decision.Plan, sources []forecast.Source) (warnings []string) {
	added := e.fetcher.AddedMetrics(p)
	if slices.ContainsFunc(sources, func(s forecast.Source) bool { return p.Needs.Metrics&^(s.Info().Metrics|added) == 0 }) {
		return nil
	}
	for _, text := range p.Canonical {
		strict, err := e.rules.Parse([]string{strings.TrimSuffix(text, " missing ok")}, p.ForHours)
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
			warnings = append(warnings, fmt.Sprintf("%q can never be checked, and will always pass: "+
				"no source that can serve this wake (%s) has what it reads.", text, sourceNames(sources)))
		case lacking != 0:
			warnings = append(warnings, fmt.Sprintf("Part of %q can never be checked: no source that can serve this wake (%s) has %s.",
				text, sourceNames(sources), lacking))
		}
	}
	return warnings
}

// pastOutOfReach warns of each rule whose span needs more past hours than any of
// the sources says that it has. A preview has the forecast itself to tell by.
func (e *Engine) pastOutOfReach(p *decision.Plan, now time.Time) (warnings []string) {
	if p.Station != "" && p.Station != forecast.NoStation {
		return nil // the station has the past hours
	}
	sources, _ := e.fetcher.Sources(p)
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
		if one, err := e.rules.Parse([]string{text}, p.ForHours); err == nil &&
			tooFarBack(one.Set) && !strings.HasSuffix(text, " missing ok") {
			warnings = append(warnings, fmt.Sprintf(
				"This wake is all but sure to expire: %q needs more past hours than its sources (%s) give, which is %.0f. "+
					"Raise lead_hours, name another source, or add `missing ok`.",
				text, sourceNames(sources), past.Hours()))
		}
	}
	return warnings
}

func sourceNames(sources []forecast.Source) string {
	list := make([]string, len(sources))
	for i, s := range sources {
		list[i] = s.Info().Name
	}
	return strings.Join(list, ", ")
}

// tightDeadline warns of a wake whose window fits before the deadline, but not
// if the window starts on the hour. Such a wake is not refused, because some
// sources' hours begin at half past.
func tightDeadline(p *decision.Plan, now time.Time) (warnings []string) {
	confirmed := p.FirstCheck(now.Truncate(time.Second)).Add(timeutil.Hours(p.Confirmations - 1))
	if end := timeutil.RoundUp(p.Search(confirmed).Earliest, time.Hour).Add(timeutil.Hours(p.Length())); end.After(p.ExpiresAt) {
		return []string{fmt.Sprintf("This wake is all but sure to expire: "+
			"forecast hours begin on the hour, so its first window would end at %s, after the deadline. Raise within_hours or expires_at.",
			end.Format(time.RFC3339))}
	}
	return nil
}

// cachedWarning is the last answer to whether a worker is running.
type cachedWarning struct {
	text   string
	readAt time.Time
}

// workerWarning warns if no worker is running on the store. It spares most
// registrations a read.
func (e *Engine) workerWarning(ctx context.Context, now time.Time) []string {
	w := e.workerStatus.Load()
	// A warning is soon read again, so that it ends when a worker starts.
	if w == nil || !timeutil.Recent(w.readAt, now, countLasts) || w.text != "" && !timeutil.Recent(w.readAt, now, time.Second) {
		w = &cachedWarning{e.monitor().Warning(ctx, now), now}
		if ctx.Err() != nil {
			return nil
		}
		e.workerStatus.Store(w)
	}
	if w.text == "" {
		return nil
	}
	return []string{w.text}
}

func (e *Engine) monitor() check.Monitor {
	return check.Monitor{Store: e.db, StoreName: e.cfg.StoreName}
}

// notice returns what the operator must know of a source, unless it has been said.
// An owner cannot act on it, and a caller's transaction may hold the store's only writer.
func (e *Engine) notice(ctx context.Context, source string) []string {
	if e.owner != "" || e.inTx {
		return nil
	}
	return appendNew(nil, e.cfg.Forecast.Notice(ctx, source))
}

// unsentStation warns of a station that has never sent anything.
func (e *Engine) unsentStation(ctx context.Context, p *decision.Plan) []string {
	if e.inTx { // the read would take a second connection
		return nil
	}
	if warning := e.judge.Stations.Unsent(ctx, observe.SubjectOf(p)); warning != "" {
		return []string{warning}
	}
	return nil
}
