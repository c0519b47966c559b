package rule

import (
	"iter"
	"math"
	"time"
)

// Held returns the draws in which [Set.Judge] would say that a window holds.
func (s *Set) Held(d *Draws, start time.Time, forHours int) DrawSet {
	end := start.Add(time.Duration(windowLength(forHours)) * time.Hour)
	for _, held := range s.HeldEach(d, Search{ForHours: forHours, Earliest: start, Deadline: end}) {
		return held
	}
	return DrawSet{}
}

// HeldEach yields, in order, each start in q for which the forecast reaches the
// end of every span, with the draws in which its window holds.
func (s *Set) HeldEach(d *Draws, q Search) iter.Seq2[time.Time, DrawSet] {
	return func(yield func(time.Time, DrawSet) bool) {
		first, last := s.judged(d.x, q)
		if first > last {
			return
		}
		for i, held := range d.judge(s, first, last-first+1, windowLength(q.ForHours)) {
			if !yield(d.x.start(first+i), held) {
				return
			}
		}
	}
}

// judge returns the draws that hold for each of count starts from a slot.
func (d *Draws) judge(s *Set, first, count, length int) []DrawSet {
	d.mu.Lock()
	defer d.mu.Unlock()
	held, byRule := make([]DrawSet, count), make([]DrawSet, count)
	for i := range held {
		held[i] = d.allIf(d.x.holds(first+i, first+i+length))
	}
	for i := range s.rules {
		r := &s.rules[i]
		from, to := r.span.slots(d.x, first, length)
		clear(byRule)
		if r.hourly {
			d.judgeHours(r, from, to, byRule)
		}
		for j := range r.tests {
			if t := &r.tests[j]; t.sum {
				d.judgeSum(r, t, from, to, byRule)
			}
		}
		for j := range held {
			held[j] = held[j].And(byRule[j])
		}
	}
	return held
}

// hour returns the draws in which one of the rule's hourly sides passes in a
// slot or, if lenient, has no value.
func (d *Draws) hour(r *Rule, slot int, lenient bool) (passing DrawSet) {
	for i := range r.tests {
		t := &r.tests[i]
		if t.sum {
			continue
		}
		values := d.row(t.metric, slot)
		if values == nil {
			v := d.x.value(t.metric, slot)
			passing = passing.Or(d.allIf(t.accepts.contain(v) || (lenient && math.IsNaN(v))))
			continue
		}
		passing = passing.Or(d.matching(t.accepts, values))
		if lenient {
			passing = passing.Or(d.all.without(d.matching(anyValue, values)))
		}
	}
	return passing
}

var anyValue = intervals{{math.Inf(-1), math.Inf(1)}}

// judgeHours sets, for consecutive starts, the draws in which every hour of the
// span passes. The first start's span is from one slot up to another.
func (d *Draws) judgeHours(r *Rule, from, to int, held []DrawSet) {
	size := to - from
	hours := make([]DrawSet, size+len(held)-1)
	for i := range hours {
		hours[i] = d.hour(r, from+i, r.missingOK)
	}
	if r.span.dated || len(held) == 1 { // the span only grows
		for i := 1; i < len(hours); i++ {
			hours[i] = hours[i].And(hours[i-1])
		}
		copy(held, hours[size-1:])
		return
	}
	// Each pass doubles the hours that an element stands for.
	for covered := 1; covered < size; covered *= 2 {
		step := min(covered, size-covered)
		for i := range len(hours) - step {
			hours[i] = hours[i].And(hours[i+step])
		}
	}
	copy(held, hours)
}

// judgeSum adds, for the same starts, the draws in which one sum holds.
func (d *Draws) judgeSum(r *Rule, t *test, from, to int, held []DrawSet) {
	steps, missing := make([]float64, d.count), make([]int, d.count)
	add := func(slot, sign int) {
		for draw, v := range d.fullRow(t.metric, slot) {
			if math.IsNaN(v) {
				missing[draw] += sign
			} else {
				steps[draw] += float64(sign) * t.metric.steps(v)
			}
		}
	}
	for slot := from; slot < to-1; slot++ {
		add(slot, 1)
	}
	for i := range held {
		add(to+i-1, 1)
		if i > 0 && !r.span.dated {
			add(from+i-1, -1)
		}
		for draw := range steps {
			holds := (missing[draw] == 0 || r.missingOK) && t.accepts.contain(roundTotal(steps[draw]/t.metric.scale))
			held[i][draw/wordSize] |= bit(holds) << (draw % wordSize)
		}
	}
}
