package rule

import (
	"slices"
	"time"
)

// Explain tells why no plan starts at or after earliest. It returns the first step
// that holds at none of the starts which the steps before it leave, and its closest
// miss among those. It is false if there is a plan, or if the forecast reaches
// none of those starts. A suggestion opens a whole plan, and has its first start.
func (p *Planner) Explain(earliest time.Time) (step int, miss Miss, ok bool) {
	open := func(_ int, start time.Time) bool { return !start.Before(earliest) }
	step, searches := p.blocker(p.grid(), open, p.holds)
	if len(searches) == 0 {
		return 0, Miss{}, false
	}
	miss, ok = p.job[step].Rules.closest(p.series[step], searches, func(s *Suggestion) bool {
		job := slices.Clone(p.job)
		if s.ForHours > 0 {
			job[step].ForHours = s.ForHours
		} else {
			rules := job[step].Rules.Rules()
			rules[slices.IndexFunc(rules, s.Replaces.Equal)] = s.Rule
			job[step].Rules = &Set{rules}
		}
		for w := range job.Planner(p.series, p.deadline).Runs(earliest) {
			s.Start = w.Start
			return true
		}
		return false
	})
	return step, miss, ok
}

// ExplainLoss is [Planner.Explain] for a plan that [Planner.Replan] cannot save.
func (p *Planner) ExplainLoss(g Progress) (step int, miss Miss, ok bool) {
	open, passes := p.replanning(g, 1, p.mayHold)
	step, searches := p.blocker(p.gridFrom(g.Starts[0], g.Starts[0]), open, passes)
	if len(searches) == 0 {
		return 0, Miss{}, false
	}
	if s, x := p.job[step], p.series[step]; g.begun(step) {
		miss, ok = s.Rules.ExplainFrom(x, searches[0].Earliest, s.ForHours, g.Now)
	} else {
		miss, ok = s.Rules.closest(x, searches, func(*Suggestion) bool { return false })
	}
	return step, miss, ok
}

// blocker works forward to the first step that passes at none of the starts that are
// open to it, and returns those as searches. There are none if every step passes.
func (p *Planner) blocker(g grid, open, passes allowance) (step int, searches []Search) {
	var passed []int // the hours in which the step before can start
	for step := range p.job {
		least, most := p.job.gap(step)
		rest, _ := p.job[step:].Hours()
		before, length := passed, time.Duration(p.job[step].ForHours)*time.Hour
		passed, searches = nil, nil
		for hour := range g.hours - rest + 1 {
			start := g.start(hour)
			at, _ := slices.BinarySearch(before, hour-most)
			if step > 0 && (at == len(before) || before[at] > hour-least) || !open(step, start) {
				continue
			}
			if passes(step, start) {
				passed = append(passed, hour)
			}
			from, to := p.series[step].Starts(start)
			if last := len(searches) - 1; last >= 0 && !searches[last].Deadline.Add(time.Hour).Before(from.Add(length)) {
				searches[last].Deadline = to.Add(length)
			} else {
				searches = append(searches, Search{p.job[step].ForHours, from, to.Add(length)})
			}
		}
		if len(passed) == 0 {
			return step, searches
		}
	}
	return 0, nil
}
