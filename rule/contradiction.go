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
		return fmt.Errorf("%q covers no hour when the window is %s long", r, hoursText(length))
	}
	// The clock is missing only for hours that the forecast lacks, and a window
	// lacks none.
	sure := to - from
	if r.missingOK {
		sure = min(to, length) - max(from, 0)
	}
	if most := r.longestByClock(); sure > most {
		return fmt.Errorf("%q can never hold for %s in a row", r, hoursText(sure))
	}
	size := r.span.longest(length)
	if r.counts() && len(r.sides[0].possible(size)) == 0 {
		return fmt.Errorf("%q can never hold in a span of %s: raise for_hours, or add one such as during start..start+5d",
			r, hoursText(size))
	}
	canPass := func(t test) bool {
		return (len(t.possible(size)) > 0 && t.fitsAnHour()) || (r.missingOK && t.aggregate != total && t.aggregate != degreeDays)
	}
	switch t := &r.tests[0]; {
	case r.count.op == atMost || slices.ContainsFunc(r.tests, canPass):
		return nil
	case len(t.accepts) > 0 && t.kind() == TimeOfDay:
		return fmt.Errorf("%q can never hold: a limit must hold for a whole forecast hour, and none fits in it", r)
	case !t.numeric():
		return fmt.Errorf("%q can never hold: it leaves no value of %s", r, t.metricUnit)
	case t.aggregate == change && size == 1:
		return fmt.Errorf("%q can never hold: a change is from a span's first hour to its last, so it needs for_hours of 2 or more", r)
	default:
		least, most := t.fromBase(t.domain(size).lo), t.fromBase(t.domain(size).hi)
		return fmt.Errorf("%q can never hold: %s is always from %s to %s", r, t.word(), formatNumber(least), t.measure(most))
	}
}

// fitsAnHour is false for times of day that hold a whole forecast hour in no zone.
func (t *test) fitsAnHour() bool {
	return t.kind() != TimeOfDay || slices.ContainsFunc([]int{0, 30, 45, 15}, func(minute int) bool {
		fits, _ := t.fitting(minute)
		return fits
	})
}

// domain returns the values that the test can meet, in a span of that size.
func (t *test) domain(size int) interval {
	d, hours := t.metric, float64(size)
	switch t.aggregate {
	case total:
		return interval{d.min * hours, d.max * hours}
	case change:
		most := (d.max - d.min) * min(hours-1, 1)
		return interval{-most, most}
	case degreeDays:
		base := t.baseSteps / d.scale
		return interval{0, roundTotal(max(0, t.baseSign*(d.max-base), t.baseSign*(d.min-base)) * hours / 24)}
	case hourCount:
		return interval{0, hours}
	case dayCount:
		const shortestDay = 22
		return interval{0, 1 + math.Ceil((hours-1)/shortestDay)}
	default:
		return interval{d.min, d.max}
	}
}

// possible returns those of them that pass.
func (t *test) possible(size int) intervals { return t.accepts.within(t.domain(size)) }

// excludes reports whether other cannot hold, given that r does.
func (r *Rule) excludes(other *Rule, length int) bool {
	from, to := r.span.certain(length)
	otherFrom, otherTo := other.span.certain(length)
	size, otherSize := r.span.longest(length), other.span.longest(length)
	shared := min(to, otherTo) - max(from, otherFrom)
	if r.span == other.span && other.aggregates && (r.aggregates || other.tests[0].aggregate != total) {
		shared = size // two aggregates over one span, however long it turns out to be
	}
	if shared <= 0 {
		return false
	}
	t, u, covers := &r.sides[0], &other.sides[0], shared == otherSize
	switch single := len(r.sides) == 1 && len(other.sides) == 1; {
	case single && u.aggregate == total:
		return t.metric == u.metric && (r.hourly || t.aggregate == total) && !u.accepts.meet(r.bounds(t, size, shared, otherSize))
	case r.missingOK:
		return false
	case r.counts() && other.counts():
		return r.span == other.span && t.word() == u.word() && r.count.op != other.count.op && !u.accepts.meet(t.accepts[0]) && r.exact()
	case single && other.aggregates && !other.counts():
		return t.metric == u.metric && covers && (r.hourly || shared == size) && !u.accepts.meet(t.implied(u, size))
	case r.aggregates || (other.aggregates && (other.count.op != atLeast || !covers)):
		return false
	}
	// In a shared hour one of r's sides passes, so its metric is known. Each
	// side of other must then fail on that same value.
	for i := range r.tests {
		t := &r.tests[i]
		passing := t.possible(size)
		for j := range other.tests {
			u := &other.tests[j]
			independent := u.metric != t.metric || (u.adverse && u.metric.id.swept()) // it may pass in another part of the hour
			if len(passing) > 0 && (independent || slices.ContainsFunc(passing, u.accepts.meet)) {
				return false
			}
		}
	}
	return true
}

// exact reports whether the rule's tests mean the same under either sort of count.
func (r *Rule) exact() bool {
	return !slices.ContainsFunc(r.tests, func(t test) bool { return !t.numeric() || t.metric.id.swept() })
}

// implied returns what another aggregate of the same metric can be, given that
// this test holds over all of its span.
func (t *test) implied(other *test, size int) interval {
	passing, b := t.possible(size), anyValue[0]
	if len(passing) == 0 || t.metric.id.swept() {
		return b
	}
	hull := interval{passing[0].lo, passing[len(passing)-1].hi}
	order := []aggregate{lowest, mean, highest}
	own, theirs := slices.Index(order, t.aggregate), slices.Index(order, other.aggregate)
	switch {
	case t.aggregate == other.aggregate && t.baseSteps == other.baseSteps && t.baseSign == other.baseSign:
		return hull
	case t.aggregate == "" && theirs >= 0:
		return hull
	case t.aggregate == "" && other.aggregate == change && t.kind() != Direction:
		return interval{t.metric.round(hull.lo - hull.hi), t.metric.round(hull.hi - hull.lo)}
	case own >= 0 && theirs > own:
		b.lo = hull.lo
	case theirs >= 0 && own > theirs:
		b.hi = hull.hi
	}
	return b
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
	if t.aggregate == "" {
		lo, hi = roundTotal(m.round(lo*float64(shared))), roundTotal(m.round(hi*float64(shared)))
	}
	if shared == otherSize {
		b.hi = hi
	}
	if (t.aggregate != "" && shared == size) || (t.aggregate == "" && !r.missingOK) {
		b.lo = lo
	}
	return b
}

const unlimited = math.MaxInt

// longestByClock returns a bound on the hours in a row for which a rule that
// reads only the local time, the weekday or the date can hold.
func (r *Rule) longestByClock() int {
	if len(r.tests) != 1 || !r.hourly {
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
			run++
			if !passes((phase + i*stride) % size) {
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
