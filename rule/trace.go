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
	// an aggregate or a count, it is on the window that starts now.
	Verdict Verdict

	Value float64 // in the trace's unit; for an aggregate or a count, that window's
	Known bool    // whether there is a Value
}

// Trace has a point for each hour within the series' bounds, gaps included,
// that starts at or after from and before until.
func (r Rule) Trace(x *Series, from, until time.Time, forHours int) Trace {
	if len(r.sides) == 0 {
		return Trace{}
	}
	first := max(0, slices.IndexFunc(r.sides, func(t test) bool { return t.numeric() }))
	trace := r.traceSide(&r.sides[first], x, from, until, forHours)
	for i := range r.sides {
		if i != first {
			trace.Or = append(trace.Or, r.traceSide(&r.sides[i], x, from, until, forHours))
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
		if r.aggregates {
			p.Verdict = r.judge(x, slot, length)
		} else {
			p.Verdict = r.judgeHours(x, slot, slot+1)
		}
		var v float64
		if t.aggregate == "" {
			v = t.value(x, slot)
		} else {
			lo, hi := r.span.slots(x, slot, length)
			v = r.aggregated(t, x, lo, hi)
		}
		if !math.IsNaN(v) {
			p.Value, p.Known = t.fromBase(v), true
		}
		trace.Points = append(trace.Points, p)
	}
	return trace
}
