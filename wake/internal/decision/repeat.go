package decision

import (
	"iter"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/rule"
)

// An announced run is remembered this long past its end, in case a later
// forecast makes the run longer.
const rememberRun = 2 * cadence.Longest

// extendAnnounced lengthens each announced run to cover the runs that now touch
// it, and forgets the announced runs that are over.
func (p *Plan) extendAnnounced(announced []Window, series *rule.Series, now time.Time) []Window {
	if len(announced) == 0 {
		return nil
	}
	announced = slices.Clone(announced)
	for run := range p.Set.Runs(series, rule.Search{ForHours: p.ForHours, Earliest: now.Add(-rememberRun), Deadline: p.ExpiresAt}) {
		for i, a := range announced {
			if touches(a, run) {
				announced[i].ClearUntil = Later(a.ClearUntil, run.ClearUntil.UTC())
			}
		}
	}
	return slices.DeleteFunc(announced, func(a Window) bool { return now.Sub(a.ClearUntil) > rememberRun })
}

// unannouncedRuns yields the first window of each clear run that touches no
// announced run.
func (p *Plan) unannouncedRuns(announced []Window, series *rule.Series, now time.Time) iter.Seq[Window] {
	return func(yield func(Window) bool) {
		for run := range p.Set.Runs(series, p.Search(now)) {
			if !slices.ContainsFunc(announced, func(a Window) bool { return touches(a, run) }) && !yield(windowOf(run)) {
				return
			}
		}
	}
}

// touches reports whether two clear runs overlap or meet end to start.
func touches(announced Window, run rule.Window) bool {
	return !run.Start.After(announced.ClearUntil) && !announced.Start.After(run.ClearUntil)
}
