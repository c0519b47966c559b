package rule

import "slices"

// Reading returns the rules that read any of some source metrics, directly or
// through a computed metric.
func (s *Set) Reading(sources Metrics) []Rule {
	return s.filter(func(r *Rule) bool {
		return slices.ContainsFunc(r.tests, func(t test) bool { return t.metric.inputs&sources != 0 })
	})
}
