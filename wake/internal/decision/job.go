package decision

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// Job is the parsed steps of a wake that has several, the first included.
type Job struct {
	rule.Job
	parsed []*ParsedRules
}

// JobForecast is what the forecasts of a job's sites allow.
type JobForecast struct {
	*rule.Planner
	Steps []*Forecast

	// Choose returns the plan that the wake would take from a first start, or nil.
	Choose func(start time.Time) []time.Time
}

// InStep blames an error on a step, which is counted from 0.
func InStep(step int, err error) error { return spec.Invalidf("then", "step %d: %v", step+1, err) }

// ParseSteps parses the later steps of a plan whose own rules are parsed, and puts
// their rules in canonical form.
func (p *Plan) ParseSteps(parse func(*spec.Spec) (*ParsedRules, error)) error {
	if len(p.Then) == 0 {
		return nil
	}
	all := *p.ParsedRules
	job := &Job{rule.Job{{Rules: p.Set, ForHours: p.ForHours}}, []*ParsedRules{p.ParsedRules}}
	for i := range p.Then {
		s := &p.Then[i]
		parsed, err := parse(&spec.Spec{Rules: s.Rules, ForHours: s.ForHours, Units: p.Units})
		if err != nil {
			return InStep(i+1, err)
		}
		s.Rules, job.parsed = slices.Clone(parsed.Canonical), append(job.parsed, parsed)
		job.Job = append(job.Job, rule.Step{
			Rules: parsed.Set, ForHours: s.ForHours, MinWait: s.MinWaitHours, MaxWait: s.MaxWaitHours, Alongside: s.Alongside,
		})
		all.Needs.Metrics |= parsed.Needs.Metrics
		all.Unmodelled, all.Unsupported = slices.Concat(all.Unmodelled, parsed.Unmodelled), cmp.Or(all.Unsupported, parsed.Unsupported)
	}
	p.ParsedRules, p.Job = &all, job
	return nil
}

// Step returns one step, counted from 0, as a wake of its own that looks as far ahead
// as the step lies. It tells which forecast the step needs, and is never decided on.
func (p *Plan) Step(i int) *Plan {
	if p.Job == nil {
		return p
	}
	step := *p
	step.Job, step.Then, step.ParsedRules = nil, nil, p.Job.parsed[i]
	step.Repeat = true // it goes on looking while the job is watched, since the step may move
	for _, s := range p.Then[:i] {
		step.Label, step.Rules, step.ForHours = s.Label, s.Rules, s.ForHours
		if l := s.Location; l.Latitude != nil && l.Longitude != nil {
			step.Site.Lat, step.Site.Lng, step.Timezone = *l.Latitude, *l.Longitude, p.Timezone
		}
		step.Timezone = cmp.Or(s.Timezone, step.Timezone)
	}
	if step.Site != p.Site {
		step.Station, step.NotifyBetween = noStation, ""
	}
	least, most := p.Job.Offset(i)
	step.MinNoticeHours, step.LeadHours, step.leeway = p.MinNoticeHours+least, p.LeadHours+most, most-least
	return &step
}

const noStation = "none" // as package forecast spells it

// Length returns the least hours from the window's start to the end of all the steps.
func (p *Plan) Length() int {
	if p.Job == nil {
		return p.ForHours
	}
	least, _ := p.Job.Hours()
	return least
}

// Runs yields the first window of each clear run. For a job, those are the windows of
// its first step that the others can follow.
func (p *Plan) Runs(f *Forecast, q rule.Search) iter.Seq[rule.Window] {
	if f.Job != nil {
		return f.Job.Runs(q.Earliest)
	}
	return p.Set.Runs(f.Series, q)
}

// verdict judges the window, or the whole job, from a start.
func (p *Plan) verdict(f *Forecast, start time.Time) rule.Verdict {
	if f.Job != nil {
		return f.Job.Judge(start)
	}
	return p.Set.Judge(f.Series, start, p.ForHours)
}

// StepStarts returns the starts of a job's steps from a window, or nil.
func (f *Forecast) StepStarts(w *rule.Window) []time.Time {
	if f.Job == nil || w == nil {
		return nil
	}
	return f.Job.Choose(w.Start)
}

// StepWindows returns planned starts as users are shown them.
func (p *Plan) StepWindows(starts []time.Time) (steps []webhook.StepWindow) {
	for i := 0; p.Job != nil && i < min(len(starts), len(p.Job.Job)); i++ {
		step := p.Step(i)
		steps = append(steps, webhook.StepWindow{Label: step.Label, Start: starts[i], End: starts[i].Add(timeutil.Hours(step.ForHours))})
	}
	return steps
}

// ShownSteps returns the steps that go with the window from [Plan.Shown], if they are known.
func (p *Plan) ShownSteps(s *State, w *rule.Window) []webhook.StepWindow {
	starts := s.ExpectedSteps
	if a := s.Current(); a != nil {
		starts = a.Steps
	}
	if w == nil || len(starts) == 0 || !starts[0].Equal(w.Start) {
		return nil
	}
	return p.StepWindows(starts)
}

// Progress returns how far an announced job has come.
func (p *Plan) Progress(a Announcement, now time.Time) rule.Progress {
	if len(a.Steps) == 0 { // the later steps came with an update
		a.Steps = []time.Time{a.Start}
	}
	return rule.Progress{Starts: a.Steps, Now: now, Guard: p.Guard}
}

// moveSteps lets the later steps of the watched jobs move within their waits.
func (p *Plan) moveSteps(announced []Announcement, f *Forecast, now time.Time) []Announcement {
	if f.Job == nil {
		return announced
	}
	announced = slices.Clone(announced)
	for i, a := range announced {
		if !a.Watched {
			continue
		}
		if starts := f.Job.Replan(p.Progress(a, now)); starts != nil {
			announced[i].Steps = starts
		}
	}
	return announced
}

// badNewsOfJob is badNews for a job. Once its first step has begun it cannot be put
// off to another window, so it is interrupted.
func (p *Plan) badNewsOfJob(a Announcement, f *Forecast, now time.Time) webhook.EventType {
	switch {
	case f.Job.Replan(p.Progress(a, now)) != nil:
		return ""
	case a.Start.Before(now):
		return webhook.Interrupted
	}
	return webhook.Revoked
}

// jobWatchEnds is watchEnds for a job: that of whichever step is watched longest.
func (p *Plan) jobWatchEnds(a Announcement) (end time.Time) {
	if len(a.Steps) != len(p.Job.Job) { // an update changed the steps, and they are not planned yet
		return p.ExpiresAt
	}
	for i, start := range a.Steps {
		if p.Guard {
			start = start.Add(timeutil.Hours(p.Job.Job[i].ForHours + p.Job.parsed[i].Needs.After))
		}
		end = timeutil.Later(end, start)
	}
	return end
}

// stepLacking is [Plan.Lacking] for a job.
func (p *Plan) stepLacking(f *Forecast, now time.Time) string {
	for i, own := range f.Job.Steps {
		if lacking := p.Step(i).Lacking(own, now); lacking != "" {
			return fmt.Sprintf("for step %d, %s", i+1, lacking)
		}
	}
	return ""
}

// sameSteps reports whether the later steps ask for what another plan's do. A step's
// label is no part of that.
func (p *Plan) sameSteps(other *Plan) bool {
	return slices.EqualFunc(p.Condition().Then, other.Condition().Then, func(a, b webhook.Step) bool {
		samePlace := a.Location == b.Location || a.Location != nil && b.Location != nil && *a.Location == *b.Location
		return samePlace && a.Timezone == b.Timezone && slices.Equal(a.Rules, b.Rules) && a.ForHours == b.ForHours &&
			a.MinWaitHours == b.MinWaitHours && a.MaxWaitHours == b.MaxWaitHours && a.Alongside == b.Alongside
	})
}

// begunSteps returns the starts that an update leaves as they are.
func (p *Plan) begunSteps(a Announcement, now time.Time) []time.Time {
	kept := slices.Clone(a.Steps[:min(len(a.Steps), len(p.Then)+1)])
	return slices.DeleteFunc(kept, func(start time.Time) bool { return p.Job == nil || !start.Before(now) })
}
