package decision

import (
	"iter"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// An announced run is remembered this long past its end, in case a later
	// forecast makes the run longer.
	rememberRun = 2 * cadence.Longest

	// This many hours of bad weather end an announced run, and what follows them is
	// a new run. Fewer are a flicker. Forecasts often move the start of a run, so
	// where no part of the run is seen before them, they must last until well after
	// its announced start.
	hoursToSplitRun, hoursToLoseStart = 6, 24
)

// extendAnnounced ends each announced run where bad weather now splits it,
// lengthens it to cover the runs that touch it, and forgets the announced runs
// that are over.
func (p *Plan) extendAnnounced(announced []Announcement, f *Forecast, now time.Time) []Announcement {
	if len(announced) == 0 {
		return nil
	}
	announced = slices.Clone(announced)
	for i, a := range announced {
		announced[i].ClearUntil = p.unsplitUntil(a.Window, f)
	}
	for run := range p.Runs(f, rule.Search{ForHours: p.ForHours, Earliest: now.Add(-rememberRun), Deadline: p.ExpiresAt}) {
		for i, a := range announced {
			if touches(a.Window, run) {
				announced[i].ClearUntil = timeutil.Later(a.ClearUntil, run.ClearUntil.UTC())
			}
		}
	}
	return slices.DeleteFunc(announced, func(a Announcement) bool { return !a.Watched && now.Sub(a.ClearUntil) > rememberRun })
}

// unsplitUntil returns where an announced run ends in a later forecast. Only known
// values can split a run.
func (p *Plan) unsplitUntil(a rule.Window, f *Forecast) time.Time {
	// One bad hour fails every start whose window or spans cover it.
	widening := p.ForHours - 1 + p.Needs.Before + p.Needs.After
	start, _ := f.Series.Bounds()
	start = start.Add(max(0, a.Start.Sub(start)).Truncate(time.Hour))
	failing, held := 0, false
	for ; start.Before(a.ClearUntil); start = start.Add(time.Hour) {
		failing++
		if p.verdict(f, start) != rule.Fails {
			failing, held = 0, true
		}
		if failing >= hoursToSplitRun+widening && (held || start.Sub(a.Start) >= timeutil.Hours(hoursToLoseStart+widening)) {
			return start.Add(timeutil.Hours(p.ForHours - failing)).UTC()
		}
	}
	return a.ClearUntil
}

// unannouncedRuns yields the first window of each clear run that touches no
// announced run.
func (p *Plan) unannouncedRuns(announced []Announcement, f *Forecast, now time.Time) iter.Seq[rule.Window] {
	return func(yield func(rule.Window) bool) {
		for run := range p.Runs(f, p.Search(now)) {
			if !slices.ContainsFunc(announced, func(a Announcement) bool { return touches(a.Window, run) }) && !yield(run) {
				return
			}
		}
	}
}

// touches reports whether two clear runs overlap or meet end to start.
func touches(announced rule.Window, run rule.Window) bool {
	return !run.Start.After(announced.ClearUntil) && !announced.Start.After(run.ClearUntil)
}
