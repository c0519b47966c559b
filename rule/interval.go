package rule

import (
	"cmp"
	"math"
	"slices"
)

// interval includes both its ends. Values are whole steps of their metric, so
// a strict limit is the step next to it.
type interval struct{ lo, hi float64 }

func (d *definition) before(v float64) float64 { return (d.steps(v) - 1) / d.scale }
func (d *definition) after(v float64) float64  { return (d.steps(v) + 1) / d.scale }

// intervals is a set of values.
type intervals []interval

func (s intervals) contain(v float64) bool { return s.meet(interval{v, v}) }

// meet reports whether any of the set lies in r.
func (s intervals) meet(r interval) bool {
	for _, own := range s {
		if own.lo <= r.hi && r.lo <= own.hi {
			return true
		}
	}
	return false
}

// merged sorts the set in place, drops empty intervals, and joins those that
// are at most gap apart.
func (s intervals) merged(gap float64) intervals {
	slices.SortFunc(s, func(a, b interval) int { return cmp.Compare(a.lo, b.lo) })
	out := s[:0]
	for _, r := range s {
		switch last := len(out) - 1; {
		case r.lo > r.hi:
		case last >= 0 && r.lo <= out[last].hi+gap:
			out[last].hi = max(out[last].hi, r.hi)
		default:
			out = append(out, r)
		}
	}
	return out
}

// complement returns what a merged set leaves of domain.
func (s intervals) complement(m *definition, domain interval) intervals {
	var out intervals
	for _, r := range s {
		out = append(out, interval{domain.lo, m.before(r.lo)})
		domain.lo = m.after(r.hi)
	}
	return append(out, domain).merged(0)
}

// within returns the part of the set that lies in r.
func (s intervals) within(r interval) intervals {
	var out intervals
	for _, own := range s {
		out = append(out, interval{max(own.lo, r.lo), min(own.hi, r.hi)})
	}
	return out.merged(0)
}

// cover reports whether all of r lies in the set.
func (s intervals) cover(r interval) bool {
	return slices.ContainsFunc(s, func(own interval) bool { return own.lo <= r.lo && r.hi <= own.hi })
}

var anyValue = intervals{{math.Inf(-1), math.Inf(1)}}
