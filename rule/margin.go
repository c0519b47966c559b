package rule

import "math"

// Margin tells how near a rule that holds comes to failing. Its figures are in
// the unit that the rule states.
type Margin struct {
	Rule  Rule
	Worst float64 // the value nearest to failing
	Limit float64 // the threshold, or the nearest end of a range
	By    float64 // from Worst to Limit
}

// LeastMargin returns the rule that comes nearest to failing in a window,
// comparing metrics as [Set.Explain] does. It is false if no rule has a margin.
// The clock, the sky and categories have none, and nor has a value at the end
// of its metric's range, such as the 0 mm that passes "precip_mm <= 0".
func (s *Set) LeastMargin(x *Series, w Window) (Margin, bool) {
	start := x.slotAt(w.Start)
	least := slack{cost: math.Inf(1)}
	var margin Margin
	for i := range s.rules {
		r := &s.rules[i]
		if found := r.slack(x, start, x.slotAt(w.End)-start); found.cost < least.cost {
			least, margin.Rule = found, *r
		}
	}
	t := least.side
	if t == nil {
		return Margin{}, false
	}
	margin.Worst, margin.Limit = t.fromBase(least.value), least.limit
	margin.By = roundTo(t.apart(margin.Worst, margin.Limit), shownDecimals)
	return margin, true
}

// slack is how far a passing value is from a side's nearest threshold.
type slack struct {
	cost         float64 // infinite if there is no margin to tell, and negative if the value fails
	side         *test
	value, limit float64
}

func wider(a, b slack) slack {
	if b.cost > a.cost {
		return b
	}
	return a
}

// slack returns the rule's margin: in each hour that of its best side, and
// over the span that of its worst hour, unless a sum does better.
func (r *Rule) slack(x *Series, start, length int) slack {
	from, to := r.span.slots(x, start, length)
	best := slack{cost: -1}
	for slot := from; r.hourly && slot < to; slot++ {
		hour := slack{cost: -1}
		for i := range r.sides {
			if t := &r.sides[i]; t.aggregate == "" {
				hour = wider(hour, t.slack(t.value(x, slot)))
			}
		}
		if hour.cost < 0 && r.blocking(x, slot, 1) == 0 { // excused by "missing ok"
			hour = slack{cost: math.Inf(1)}
		}
		if slot == from || hour.cost < best.cost {
			best = hour
		}
	}
	for i := range r.sides {
		if t := &r.sides[i]; t.aggregate != "" {
			best = wider(best, t.slack(r.aggregated(t, x, from, to)))
		}
	}
	if best.cost < 0 {
		return slack{cost: math.Inf(1)}
	}
	return best
}

func (t *test) slack(v float64) slack {
	if !t.accepts.contain(v) {
		return slack{cost: -1}
	}
	nearest := slack{cost: math.Inf(1)}
	for _, figure := range t.figures() {
		edge := t.toBase(figure)
		atBound := edge == t.metric.min && t.period() == 0 && t.accepts.contain(edge)
		if cost := t.cost(t.apart(v, edge)); cost < nearest.cost && t.numeric() && t.metric.inputs != 0 && !atBound {
			nearest = slack{cost, t, v, figure}
		}
	}
	return nearest
}
