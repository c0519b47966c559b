package rule

import (
	"cmp"
	"math"
	"slices"
)

// Misses on different metrics are compared as multiples of a difference that
// people notice in each. These put the rest on that scale.
const (
	almanacCost  = 1 // on top, for clock and sky: no later forecast will move them
	categoryCost = 2
	missingCost  = 5
	wholeCost    = 3 // of shortening a window to nothing
)

// shortfall tells how far a failing value is from passing.
func (t *test) shortfall(v float64) float64 {
	switch {
	case math.IsNaN(v):
		return missingCost
	case t.kind() == Category || len(t.accepts) == 0:
		return categoryCost + t.cost(0)
	default:
		return t.cost(t.apart(v, t.nearestEdge(v)))
	}
}

// cost prices a difference in the metric's own unit. It rounds away the step
// by which a strict limit differs, so that like misses tie.
func (t *test) cost(difference float64) float64 {
	cost := roundTo(difference/metrics[t.metric].notable, 4)
	if t.metric.inputs() == 0 {
		cost += almanacCost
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

// rank returns the starts that can be judged, the closest miss first.
func (s *Set) rank(x *Series, q Search) []candidate {
	length := windowLength(q.ForHours)
	first, last := q.starts(x)
	if last = min(last, s.lastReached(x, length)); first > last {
		return nil
	}
	all := make([]candidate, last-first+1)
	for i := range all {
		all[i].start = first + i
	}
	for i := range s.rules {
		s.rules[i].served(x).charge(x, length, all, i)
	}
	all = slices.DeleteFunc(all, func(c candidate) bool { return !x.holds(c.start, c.start+length) })
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(a.rules-b.rules, cmp.Compare(a.cost, b.cost), a.hours-b.hours, a.start-b.start)
	})
	return all
}

// charge adds the rule's failures to candidates with consecutive starts. A
// rule costs the worst shortfall of whichever side comes nearest.
func (r *Rule) charge(x *Series, length int, all []candidate, index int) {
	from, to := r.span.offsets(length)
	size, origin := to-from, all[0].start+from
	blocked := r.blocked(x, origin, origin+len(all)+size-1)

	costs := slices.Repeat([]float64{math.Inf(1)}, len(all))
	shortfalls := make([]float64, len(all)+size-1)
	for j := range r.tests {
		t := &r.tests[j]
		if t.sum {
			for i := range all {
				costs[i] = min(costs[i], t.shortfall(r.total(t, x, origin+i, origin+i+size)))
			}
			continue
		}
		for _, slot := range blocked {
			shortfalls[slot-origin] = t.shortfall(x.value(t.metric, slot))
		}
		for i, worst := range slidingMax(shortfalls, size) {
			costs[i] = min(costs[i], worst)
		}
	}

	for i := range all {
		lo, _ := slices.BinarySearch(blocked, origin+i)
		hi, _ := slices.BinarySearch(blocked, origin+i+size)
		if (r.hourly && lo == hi) || (r.sums && r.judgeSums(x, origin+i, origin+i+size) == Holds) {
			continue
		}
		c := &all[i]
		c.rules, c.cost, c.hours, c.last = c.rules+1, c.cost+costs[i], c.hours+hi-lo, index
	}
}

// slidingMax returns the greatest of each size values in a row, in linear time.
func slidingMax(values []float64, size int) []float64 {
	greatest := make([]float64, 0, len(values)-size+1)
	leaders := make([]int, 0, len(values)) // indexes of falling values
	for i, v := range values {
		for len(leaders) > 0 && values[leaders[len(leaders)-1]] <= v {
			leaders = leaders[:len(leaders)-1]
		}
		if leaders = append(leaders, i); leaders[0] <= i-size {
			leaders = leaders[1:]
		}
		if i >= size-1 {
			greatest = append(greatest, values[leaders[0]])
		}
	}
	return greatest
}
