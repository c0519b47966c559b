package rule

import (
	"fmt"
	"math"
	"slices"
)

// Contradiction returns an error if no forecast could ever show a window of
// forHours: because a span is empty, a rule can never hold, or two rules
// exclude each other. The error names the rules.
//
// It never refuses rules that could hold, even if only through "missing ok" or
// on the night of a clock change. It does not look for conflicts among three
// rules, or between different metrics.
func (s *Set) Contradiction(forHours int) error {
	length := windowLength(forHours)
	for i := range s.rules {
		if err := s.rules[i].impossible(length); err != nil {
			return err
		}
	}
	for i := range s.rules {
		for j := range i {
			if a, b := &s.rules[j], &s.rules[i]; a.excludes(b, length) || b.excludes(a, length) {
				return fmt.Errorf("%q and %q contradict each other: no forecast can meet both", a, b)
			}
		}
	}
	return nil
}

func (r *Rule) impossible(length int) error {
	from, to := r.span.certain(length)
	if from >= to {
		return fmt.Errorf("%q covers no hour when the window is %s long", r, plural(length, "hour"))
	}
	// The clock is missing only for hours that the forecast lacks, and a window
	// lacks none.
	sure := to - from
	if r.missingOK {
		sure = min(to, length) - max(from, 0)
	}
	if most := r.longestByClock(); sure > most {
		return fmt.Errorf("%q can never hold for %s in a row", r, plural(sure, "hour"))
	}
	for i := range r.tests {
		if t := &r.tests[i]; len(t.possible(r.span.longest(length))) > 0 || (r.missingOK && !t.sum) {
			return nil
		}
	}
	t := &r.tests[0]
	if !t.numeric() {
		return fmt.Errorf("%q can never hold: it leaves no value of %s", r, t.metricUnit)
	}
	all := t.domain(r.span.longest(length))
	return fmt.Errorf("%q can never hold: %s is always from %s to %s", r, t.word(), formatNumber(t.fromBase(all.lo)), t.measure(t.fromBase(all.hi)))
}

// domain returns the values that the test can meet, in a span of that size.
func (t *test) domain(size int) interval {
	d := t.metric
	if t.sum {
		return interval{d.min * float64(size), d.max * float64(size)}
	}
	return interval{d.min, d.max}
}

// possible returns those of them that pass.
func (t *test) possible(size int) intervals { return t.accepts.within(t.domain(size)) }

// excludes reports whether other cannot hold, given that r does.
func (r *Rule) excludes(other *Rule, length int) bool {
	from, to := r.span.certain(length)
	otherFrom, otherTo := other.span.certain(length)
	size, otherSize := r.span.longest(length), other.span.longest(length)
	shared := min(to, otherTo) - max(from, otherFrom)
	if r.span == other.span && r.sums && other.sums {
		shared = size // two totals over one span, however long it turns out to be
	}
	if shared <= 0 {
		return false
	}
	if len(r.tests) == 1 && len(other.tests) == 1 && other.sums {
		t, sum := &r.tests[0], &other.tests[0]
		return t.metric == sum.metric && !sum.accepts.meet(r.bounds(t, size, shared, otherSize))
	}
	if r.sums || other.sums || r.missingOK {
		return false
	}
	// In a shared hour one of r's sides passes, so its metric is known. Each
	// side of other must then fail on that same value.
	for i := range r.tests {
		t := &r.tests[i]
		passing := t.possible(size)
		for j := range other.tests {
			u := &other.tests[j]
			if len(passing) > 0 && (u.metric != t.metric || slices.ContainsFunc(passing, u.accepts.meet)) {
				return false
			}
		}
	}
	return true
}

// bounds returns what a total over otherSize hours can be, given that t, the
// rule's one test, holds over a span of size that has shared hours in common.
func (r *Rule) bounds(t *test, size, shared, otherSize int) interval {
	m, passing := t.metric, t.possible(size)
	b := interval{math.Inf(-1), math.Inf(1)}
	if m.min < 0 || len(passing) == 0 {
		return b
	}
	lo, hi := passing[0].lo, passing[len(passing)-1].hi
	if !t.sum {
		lo, hi = roundTotal(m.round(lo*float64(shared))), roundTotal(m.round(hi*float64(shared)))
	}
	if shared == otherSize {
		b.hi = hi
	}
	if (t.sum && shared == size) || (!t.sum && !r.missingOK) {
		b.lo = lo
	}
	return b
}

const unlimited = math.MaxInt

// longestByClock returns a bound on the hours in a row for which a rule that
// reads only the local time, the weekday or the date can hold.
func (r *Rule) longestByClock() int {
	if len(r.tests) != 1 {
		return unlimited
	}
	const furthestChange = 2 // hours by which any zone moves its clocks
	switch t := &r.tests[0]; t.metric.id {
	case Weekday:
		if days := longestCycle(len(weekdays), 1, func(day int) bool { return t.accepts.contain(float64(day)) }); days < unlimited {
			return days*24 + furthestChange
		}
	case Date:
		longest := 0.0
		for _, days := range slices.Clone(t.accepts).merged(1) {
			longest = max(longest, days.hi-days.lo+1)
		}
		if longest < MaxSeriesHours {
			return int(longest)*24 + furthestChange
		}
	case LocalTime:
		const day, hour = 24 * 60, 60
		passes := func(minute int) bool { return t.accepts.contain(t.metric.round(hoursOf(minute))) }
		// Clocks change at night, and may then repeat hours that pass or skip
		// those that fail.
		if !t.accepts.meet(interval{0, 4}) && !t.accepts.meet(interval{21, 24}) {
			return longestCycle(day, hour, passes)
		}
	default:
	}
	return unlimited
}

// longestCycle returns the most places in a row that pass, going round a
// circle of size places in strides from any of them.
func longestCycle(size, stride int, passes func(int) bool) int {
	longest, turn := 0, size/stride
	for phase := range stride {
		run := 0
		for i := range 2 * turn {
			if run++; !passes((phase + i*stride) % size) {
				run = 0
			}
			longest = max(longest, run)
		}
	}
	if longest >= turn {
		return unlimited
	}
	return longest
}
