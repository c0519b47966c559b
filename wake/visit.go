package wake

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// visit is the due wakes of one site, with one query that serves them all.
type visit struct {
	wakes []*entry
	query forecast.Query
}

func visitsFor(due []*entry, now time.Time) []*visit {
	var visits []*visit
	bySite := map[forecast.Site]*visit{}
	for _, w := range due {
		cell := w.plan.site().Cell()
		v := bySite[cell]
		if v == nil {
			v = &visit{}
			bySite[cell], visits = v, append(visits, v)
		}
		v.wakes = append(v.wakes, w)
		v.query.Scope = v.query.Union(w.plan.scope(&w.state, now))
		v.query.PagedUntil = later(v.query.PagedUntil, w.plan.actsUntil(&w.state, now))
	}
	return visits
}

// scope returns all that the wake's rules could read. It is in whole hours, so
// that a forecast goes on serving it while the clock moves.
func (p *plan) scope(s *state, now time.Time) forecast.Scope {
	first, end := p.search(now).Earliest, p.ExpiresAt
	if s.Status == Watching {
		first, end = s.Window.Start, s.Window.End
	}
	from := now.Truncate(time.Hour)
	if spanStart := roundUp(first, time.Hour).Add(-hours(p.needs.Before)); spanStart.Before(from) {
		from = spanStart
	}
	return forecast.Scope{Metrics: p.needs.Metrics, From: from, Until: roundUp(end, time.Hour).Add(hours(p.needs.After))}
}

// actsUntil returns the end of the hours that could change this check's
// decision: those of a window that is near now, or will be by the next check.
func (p *plan) actsUntil(s *state, now time.Time) time.Time {
	all := p.scope(s, now).Until
	if s.Status == Watching || p.Confidence > 0 {
		return all
	}
	reach := hours(p.LeadHours+p.Confirmations-1+p.ForHours+p.needs.After) + cadence.Longest
	if until := roundUp(now, time.Hour).Add(reach); until.Before(all) {
		return until
	}
	return all
}

func roundUp(t time.Time, step time.Duration) time.Time { return t.Add(step - 1).Truncate(step) }

func (q *question) judgeable(held rule.Metrics) bool { return len(q.rules.Unjudged(held)) == 0 }

// reaches reports whether a forecast has the hours, past and to come, for a
// window that could be announced by the next check. On a source that never has,
// the window would recede for ever, and the wake expire in perfect weather.
func (p *plan) reaches(s *state, x *rule.Series, now time.Time) bool {
	q, latest := p.search(now), now.Add(hours(p.LeadHours))
	if s.Status == Watching {
		q.Earliest, q.Deadline, latest = s.Window.Start, s.Window.End, s.Window.Start
	} else {
		if q.Earliest.After(latest) {
			return true // it is too soon to tell
		}
		if end := q.Earliest.Add(hours(p.Confirmations-1+p.ForHours) + cadence.Longest); end.Before(q.Deadline) {
			q.Deadline = end
		}
		latest = later(roundUp(q.Earliest, time.Hour), latest.Add(-cadence.Longest))
	}
	return (p.needs.Before == 0 || !p.firstJudged(x).After(latest)) && len(p.rules.Unreached(x, q)) == 0
}

// firstJudged returns the first start for which a forecast has the past hours
// that the rules read.
func (q *question) firstJudged(x *rule.Series) time.Time {
	first, _ := x.Bounds()
	return first.Add(hours(q.needs.Before))
}

// prioritise paces the visits, and orders them for a budget that cannot serve
// them all: first the wakes about to fire, then those never looked at, then by
// how long a site has waited against how soon it must be decided. Waiting
// raises any site's claim, so none starves.
func prioritise(visits []*visit, now time.Time) {
	claims := map[*visit]claim{}
	for _, v := range visits {
		best := v.wakes[0].claim(now)
		for _, w := range v.wakes[1:] {
			if c := w.claim(now); c.compare(best) < 0 {
				best = c
			}
		}
		claims[v], v.query.Pace = best, best.pace
	}
	slices.SortStableFunc(visits, func(a, b *visit) int { return claims[a].compare(claims[b]) })
}

// claim is how strongly a wake asks for a call. Lower comes first.
type claim struct {
	pace     budget.Pace
	patience float64 // the time left over the time waited; 0 if never looked at
	left     time.Duration
}

func (c claim) compare(other claim) int {
	return cmp.Or(cmp.Compare(c.pace, other.pace), cmp.Compare(c.patience, other.patience), cmp.Compare(c.left, other.left))
}

// headStart returns a few milliseconds, the more the stronger the claim. Taken
// off the time of the next call, they make the store hand out the wakes that wait
// for it in order of their claims, even if they fill many batches.
func (c claim) headStart() time.Duration {
	const most = 20 * time.Millisecond
	switch {
	case c.pace == budget.Urgent:
		return most
	case c.patience == 0:
		return most - time.Duration(c.left.Hours())*time.Microsecond
	}
	return most - time.Duration(maxWithinHours+1000*math.Log1p(c.patience))*time.Microsecond
}

// paced reports whether the look was put off only to spread the day's calls.
func (l look) paced() bool {
	if l.err == nil {
		return false
	}
	spent, ok := errors.AsType[*budget.ExhaustedError](l.err)
	return ok && spent.Paced
}

func (w *entry) claim(now time.Time) claim {
	p, s := w.plan, &w.state
	c := claim{pace: budget.Routine, left: p.lastMoment(s).Sub(now)}
	if s.Window != nil && s.Window.ClearUntil.After(now) && s.Window.Start.Sub(now) <= hours(p.LeadHours) {
		c.pace, c.left = budget.Urgent, max(0, s.Window.Start.Sub(now))
	} else if c.left <= cadence.Shortest {
		c.pace = budget.Urgent
	}
	if !s.Seen.At.IsZero() {
		c.patience = float64(c.left+time.Hour) / float64(max(now.Sub(s.Seen.At), time.Minute))
	}
	return c
}
