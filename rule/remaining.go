package rule

import (
	"slices"
	"time"
)

// FailsFrom is for a window that is under way. It reports whether known values
// break a rule in the hour that holds now, or in a later hour. A total still
// counts its earlier hours, for as long as its span has not ended.
func (s *Set) FailsFrom(x *Series, start time.Time, forHours int, now time.Time) bool {
	return x.hasStart(start) && slices.ContainsFunc(s.rules, func(r Rule) bool {
		_, _, fails := r.failsFrom(x, start, forHours, now)
		return fails
	})
}

// ExplainFrom tells why [Set.FailsFrom] is true, and is false if that is.
func (s *Set) ExplainFrom(x *Series, start time.Time, forHours int, now time.Time) (Miss, bool) {
	if !x.hasStart(start) {
		return Miss{}, false
	}
	miss := Miss{Start: x.start(x.slotAt(now)), End: x.start(x.slotAt(now) + 1)}
	var faults []fault
	for i := range s.rules {
		r := &s.rules[i]
		if from, to, fails := r.failsFrom(x, start, forHours, now); fails {
			f := r.withoutAbsentSides(x).fault(x, from, to)
			f.Rule, miss.End = *r, x.start(max(to, x.slotAt(miss.End)))
			faults, miss.Failures = append(faults, f), append(miss.Failures, f.Failure)
		}
	}
	miss.Summary = timeWriter{x.place.Zone}.summary(miss, faults)
	return miss, len(faults) > 0
}

// hasStart reports whether t falls where the series' hours begin.
func (x *Series) hasStart(t time.Time) bool { return x.slots > 0 && x.slotAt(t) == x.slotFrom(t) }

// failsFrom also returns the slots that the rule is still judged on.
func (r *Rule) failsFrom(x *Series, start time.Time, forHours int, now time.Time) (from, to int, fails bool) {
	from, to = r.span.slots(x, x.slotAt(start), windowLength(forHours))
	left := max(from, x.slotAt(now))
	fails = left < to && (!r.aggregates || r.judgeAggregates(x, from, to) == Fails) && (!r.hourly || r.judgeHours(x, left, to) == Fails)
	if !r.aggregates {
		from = left
	}
	return from, to, fails
}
