package rule

import (
	"iter"
	"math"
	"math/bits"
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
		for j := range r.sides {
			if t := &r.sides[j]; t.aggregate.counts() {
				d.judgeCount(r, from, to, byRule)
			} else if t.aggregate != "" {
				d.judgeAggregate(r, t, from, to, byRule)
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
		if t.aggregate != "" {
			continue
		}
		values := d.row(t.metric, slot)
		if values == nil {
			v := t.value(d.x, slot)
			passing = passing.Or(d.allIf(t.accepts.contain(v) || (lenient && math.IsNaN(v))))
			continue
		}
		passing = passing.Or(d.matching(t.accepts, values))
		if lenient {
			passing = passing.Or(d.all.Without(d.matching(anyValue, values)))
		}
	}
	return passing
}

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
	slide(hours, size, DrawSet.And)
	copy(held, hours)
}

// slide joins each set with those after it, up to size in all. Each pass doubles
// the sets that an element stands for.
func slide(sets []DrawSet, size int, join func(a, b DrawSet) DrawSet) {
	for covered := 1; covered < size; covered *= 2 {
		step := min(covered, size-covered)
		for i := range len(sets) - step {
			sets[i] = join(sets[i], sets[i+step])
		}
	}
}

// judgeAggregate adds, for the same starts, the draws in which one side holds.
func (d *Draws) judgeAggregate(r *Rule, t *test, from, to int, held []DrawSet) {
	tallies := make([]tally, d.count)
	add := func(first, end, sign int) {
		for slot := first; slot < end; slot++ {
			for draw, v := range d.fullRow(t.metric, slot) {
				t.add(&tallies[draw], v, sign)
			}
		}
	}
	for i := range held {
		first, end := r.span.later(from, i), to+i
		switch {
		case t.aggregate == change:
			clear(tallies)
			add(end-1, end, 1)
			for draw, v := range d.fullRow(t.metric, first) {
				t.add(&tallies[draw], -v, 1)
			}
		case i > 0 && r.span.dated:
			add(end-1, end, 1)
		case i > 0 && t.aggregate != lowest && t.aggregate != highest:
			add(end-1, end, 1)
			add(first-1, first, -1)
		default:
			clear(tallies)
			add(first, end, 1)
		}
		for draw, a := range tallies {
			held[i][draw/wordSize] |= bit(r.verdict(t, t.estimate(a, end-first)) == Holds) << (draw % wordSize)
		}
	}
}

// judgeCount sets, for the same starts, the draws in which the rule's count holds.
func (d *Draws) judgeCount(r *Rule, from, to int, held []DrawSet) {
	most := r.count.op == atMost
	hours, units := make([]DrawSet, to-from+len(held)-1), make([]int, to-from+len(held)-1)
	for i := range hours {
		hours[i], units[i] = d.hour(r, from+i, r.missingOK != most), r.countUnit(d.x, from+i)
	}
	for i := range held {
		counter := d.newCounter(r.count.limit + int(bit(most)))
		var unit DrawSet
		for at, end := r.span.later(0, i), to-from+i; at < end; at++ {
			if unit = unit.Or(hours[at]); at+1 == end || units[at+1] != units[at] {
				counter.add(unit)
				unit = DrawSet{}
			}
		}
		held[i] = counter.reached
		if most {
			held[i] = d.all.Without(counter.reached)
		}
	}
}

// counter counts up to a goal in every draw at once. It starts that far short of
// overflowing, and keeps each binary digit of the counts as a set.
type counter struct {
	digits  []DrawSet
	reached DrawSet
}

func (d *Draws) newCounter(goal int) counter {
	digits := make([]DrawSet, bits.Len(uint(goal)))
	for i := range digits {
		digits[i] = d.allIf(-goal>>i&1 != 0)
	}
	return counter{digits: digits}
}

func (c *counter) add(carry DrawSet) {
	for i, digit := range c.digits {
		c.digits[i], carry = digit.Or(carry).Without(digit.And(carry)), digit.And(carry)
	}
	c.reached = c.reached.Or(carry)
}
