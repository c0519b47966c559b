package rule

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// Set is rules that must all hold.
type Set struct{ rules []Rule }

// ParseSet reads from 1 to [MaxRules] rules. An error names the rule at fault
// and wraps its [*SyntaxError].
func ParseSet(texts []string) (*Set, error) { return ParseSetWith(texts, nil) }

// ParseSetWith is [ParseSet] for rules that may also read the metrics that
// sources declare themselves, which must pass [ValidateCustom].
func ParseSetWith(texts []string, custom []Info) (*Set, error) {
	declared, err := defineCustom(custom)
	if err != nil {
		return nil, err
	}
	if len(texts) == 0 {
		return nil, errors.New(`expected at least one rule, such as "wind_gust_kmh < 30"`)
	}
	if len(texts) > MaxRules {
		return nil, fmt.Errorf("expected at most %d rules, found %d", MaxRules, len(texts))
	}
	s := &Set{rules: make([]Rule, len(texts))}
	for i, text := range texts {
		if s.rules[i], err = parse(text, declared); err != nil {
			return nil, fmt.Errorf("rule %d (%.120q): %w", i+1, text, err)
		}
	}
	return s, nil
}

// Rules returns the rules in the order given.
func (s *Set) Rules() []Rule { return slices.Clone(s.rules) }

// Needs is what a forecast must hold for a [Set] to be judged.
type Needs struct {
	Metrics Metrics // source metrics, those behind computed ones included
	Before  int     // hours before a window's start; never negative
	After   int     // hours after its end; never negative
	Zone    bool    // whether a rule reads the local time, weekday or date
}

// Needs returns what windows of forHours need wherever they start. Before
// leaves out spans from a date, which [Set.NeedsAt] counts.
func (s *Set) Needs(forHours int) Needs {
	var n Needs
	length := windowLength(forHours)
	for i := range s.rules {
		r := &s.rules[i]
		from, to := r.span.certain(length)
		n.Before, n.After = max(n.Before, -from), max(n.After, to-length)
		n.Zone = n.Zone || r.span.dated
		for j := range r.tests {
			m := r.tests[j].metric
			n.Metrics |= m.inputs
			n.Zone = n.Zone || m.id == LocalTime || m.id == Weekday || m.id == Date
		}
	}
	return n
}

// NeedsAt returns what the window of forHours from start needs. If the site's
// zone is not known yet, pass nil: Before is then enough for any zone.
func (s *Set) NeedsAt(forHours int, start time.Time, zone *time.Location) Needs {
	n := s.Needs(forHours)
	for i := range s.rules {
		if span := &s.rules[i].span; span.dated {
			back := start.Sub(span.begins(cmp.Or(zone, eastmost)))
			n.Before = max(n.Before, int(min(math.Ceil(back.Hours()), MaxDatedSpanHours)))
		}
	}
	return n
}

// Unjudged returns the rules that a source with those metrics cannot judge. It
// can judge a rule that says "missing ok", or for which it has one side of "or".
func (s *Set) Unjudged(have Metrics) []Rule {
	return s.unjudged(func(d *definition) bool { return d.inputs&^have == 0 })
}

// UnjudgedWith is [Set.Unjudged] for a source that declares metrics of its own.
func (s *Set) UnjudgedWith(have Metrics, custom []Info) []Rule {
	return s.unjudged(func(d *definition) bool {
		if d.id == customID {
			return slices.ContainsFunc(custom, func(m Info) bool { return m.Name == d.name })
		}
		return d.inputs&^have == 0
	})
}

func (s *Set) unjudged(has func(*definition) bool) []Rule {
	return s.filter(func(r *Rule) bool {
		return !r.missingOK && !slices.ContainsFunc(r.tests, func(t test) bool { return has(t.metric) })
	})
}

// BeginBefore returns the rules whose span begins at a date before the
// forecast's first hour, and which do not say "missing ok". They can never hold
// on that forecast.
func (s *Set) BeginBefore(x *Series) []Rule {
	return s.filter(func(r *Rule) bool {
		from, _ := r.span.slots(x, 0, 1)
		return r.span.dated && !r.missingOK && from < 0
	})
}

func (s *Set) filter(keep func(*Rule) bool) []Rule {
	var kept []Rule
	for i := range s.rules {
		if keep(&s.rules[i]) {
			kept = append(kept, s.rules[i])
		}
	}
	return kept
}

// windowLength takes a length below 1 as 1, and keeps sums of lengths from
// overflowing.
func windowLength(forHours int) int { return max(1, min(forHours, MaxSeriesHours+1)) }

// Reading returns the rules that read any of some source metrics, directly or
// through a computed metric.
func (s *Set) Reading(sources Metrics) []Rule {
	return s.filter(func(r *Rule) bool {
		return slices.ContainsFunc(r.tests, func(t test) bool { return t.metric.inputs&sources != 0 })
	})
}

// AsHazard returns the same rules as a description of weather to be warned of.
// A name after "in" then takes in its worse forms, and one after "not_in" does
// not. An hour counts if the sun or the moon is within a limit for any of it.
func (s *Set) AsHazard() *Set {
	hazard := &Set{rules: s.Rules()}
	for i, r := range hazard.rules {
		r.hazard = true
		hazard.rules[i] = r.with(r.tests)
	}
	return hazard
}
