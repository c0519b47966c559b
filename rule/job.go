package rule

import (
	"iter"
	"slices"
	"time"
)

// Step is one part of a [Job].
type Step struct {
	Rules    *Set
	ForHours int

	// The step starts from MinWait to MaxWait hours after the step before it ends
	// or, with Alongside, when that one starts. The first step has neither.
	MinWait, MaxWait int
	Alongside        bool
}

// Job is steps in order. A plan for it is a start for each step.
type Job []Step

// gap returns the least and most hours from the start of the step before to a step's own.
func (j Job) gap(step int) (least, most int) {
	if step == 0 || j[step].Alongside {
		return 0, 0
	}
	return j[step-1].ForHours + j[step].MinWait, j[step-1].ForHours + max(j[step].MinWait, j[step].MaxWait)
}

// Offset returns the least and most hours from the job's start to a step's.
func (j Job) Offset(step int) (least, most int) {
	for i := range step + 1 {
		from, to := j.gap(i)
		least, most = least+from, most+to
	}
	return least, most
}

// Hours returns the least and the most time that the job can take.
func (j Job) Hours() (least, most int) {
	for i := range j {
		from, to := j.Offset(i)
		least, most = max(least, from+j[i].ForHours), max(most, to+j[i].ForHours)
	}
	return least, most
}

// allowance tells whether a step may start at a time.
type allowance func(step int, start time.Time) bool

// grid is the hours on which steps may start, and by whose end they must be over.
type grid struct {
	first time.Time
	hours int
}

func (g grid) start(hour int) time.Time { return g.first.Add(time.Duration(hour) * time.Hour) }

// hour is negative for a time that is not on the grid.
func (g grid) hour(start time.Time) int {
	if since := start.Sub(g.first); since%time.Hour == 0 && since/time.Hour < time.Duration(g.hours) {
		return int(since / time.Hour)
	}
	return -1
}

// plans is every way in which a job fits. next[step][hour] is the first hour from
// that one at which the step can start and the later steps follow, or grid.hours.
type plans struct {
	grid
	job  Job
	next [][]int
}

// fit works from the last step back, and asks about each step and hour at most once.
func (j Job) fit(g grid, allowed allowance) *plans {
	p := &plans{g, j, make([][]int, len(j))}
	for step, s := range slices.Backward(j) {
		next := slices.Repeat([]int{g.hours}, g.hours+1)
		for hour := g.hours - s.ForHours; hour >= 0; hour-- {
			next[hour] = next[hour+1]
			if (step == len(j)-1 || p.following(step, hour) >= 0) && allowed(step, g.start(hour)) {
				next[hour] = hour
			}
		}
		p.next[step] = next
	}
	return p
}

// following returns the earliest start of the step after one that starts in an hour, or -1.
func (p *plans) following(step, hour int) int {
	least, most := p.job.gap(step + 1)
	if next := p.next[step+1][min(hour+least, p.hours)]; next < p.hours && next <= hour+most {
		return next
	}
	return -1
}

// from returns the earliest plan with a first start, or nil.
func (p *plans) from(start time.Time) []time.Time {
	hour := p.hour(start)
	if hour < 0 || p.next[0][hour] != hour {
		return nil
	}
	starts := []time.Time{p.start(hour)}
	for step := range len(p.job) - 1 {
		hour = p.following(step, hour)
		starts = append(starts, p.start(hour))
	}
	return starts
}

// Planner fits a job to forecasts, in time that grows with steps times hours. It is
// not safe for concurrent use.
type Planner struct {
	job      Job
	series   []*Series
	deadline time.Time
	keep     allowance // nil keeps all

	holding, unbroken *plans // made when first needed
}

// Planner returns a planner for a job that must be over by the deadline, with a
// series for each step. Steps start on the hours of the first.
func (j Job) Planner(series []*Series, deadline time.Time) *Planner {
	return &Planner{job: j, series: series, deadline: deadline}
}

// Where returns a planner that also asks keep whether a step may start at a time.
func (p *Planner) Where(keep func(step int, start time.Time) bool) *Planner {
	return &Planner{job: p.job, series: p.series, deadline: p.deadline, keep: keep}
}

// gridFrom reaches to the deadline, or to the end of a job that starts by last.
func (p *Planner) gridFrom(first, last time.Time) grid {
	_, most := p.job.Hours()
	return grid{first, max(0, min(int(p.deadline.Sub(first)/time.Hour), int(last.Sub(first)/time.Hour)+most))}
}

func (p *Planner) grid() grid { return p.gridFrom(p.series[0].Bounds()) }

// Starts returns the starts of the series' own hours that stand for a start: itself
// or, where those hours begin at another minute, the two around it.
func (x *Series) Starts(start time.Time) (before, after time.Time) {
	return x.start(x.slotAt(start)), x.start(x.slotFrom(start))
}

func (p *Planner) judge(step int, start time.Time) Verdict {
	s, x := &p.job[step], p.series[step]
	before, after := x.Starts(start)
	verdict := s.Rules.Judge(x, before, s.ForHours)
	if !after.Equal(before) {
		verdict = verdict.and(s.Rules.Judge(x, after, s.ForHours))
	}
	return verdict
}

func (p *Planner) holds(step int, start time.Time) bool {
	return p.judge(step, start) == Holds && (p.keep == nil || p.keep(step, start))
}

func (p *Planner) mayHold(step int, start time.Time) bool { return p.judge(step, start) != Fails }

// Plan returns the plan from a first start in which every step holds and the later
// ones are earliest, or nil if there is none.
func (p *Planner) Plan(start time.Time) []time.Time {
	if p.holding == nil {
		p.holding = p.job.fit(p.grid(), p.holds)
	}
	return p.holding.from(start)
}

// Judge returns Holds if there is a plan from a first start, Fails if known values
// rule out every plan, and otherwise Missing.
func (p *Planner) Judge(start time.Time) Verdict {
	if p.Plan(start) != nil {
		return Holds
	}
	if p.unbroken == nil {
		p.unbroken = p.job.fit(p.grid(), p.mayHold)
	}
	if p.unbroken.hour(start) >= 0 && p.unbroken.from(start) == nil {
		return Fails
	}
	return Missing
}

// Runs is [Set.Runs] for the first step, among the starts that have a plan.
func (p *Planner) Runs(earliest time.Time) iter.Seq[Window] {
	return func(yield func(Window) bool) {
		g, length := p.grid(), p.job[0].ForHours
		for hour := max(0, p.series[0].slotFrom(earliest)); hour < g.hours; hour++ {
			first := hour
			for p.Plan(g.start(hour)) != nil {
				hour++
			}
			if hour > first && !yield(Window{g.start(first), g.start(first + length), g.start(hour - 1 + length)}) {
				return
			}
		}
	}
}

// Progress is how far a planned job has come.
type Progress struct {
	Starts []time.Time // as planned; those of the last steps may be left out
	Now    time.Time

	// Guard has the hours that are left of a step under way judged too.
	Guard bool
}

func (g Progress) begun(step int) bool { return step < len(g.Starts) && g.Starts[step].Before(g.Now) }

// replanning returns the starts that a step may take, and those of them that pass.
// The first steps are pinned, as are those that have begun. Only a known value fails
// a pinned step. The others must satisfy free.
func (p *Planner) replanning(g Progress, pinned int, free allowance) (open, passes allowance) {
	open = func(step int, start time.Time) bool {
		if step < pinned || g.begun(step) {
			return start.Equal(g.Starts[step])
		}
		return !start.Before(g.Now)
	}
	return open, func(step int, start time.Time) bool {
		switch s := &p.job[step]; {
		case !open(step, start):
			return false
		case g.begun(step):
			before, _ := p.series[step].Starts(start)
			return !g.Guard || !s.Rules.FailsFrom(p.series[step], before, s.ForHours, g.Now)
		case step < pinned:
			return p.mayHold(step, start)
		default:
			return free(step, start)
		}
	}
}

// Replan returns a plan as it now stands, or nil if known values rule out every
// plan. The first step stays where it is, and so does any that has begun. As few of
// the last steps move as must.
func (p *Planner) Replan(g Progress) []time.Time {
	first := g.Starts[0]
	for _, free := range []allowance{p.holds, p.mayHold} {
		for pinned := min(len(g.Starts), len(p.job)); pinned > 0; pinned-- {
			_, passes := p.replanning(g, pinned, free)
			if starts := p.job.fit(p.gridFrom(first, first), passes).from(first); starts != nil {
				return starts
			}
		}
	}
	return nil
}

// HeldInAny returns the draws in which some plan holds whose first start is from
// earliest to latest. held gives the draws in which a step holds.
func (p *Planner) HeldInAny(earliest, latest time.Time, held func(step int, start time.Time) DrawSet) (some DrawSet) {
	x := p.series[0]
	first, last := max(0, x.slotFrom(earliest)), min(x.slotAt(latest), x.slots-1)
	g := p.gridFrom(x.start(first), x.start(last))
	var later []DrawSet // by this step's start: the draws in which the rest can follow
	for step, s := range slices.Backward(p.job) {
		own := make([]DrawSet, max(0, g.hours-s.ForHours+1))
		least, most := p.job.Offset(step)
		for hour := least; hour <= min(len(own)-1, last-first+most); hour++ {
			switch {
			case step == len(p.job)-1:
				own[hour] = held(step, g.start(hour))
			case hour < len(later):
				own[hour] = held(step, g.start(hour)).And(later[hour])
			}
		}
		least, most = p.job.gap(step)
		if step == 0 {
			most = len(own)
		}
		slide(own, most-least+1, DrawSet.Or)
		later = own[min(least, len(own)):]
	}
	if len(later) > 0 {
		some = later[0]
	}
	return some
}
