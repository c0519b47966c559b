package rule

import (
	"math"
	"slices"
	"time"
)

// Miss is the stretch of hours that came closest to being a window.
type Miss struct {
	Start, End time.Time
	Failures   []Failure   // in the order of the rules
	Suggestion *Suggestion // nil if no single change opens a window

	// Summary is all of it in words, in the series' zone, such as "Tue 2 Jun
	// 09:00-12:00 EDT fails only on gusts: 33 km/h at 10:00, limit 30".
	Summary string
}

// Failure tells how one rule fails in a [Miss].
type Failure struct {
	Rule    Rule
	Hours   []time.Time // the starts of the hours at fault
	Missing bool        // it fails only for want of data

	// Measured tells whether the figures are set; a category, a time of day and
	// missing data have none. They are in the unit that the rule states: with
	// "or", that of the side that comes nearest to holding.
	Measured bool
	Worst    float64
	Limit    float64 // the threshold, or the nearest end of a range
	By       float64 // from Limit to Worst; 0 for a value on a strict limit
}

// Explain returns the closest miss among the starts in q for which the
// forecast has the window's hours and reaches the end of every span. It is
// false if there is no such start, or if there is a window.
//
// The closest fails the fewest rules, then by the least, then in the fewest
// hours; of equals it is the earliest.
func (s *Set) Explain(x *Series, q Search) (Miss, bool) {
	if _, found := s.Find(x, q); found {
		return Miss{}, false
	}
	return s.closest(x, []Search{q}, func(*Suggestion) bool { return true })
}

// closest returns the closest miss in any of the searches, which have one length.
// It leaves out a suggestion that accept refuses.
func (s *Set) closest(x *Series, searches []Search, accept func(*Suggestion) bool) (Miss, bool) {
	present := make([]*Rule, len(s.rules))
	for i := range s.rules {
		present[i] = s.rules[i].withoutAbsentSides(x)
	}
	var q Search
	var ranked []candidate
	for _, search := range searches {
		if found := s.rank(x, search, present); len(found) > 0 && (ranked == nil || found[0].compare(ranked[0]) < 0) {
			q, ranked = search, found
		}
	}
	if len(ranked) == 0 {
		return Miss{}, false
	}
	start, length := ranked[0].start, windowLength(q.ForHours)
	miss := Miss{Start: x.start(start), End: x.start(start + length), Suggestion: s.suggest(x, q, ranked)}
	if miss.Suggestion != nil && !accept(miss.Suggestion) {
		miss.Suggestion = nil
	}
	var faults []fault
	for i := range s.rules {
		if r := &s.rules[i]; r.judge(x, start, length) != Holds {
			from, to := r.span.slots(x, start, length)
			f := present[i].fault(x, from, to)
			f.Rule = *r
			faults, miss.Failures = append(faults, f), append(miss.Failures, f.Failure)
		}
	}
	miss.Summary = timeWriter{x.place.Zone}.summary(miss, faults)
	return miss, true
}

// withoutAbsentSides returns the rule without the sides whose metric the forecast has in no
// hour, if that leaves any. They cannot hold, and would hide how near the rest came.
func (r *Rule) withoutAbsentSides(x *Series) *Rule {
	if len(r.sides) == 1 || r.missingOK {
		return r
	}
	rest := *r
	rest.tests = slices.DeleteFunc(slices.Clone(r.tests), func(t test) bool {
		return !slices.ContainsFunc(x.column(t.metric).values, func(v float64) bool { return !math.IsNaN(v) })
	})
	if len(rest.tests) == 0 {
		return r
	}
	rest.setSides()
	return &rest
}

// fault is a Failure with what it takes to put it in words.
type fault struct {
	Failure
	side  *test     // the one that comes nearest to holding
	value float64   // its worst, in the metric's own unit
	at    time.Time // when that is
	bound string    // "at least " or "at most ", for an aggregate that lacks some hours
}

// fault describes how the rule fails in the slots from one up to another.
func (r *Rule) fault(x *Series, from, to int) fault {
	blocked := r.blocked(x, from, to)
	f := fault{Failure: Failure{Rule: *r, Missing: true}}
	least := math.Inf(1)
	for i := range r.sides {
		t := &r.sides[i]
		if v, slot := r.worst(t, x, from, to, blocked); !math.IsNaN(v) && t.shortfall(v) < least {
			least, f.side, f.value, f.at, f.Missing = t.shortfall(v), t, v, x.start(slot), false
		}
	}
	if f.Missing {
		f.side = r.lackingSide(x, from, to)
	}
	if r.counts() || f.side.aggregate != "" {
		blocked = r.hoursAtFault(&f, x, from, to)
	}
	if !f.Missing && f.side.aggregate != "" {
		f.bound = r.estimate(f.side, x, from, to).bound()
	}
	for _, slot := range blocked {
		f.Hours = append(f.Hours, x.start(slot))
	}
	if t := f.side; !f.Missing && t.numeric() && len(t.accepts) > 0 {
		f.Measured, f.Worst, f.Limit = true, t.fromBase(f.value), t.nearestFigure(f.value)
		f.By = roundTo(t.apart(f.Worst, f.Limit), shownDecimals)
	}
	return f
}

// blocked returns the slots, from one up to another, that fail the rule's
// hourly sides.
func (r *Rule) blocked(x *Series, from, to int) (slots []int) {
	for slot := from; r.hourly && slot < to; slot++ {
		if r.blocking(x, slot, 1) != 0 {
			slots = append(slots, slot)
		}
	}
	return slots
}

// worst returns the side's value that is furthest from passing, and its slot.
// It is NaN if no hour fails on known values.
func (r *Rule) worst(t *test, x *Series, from, to int, blocked []int) (value float64, slot int) {
	if t.aggregate != "" {
		return r.aggregated(t, x, from, to), from
	}
	value = math.NaN()
	for _, at := range blocked {
		v := t.value(x, at)
		if r.lacking(x, at, 1) == 0 && (math.IsNaN(value) || t.shortfall(v) > t.shortfall(value)) {
			value, slot = v, at
		}
	}
	return value, slot
}

// lackingSide returns the first side with a missing value in the span.
func (r *Rule) lackingSide(x *Series, from, to int) *test {
	for i := range r.tests {
		for slot := from; slot < to; slot++ {
			if math.IsNaN(x.value(r.tests[i].metric, slot)) {
				return &r.tests[i]
			}
		}
	}
	return &r.tests[0]
}

// hoursAtFault returns the slots to blame for an aggregate: the missing ones,
// those that add to one that is too high, or else all.
func (r *Rule) hoursAtFault(f *fault, x *Series, from, to int) (slots []int) {
	if !f.Missing && f.side.op.upper() {
		if slots = r.adding(f.side, x, from, to); len(slots) > 0 {
			return slots
		}
	}
	for slot := from; slot < to; slot++ {
		if !f.Missing || math.IsNaN(x.value(f.side.metric, slot)) {
			slots = append(slots, slot)
		}
	}
	return slots
}

func (e estimate) bound() string {
	switch {
	case e.missing > 0 && e.could.lo == e.value:
		return "at least "
	case e.missing > 0 && e.could.hi == e.value:
		return "at most "
	default:
		return ""
	}
}

// nearestFigure returns the stated threshold that a failing value would have
// to cross.
func (t *test) nearestFigure(v float64) float64 {
	edge, figures := t.nearestEdge(v), t.figures()
	best := figures[0]
	for _, figure := range figures {
		if t.apart(t.toBase(figure), edge) < t.apart(t.toBase(best), edge) {
			best = figure
		}
	}
	return best
}
