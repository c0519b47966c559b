package rule

import (
	"math"
	"slices"
	"time"
)

// Trace is one rule laid out by the hour, for drawing. It plots the rule's
// first test of a number or, if it has none, its first test.
type Trace struct {
	Name   string    // a word or two, such as "gusts"
	Unit   string    // as the rule states it, such as "mph"; may be empty
	Kind   Kind      // of the plotted metric; a Category, as a date counts here, is not worth a line
	Limits []float64 // the threshold, or both ends of each range
	Points []Point

	// Or has a trace for each other side of a rule with "or". Their values are
	// their own, and their verdicts the whole rule's.
	Or []Trace
}

// Point is one hour of a [Trace].
type Point struct {
	Start time.Time

	// Verdict is on this hour alone, whatever the rule's span. For a rule with
	// a sum, it is on the window that starts now.
	Verdict Verdict

	Value float64 // in the trace's unit; for a sum, the total for that window
	Known bool    // whether there is a Value
}

// Trace has a point for each hour within the series' bounds, gaps included,
// that starts at or after from and before until.
func (r Rule) Trace(x *Series, from, until time.Time, forHours int) Trace {
	if len(r.tests) == 0 {
		return Trace{}
	}
	first := max(0, slices.IndexFunc(r.tests, func(t test) bool { return t.numeric() }))
	trace := r.traceSide(&r.tests[first], x, from, until, forHours)
	for i := range r.tests {
		if i != first {
			trace.Or = append(trace.Or, r.traceSide(&r.tests[i], x, from, until, forHours))
		}
	}
	return trace
}

func (r *Rule) traceSide(t *test, x *Series, from, until time.Time, forHours int) Trace {
	trace := Trace{Name: t.word(), Unit: t.symbol(), Kind: t.kind(), Limits: t.figures()}
	if trace.Kind == Day {
		trace.Kind = Category
	}
	length := windowLength(forHours)
	for slot, end := max(0, x.slotFrom(from)), min(x.slots, x.slotFrom(until)); slot < end; slot++ {
		p := Point{Start: x.start(slot)}
		if r.sums {
			p.Verdict = r.judge(x, slot, length)
		} else {
			p.Verdict = r.judgeHours(x, slot, slot+1)
		}
		v := x.value(t.metric, slot)
		if t.sum {
			lo, hi := r.span.slots(x, slot, length)
			v = r.total(t, x, lo, hi)
		}
		if !math.IsNaN(v) {
			p.Value, p.Known = t.fromBase(v), true
		}
		trace.Points = append(trace.Points, p)
	}
	return trace
}

// total returns the value that one of the rule's sums is judged on, or NaN.
func (r *Rule) total(t *test, x *Series, from, to int) float64 {
	total, missing := x.total(t.metric, from, to)
	if from < to && (t.exceeded(total, missing) || (to <= x.slots && (missing == 0 || r.missingOK))) {
		return total
	}
	return math.NaN()
}

func (t *test) numeric() bool {
	return t.kind() != Category && t.kind() != TimeOfDay && t.kind() != Day
}

func (t *test) word() string {
	if t.sum {
		return "total " + t.metric.word
	}
	return t.metric.word
}
