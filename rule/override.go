package rule

import "slices"

// comparisons restates the test as one or two comparisons, if it can be.
func (t *test) comparisons() []test {
	switch {
	case t.op.compares():
		return []test{*t}
	case t.op != in || len(t.ranges) != 1 || t.period() > 0:
		return nil
	}
	least, most := *t, *t
	least.op, least.limit, least.ranges = atLeast, t.ranges[0].lo, nil
	most.op, most.limit, most.ranges = atMost, t.ranges[0].hi, nil
	return []test{least, most}
}

// Replacement tells that New took the place of a limit in Old.
type Replacement struct{ Old, New Rule }

// Override returns the set's rules followed by others. One of those that has a
// single test replaces any limit of the set on the same quantity in the same
// direction. It takes over that limit's span, unless it has its own, and its
// place in an "or". A rule that lists conditions or types replaces nothing.
func (s *Set) Override(others []Rule) (rules []Rule, replaced []Replacement) {
	used := make([]bool, len(others))
	for _, old := range s.rules {
		kept, added := old, []Rule(nil)
		for i, other := range others {
			at := kept.yielding(&other)
			if at < 0 {
				continue
			}
			if other.span == wholeWindow {
				other.span = old.span
			}
			tests := slices.Clone(kept.tests)
			if len(tests) > 1 {
				tests[at], kept.span = other.tests[0], other.span
				kept = kept.with(tests)
				other = kept
			} else {
				other = other.with(other.tests)
				kept, added = kept.with(tests[0].left(&other.tests[0])), append(added, other)
			}
			used[i], replaced = true, append(replaced, Replacement{old, other})
		}
		if len(kept.tests) > 0 {
			rules = append(rules, kept)
		}
		rules = append(rules, added...)
	}
	for i, other := range others {
		if !used[i] {
			rules = append(rules, other)
		}
	}
	return rules, replaced
}

// yieldsTo reports whether another test limits the same quantity in the same direction.
func (t *test) yieldsTo(other *test) bool {
	ownQuantity := func(u *test) bool { return u.aggregate == change || u.aggregate == degreeDays }
	switch {
	case t.metric.name != other.metric.name || t.metric.id == Condition || t.metric.id == PrecipType:
		return false
	case (ownQuantity(t) || ownQuantity(other)) && t.aggregate != other.aggregate:
		return false
	default:
		return !t.numeric() || t.kind() == Direction || len(t.left(other)) < len(t.comparisons())
	}
}

// left returns the end of a range that a test which it yields to leaves in place.
func (t *test) left(other *test) []test {
	if !t.numeric() || t.kind() == Direction {
		return nil
	}
	return slices.DeleteFunc(t.comparisons(), func(own test) bool {
		return slices.ContainsFunc(other.comparisons(), func(u test) bool { return u.op.upper() == own.op.upper() })
	})
}

// yielding returns the index of the test that another rule replaces, or -1. The
// clock in an "or" only tells when the other sides matter, and stays.
func (r *Rule) yielding(other *Rule) int {
	if len(other.tests) != 1 || other.counts() || r.counts() || (len(r.tests) > 1 && !other.tests[0].numeric()) {
		return -1
	}
	return slices.IndexFunc(r.tests, func(t test) bool { return t.yieldsTo(&other.tests[0]) })
}
