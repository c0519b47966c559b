package rule

import "time"

// FailsFrom is for a window that is under way. It reports whether known values
// break a rule in the hour that holds now, or in a later hour. A total still
// counts its earlier hours, for as long as its span has not ended.
func (s *Set) FailsFrom(x *Series, start time.Time, forHours int, now time.Time) bool {
	if x.slots == 0 || x.slotAt(start) != x.slotFrom(start) {
		return false
	}
	for i := range s.rules {
		r := &s.rules[i]
		from, to := r.span.slots(x, x.slotAt(start), windowLength(forHours))
		left := max(from, x.slotAt(now))
		if left < to && (!r.aggregates || r.judgeAggregates(x, from, to) == Fails) && (!r.hourly || r.judgeHours(x, left, to) == Fails) {
			return true
		}
	}
	return false
}
