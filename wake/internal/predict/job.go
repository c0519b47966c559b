package predict

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/webhook"
)

// Errors at two sites are taken to be correlated by exp(-distance/correlationKM).
// Those of real forecasts stay alike for further, so the chance of a job leans low.
const correlationKM = 50

// job is the forecasts of one wake's steps. It is not safe for concurrent use.
type job struct {
	plan    *decision.Plan
	steps   []*Forecast
	planner *rule.Planner
	careful []*rule.Planner // those that avoid unlikely steps, for a target confidence

	held      []map[int64]rule.DrawSet // by step, and by start in Unix seconds
	following map[*Forecast]*confidence.Prediction
}

// Join returns the first step's forecast, made to answer for the whole of a job. It
// belongs to one wake.
func Join(p *decision.Plan, steps []*Forecast) *Forecast {
	first := steps[0]
	j := &job{plan: p, steps: steps, held: make([]map[int64]rule.DrawSet, len(steps)), following: map[*Forecast]*confidence.Prediction{}}
	joined := &Forecast{
		Forecast: first.Forecast, Fetched: first.Fetched, Uncorrected: first.Uncorrected, Doubt: first.Doubt, Lack: first.Lack,
		cache: first.cache, model: first.model, basis: first.basis, job: j,
	}
	joined.Job = &decision.JobForecast{Choose: j.choose}
	var series []*rule.Series
	for _, f := range steps {
		series, joined.Job.Steps = append(series, f.Series), append(joined.Job.Steps, &f.Forecast)
	}
	j.planner = p.Job.Planner(series, p.ExpiresAt)
	joined.Job.Planner = j.planner
	if p.Confidence > 0 && p.Unsupported == nil {
		// Each step must reach the target, and it is enough if each reaches its share.
		for _, least := range []float64{p.Confidence, 1 - (1-p.Confidence)/float64(len(steps))} {
			j.careful = append(j.careful, j.planner.Where(func(step int, start time.Time) bool {
				return step == 0 || confidence.Share(j.heldAt(step, start)) >= least
			}))
		}
	}
	return joined
}

// Step returns the forecast of one step, counted from 0.
func (f *Forecast) Step(i int) *Forecast {
	if f.job == nil {
		return f
	}
	return f.job.steps[i]
}

// choose returns the earliest plan from a first start. If that falls short of the
// wake's confidence, the later steps wait for likelier hours.
func (j *job) choose(start time.Time) []time.Time {
	best := j.planner.Plan(start)
	for _, planner := range j.careful {
		if best == nil || j.chanceOfPlan(best) >= j.plan.Confidence {
			break
		}
		if other := planner.Plan(start); other != nil && j.chanceOfPlan(other) > j.chanceOfPlan(best) {
			best = other
		}
	}
	return best
}

// chance is that of the chosen plan from a first start or, if the forecast shows
// none, that some plan from there holds.
func (j *job) chance(start time.Time) float64 {
	if starts := j.choose(start); starts != nil {
		return j.chanceOfPlan(starts)
	}
	return j.chanceOfAny(start, start)
}

func (j *job) chanceOfPlan(starts []time.Time) float64 {
	held := j.heldAt(0, starts[0])
	for step := 1; step < len(starts); step++ {
		held = held.And(j.heldAt(step, starts[step]))
	}
	return confidence.Share(held)
}

func (j *job) chanceOfAny(earliest, latest time.Time) float64 {
	return confidence.Share(j.planner.HeldInAny(earliest, latest, j.heldAt))
}

func (j *job) heldAt(step int, start time.Time) rule.DrawSet {
	before, after := j.steps[step].Series.Starts(start)
	return j.heldFrom(step, before).And(j.heldFrom(step, after))
}

// heldFrom returns the draws in which a step holds. One plan asks once for each
// step, so only a second question has all of the step's starts worked out.
func (j *job) heldFrom(step int, start time.Time) rule.DrawSet {
	known, s := j.held[step], j.plan.Job.Job[step]
	if held, ok := known[start.Unix()]; ok || len(known) > 1 {
		return held
	}
	q := rule.Search{ForHours: s.ForHours, Deadline: j.plan.ExpiresAt.Add(time.Hour)}
	if known == nil {
		q.Earliest, q.Deadline = start, start.Add(timeutil.Hours(s.ForHours))
		known = map[int64]rule.DrawSet{}
	}
	known[start.Unix()] = rule.DrawSet{}
	f, first := j.steps[step], j.steps[0].Fetched
	alike := sharedDraws(first, f.Fetched)
	for at, held := range f.Prediction().HeldEach(s.Rules, q) {
		if f.Fetched.Site != first.Site {
			held = confidence.Apart(held, f.Fetched.Site)
		}
		known[at.Unix()] = held.Without(alike)
	}
	if alike.Count() > 0 {
		for at, held := range j.followingFirst(f).HeldEach(s.Rules, q) {
			known[at.Unix()] = known[at.Unix()].Or(held.And(alike))
		}
	}
	j.held[step] = known
	return known[start.Unix()]
}

// sharedDraws returns the draws in which a forecast must be made to err as the first does.
func sharedDraws(first, own *forecast.Forecast) (alike rule.DrawSet) {
	if first.Site == own.Site && first.Source == own.Source {
		return alike // it does so by itself
	}
	correlation := math.Exp(-first.Site.DistanceKM(own.Site) / correlationKM)
	for i := range alike { // the same share of each word
		alike[i] = 1<<int(64*correlation) - 1
	}
	return alike
}

func (j *job) followingFirst(f *Forecast) *confidence.Prediction {
	if j.following[f] == nil {
		j.following[f] = f.model.Predict(f.input, f.Location, f.measured...)
		j.following[f].Follow(j.steps[0].Prediction())
	}
	return j.following[f]
}

// miss puts the miss of a step on the wire.
func (j *job) miss(step int, miss rule.Miss, ok bool) *webhook.Miss {
	out := wireMiss(miss, ok)
	if out != nil {
		out.Step, out.Summary = step+1, "The job is blocked at "+summary.StepName(step, j.plan.Step(step).Label)+": "+out.Summary
	}
	return out
}

// JobLoss explains why an announced job no longer fits.
func (f *Forecast) JobLoss(a decision.Announcement, now time.Time) *webhook.Miss {
	return f.job.miss(f.Job.ExplainLoss(f.job.plan.Progress(a, now)))
}

// search narrows a search for the job to the hours in which one step may lie.
func (j *job) search(step int, q rule.Search) rule.Search {
	all := j.plan.Job.Job
	least, _ := all.Offset(step)
	rest, _ := all[step:].Hours()
	length := all[step].ForHours
	earliest, deadline := q.Earliest.Add(timeutil.Hours(least)), q.Deadline.Add(timeutil.Hours(length-rest))
	return rule.Search{ForHours: length, Earliest: earliest, Deadline: deadline}
}

func (j *job) judgesAny(q rule.Search) bool {
	for i, f := range j.steps {
		if !f.judgesAny(j.plan.Step(i), j.search(i, q)) {
			return false
		}
	}
	return true
}

func (j *job) unreached(q rule.Search) (texts []string) {
	for i, f := range j.steps {
		texts = append(texts, f.Unreached(j.plan.Step(i), j.search(i, q))...)
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

func (j *job) unchecked(first time.Time) (texts []string) {
	for i, start := range j.choose(first) {
		texts = append(texts, j.steps[i].Unchecked(j.plan.Step(i), rule.Window{Start: start})...)
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

// Attribution credits the forecast's source or, for a job, those of all its steps.
func (f *Forecast) Attribution() string {
	credits := []string{f.Fetched.Attribution}
	for i := 1; f.job != nil && i < len(f.job.steps); i++ {
		if credit := f.job.steps[i].Fetched.Attribution; credit != "" && !slices.Contains(credits, credit) {
			credits = append(credits, credit)
		}
	}
	return strings.Join(credits, "; ")
}
