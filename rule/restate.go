package rule

import (
	"slices"

	"github.com/weatherwake/weatherwake/internal/units"
)

// Units is a system of units for showing figures.
type Units string

// The systems. With the empty one, each rule keeps the unit that it states.
const (
	MetricUnits   Units = "metric"
	ImperialUnits Units = "imperial"
)

// In returns the same rules, with the same text and meaning, but with the
// figures of their misses, reasons, margins and traces in other units.
func (s *Set) In(system Units) *Set {
	if system == "" {
		return s
	}
	restated := &Set{rules: s.Rules()}
	for i := range restated.rules {
		r := &restated.rules[i]
		r.tests = slices.Clone(r.tests)
		for j := range r.tests {
			r.tests[j].restate(system)
		}
		r.setSides()
	}
	return restated
}

// restate changes the unit of the test's figures, and leaves what it accepts.
func (t *test) restate(system Units) {
	old := *t
	if others := otherUnits[t.metric.unit]; system == ImperialUnits && len(others) > 0 {
		t.unit = others[0]
	} else if t.unit != units.MS {
		t.unit = t.metric.unit
	}
	if t.unit == old.unit {
		return
	}
	figure := func(v float64) float64 { return roundTo(t.fromBase(old.toBase(v)), 2+int(bit(t.unit == units.Inches))) }
	t.limit, t.base, t.ranges = figure(t.limit), roundTo(units.Convert(t.base, old.unit, t.unit), 2), nil
	for _, r := range old.ranges {
		t.ranges = append(t.ranges, interval{figure(r.lo), figure(r.hi)})
	}
}
