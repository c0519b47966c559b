package rule

import (
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/units"
)

// Suggestion is the smallest single change that opens a window: either a
// shorter ForHours, or Rule in place of Replaces, with one threshold moved.
type Suggestion struct {
	ForHours       int       // 0 if a rule changes
	Replaces, Rule Rule      // zero if ForHours changes
	Start          time.Time // of the first window that it opens
}

// maxRelaxations bounds how many misses are tried for a threshold that would let them pass.
const maxRelaxations = 64

func (s *Set) suggest(x *Series, q Search, ranked []candidate) *Suggestion {
	length := windowLength(q.ForHours)
	best, least := s.shortened(x, q), math.Inf(1)
	if best != nil {
		least = wholeCost * float64(length-best.ForHours) / float64(length)
	}
	for _, c := range ranked[:min(len(ranked), maxRelaxations)] {
		if c.rules > 1 || c.cost >= least {
			break // no change of a threshold costs less than the miss itself
		}
		old := s.rules[c.last]
		loosened, cost := old.loosen(x, c.start, length)
		if cost >= least {
			continue
		}
		changed := Set{rules: s.Rules()}
		changed.rules[c.last] = loosened
		if w, ok := changed.Find(x, q); ok {
			best, least = &Suggestion{Replaces: old, Rule: loosened, Start: w.Start}, cost
		}
	}
	return best
}

// shortened returns the longest shorter window. It tries each length, as a
// shorter window can fail where a longer holds, such as on a least total.
func (s *Set) shortened(x *Series, q Search) *Suggestion {
	for q.ForHours = min(q.ForHours-1, MaxForHours); q.ForHours >= 1; q.ForHours-- {
		if w, ok := s.Find(x, q); ok {
			return &Suggestion{ForHours: q.ForHours, Start: w.Start}
		}
	}
	return nil
}

// loosen returns the rule with the one threshold moved that makes it hold for a
// start at the least cost. The cost is infinite if there is none.
func (r *Rule) loosen(x *Series, start, length int) (best Rule, least float64) {
	from, to := r.span.slots(x, start, length)
	blocked := r.blocked(x, from, to)
	least = math.Inf(1)
	for i := range r.sides {
		t := &r.sides[i]
		var failing []float64
		if t.aggregate != "" {
			failing = append(failing, r.aggregated(t, x, from, to))
		} else {
			for _, slot := range blocked {
				failing = append(failing, t.value(x, slot))
			}
		}
		if t.kind() == Day || t.kind() == Category || slices.ContainsFunc(failing, math.IsNaN) {
			continue
		}
		for j, part := range t.parts() {
			for end := range part.figures() {
				moved, cost := part.relaxed(end, failing)
				if cost >= least || moved.asksForNone() || !moved.newlyAccepts(&part, failing) {
					continue
				}
				if loosened, ok := r.withPart(i, j, moved); ok && loosened.judge(x, start, length) == Holds {
					best, least = loosened, cost
				}
			}
		}
	}
	return best, least
}

// parts returns a comparison as it is, and otherwise a test for each range.
func (t *test) parts() []test {
	if t.op.compares() {
		return []test{*t}
	}
	parts := make([]test, len(t.ranges))
	for i := range parts {
		parts[i] = *t
		parts[i].ranges = t.ranges[i : i+1]
		parts[i].accepts = parts[i].compile()
	}
	return parts
}

// newlyAccepts reports whether all the values pass this part, and none the old one.
func (t *test) newlyAccepts(old *test, values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return old.accepts.contain(v) || !t.accepts.contain(v) })
}

// asksForNone reports whether a test waits for an amount of nothing, which is no advice.
func (t *test) asksForNone() bool { return t.op == atLeast && t.limit <= 0 && t.kind() == Amount }

// withPart returns the rule with one part of one side replaced. It is false if
// that could not be registered, as with a range turned inside out.
func (r *Rule) withPart(side, index int, part test) (Rule, bool) {
	changed, tests := *r, slices.Clone(r.tests)
	if !part.op.compares() {
		part.ranges = slices.Replace(slices.Clone(tests[side].ranges), index, index+1, part.ranges...)
	}
	if r.counts() {
		changed.count.limit = int(part.limit)
	} else {
		tests[side] = part
	}
	changed = changed.with(tests)
	_, err := parse(changed.text, r.custom())
	return changed, err == nil
}

// relaxed moves one of a part's figures just past the failing values, to a
// round number, and returns the cost of that.
func (t *test) relaxed(index int, failing []float64) (test, float64) {
	upper := index == 1
	up := t.op.upper() || (t.op == in && upper) || (t.op == notIn && !upper)
	way := -1.0
	if up {
		way = 1
	}
	old, period := t.figures()[index], t.period()
	origin, shift := t.toBase(old), 0.0
	for _, v := range failing {
		d := way * (v - origin)
		if d < 0 {
			d += period
		}
		shift = max(shift, d)
	}
	target := t.metric.round(origin + way*shift)

	// The new figure must clear the target if the test fails a value on it.
	roundingStep := t.roundingStep()
	clears := t.op == notIn
	if t.kind() == TimeOfDay {
		clears = up
	}
	figure := math.Round(t.fromBase(target)/roundingStep) * roundingStep
	if over := way * (t.toBase(figure) - target); over < 0 || (over == 0 && clears) {
		figure += way * roundingStep
	}
	if period > 0 && (figure < 0 || figure > period || (figure == period && !upper)) {
		figure -= way * period
	}
	return t.with(index, roundTo(figure, shownDecimals)), t.cost(shift)
}

// roundingStep is what a suggested figure is a multiple of.
func (t *test) roundingStep() float64 {
	switch {
	case t.kind() == TimeOfDay, t.aggregate.counts(), t.unit == units.Degrees, t.unit == units.Percent, t.unit == units.Feet:
		return 1
	case t.unit == units.Inches:
		return 0.001
	case t.kind() == Amount, t.unit == units.Metres:
		return 0.01
	default:
		return 0.1
	}
}

// with returns a part with one figure replaced. A comparison comes to
// include its limit, which is the least change that lets the limit itself pass.
func (t *test) with(index int, figure float64) test {
	moved := *t
	moved.ranges = slices.Clone(t.ranges)
	switch {
	case t.op.upper():
		moved.op, moved.limit = atMost, figure
	case t.op.compares():
		moved.op, moved.limit = atLeast, figure
	case index == 0:
		moved.ranges[0].lo = figure
	default:
		moved.ranges[0].hi = figure
	}
	moved.accepts = moved.compile()
	return moved
}
