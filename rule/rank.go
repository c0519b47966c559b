package rule

import (
	"cmp"
	"math"
	"slices"
)

// Misses on different metrics are compared as multiples of a difference that
// people notice in each. These put the rest on that scale.
const (
	fixedCost    = 1 // on top, for clock and sky: no later forecast will move them
	categoryCost = 2
	missingCost  = 5
	wholeCost    = 3 // of shortening a window to nothing
)

// shortfall tells how far a failing value is from passing.
func (t *test) shortfall(v float64) float64 {
	switch {
	case math.IsNaN(v):
		return missingCost
	case t.kind() == Category || t.kind() == Day || len(t.accepts) == 0:
		return categoryCost + t.cost(0)
	default:
		return t.cost(t.apart(v, t.nearestEdge(v)))
	}
}

// cost prices a difference in the metric's own unit. It rounds away the step
// by which a strict limit differs, so that like misses tie.
func (t *test) cost(difference float64) float64 {
	cost := roundTo(difference/t.metric.notable, 4)
	if t.metric.inputs == 0 {
		cost += fixedCost
	}
	return cost
}

// nearestEdge returns the passing value that is nearest to a failing one.
func (t *test) nearestEdge(v float64) float64 {
	best := t.accepts[0].lo
	for _, r := range t.accepts {
		for _, edge := range [...]float64{r.lo, r.hi} {
			if t.apart(v, edge) < t.apart(v, best) {
				best = edge
			}
		}
	}
	return best
}

// apart returns the distance between two values, the short way if they wrap.
func (t *test) apart(a, b float64) float64 {
	d := math.Abs(a - b)
	if period := t.period(); period > 0 {
		return min(d, math.Abs(period-d))
	}
	return d
}

// candidate is a start that is no window.
type candidate struct {
	start int
	rules int     // how many fail
	cost  float64 // their shortfalls, added
	hours int     // their failing hours, added
	last  int     // the index of the last that fails
}

// rank returns the starts that can be judged, the closest miss first. present
// is the set's rules without their absent sides.
func (s *Set) rank(x *Series, q Search, present []*Rule) []candidate {
	length := windowLength(q.ForHours)
	first, last := s.judged(x, q)
	if first > last {
		return nil
	}
	all := make([]candidate, last-first+1)
	for i := range all {
		all[i].start = first + i
	}
	for i, r := range present {
		r.addFailures(x, length, all, i)
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return c.rules == 0 || !x.holds(c.start, c.start+length) })
	slices.SortFunc(all, candidate.compare)
	return all
}

func (c candidate) compare(other candidate) int {
	return cmp.Or(c.rules-other.rules, cmp.Compare(c.cost, other.cost), c.hours-other.hours, c.start-other.start)
}

// addFailures adds the rule's failures to candidates with consecutive starts. A
// rule costs the worst shortfall of whichever side comes nearest.
func (r *Rule) addFailures(x *Series, length int, all []candidate, index int) {
	origin, to := r.span.slots(x, all[0].start, length)
	size := to - origin // of the first candidate's span
	blocked := r.blocked(x, origin, origin+len(all)+size-1)

	costs := slices.Repeat([]float64{math.Inf(1)}, len(all))
	shortfalls := make([]float64, len(all)+size-1)
	for j := range r.sides {
		t := &r.sides[j]
		if t.aggregate != "" {
			for i := range all {
				costs[i] = min(costs[i], t.shortfall(r.aggregated(t, x, r.span.later(origin, i), to+i)))
			}
			continue
		}
		for _, slot := range blocked {
			shortfalls[slot-origin] = t.shortfall(t.value(x, slot))
		}
		worsts := slidingMax(shortfalls, size)
		for i, worst := range worsts {
			if r.span.dated && i > 0 { // the span keeps its earlier hours
				worst = max(worst, worsts[i-1])
				worsts[i] = worst
			}
			costs[i] = min(costs[i], worst)
		}
	}

	for i := range all {
		from := r.span.later(origin, i)
		lo, _ := slices.BinarySearch(blocked, from)
		hi, _ := slices.BinarySearch(blocked, to+i)
		if (r.hourly && lo == hi) || (r.aggregates && r.judgeAggregates(x, from, to+i) == Holds) {
			continue
		}
		c := &all[i]
		c.rules, c.cost, c.hours, c.last = c.rules+1, c.cost+costs[i], c.hours+hi-lo, index
	}
}

// slidingMax returns the greatest of each size values in a row, in linear time.
func slidingMax(values []float64, size int) []float64 {
	greatest := make([]float64, 0, len(values)-size+1)
	falling := make([]int, 0, len(values)) // indexes of values, each less than the one before
	for i, v := range values {
		for len(falling) > 0 && values[falling[len(falling)-1]] <= v {
			falling = falling[:len(falling)-1]
		}
		if falling = append(falling, i); falling[0] <= i-size {
			falling = falling[1:]
		}
		if i >= size-1 {
			greatest = append(greatest, values[falling[0]])
		}
	}
	return greatest
}
