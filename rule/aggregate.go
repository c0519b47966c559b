package rule

import (
	"math"
	"math/bits"

	"github.com/weatherwake/weatherwake/internal/units"
)

// aggregate is how a test makes one value of its span. It is empty for a test
// of each hour.
type aggregate string

const (
	total      aggregate = "sum"
	mean       aggregate = "mean"
	lowest     aggregate = "min"
	highest    aggregate = "max"
	change     aggregate = "change"
	degreeDays aggregate = "degree_days"

	// These count the hours, or the local days, in which a rule's tests pass.
	hourCount aggregate = "h"
	dayCount  aggregate = "d"
)

// aggregateWords introduce a metric's word. Their keys may begin a test.
var aggregateWords = map[aggregate]string{
	total: "total ", mean: "mean ", lowest: "lowest ", highest: "highest ", change: "change in ", degreeDays: "degree days of ",
}

func (a aggregate) counts() bool { return a == hourCount || a == dayCount }

// suits reports whether the aggregate can be taken of a metric.
func (a aggregate) suits(d *definition) bool {
	switch a {
	case "":
		return true
	case total:
		return d.kind == Amount
	case degreeDays:
		return d.unit == units.Celsius
	default:
		return d.kind == Number || d.kind == Amount || (d.kind == Direction && a == change)
	}
}

// tally is an aggregate in the making.
type tally struct {
	value float64 // an extreme, or a total in the metric's steps
	known int     // the hours in it
}

// add takes an hour's value into a tally or, with a sign of -1, out of one that
// is a total. A change is the total of its last hour and its first, negated.
func (t *test) add(a *tally, v float64, sign int) {
	switch {
	case math.IsNaN(v):
		return
	case t.aggregate == lowest || t.aggregate == highest:
		if a.known == 0 || (v < a.value) == (t.aggregate == lowest) {
			a.value = v
		}
	case t.aggregate == degreeDays:
		a.value += float64(sign) * max(0, t.baseSign*(t.metric.steps(v)-t.baseSteps))
	default:
		a.value += float64(sign) * t.metric.steps(v)
	}
	a.known += sign
}

// estimate is what a forecast tells of an aggregate.
type estimate struct {
	value   float64  // of the known hours; NaN if they give none
	could   interval // what it might be if no hour were missing
	missing int
}

// estimate finishes a tally of a span with size hours.
func (t *test) estimate(a tally, size int) estimate {
	m := t.metric
	e := estimate{math.NaN(), anyValue[0], size - a.known}
	switch {
	case t.aggregate == total:
		e.value = roundTotal(a.value / m.scale)
		e.could.lo = e.value + float64(e.missing)*min(m.min, 0) // evaporation may be below zero
	case t.aggregate == degreeDays:
		e.value = roundTotal(a.value / m.scale / 24)
		e.could.lo = e.value
	case t.aggregate == change:
		if e.missing = 2 - a.known; e.missing == 0 {
			e.value = a.value / m.scale
		}
		if m.kind == Direction {
			e.value = m.round(math.Remainder(e.value, m.max)) // the short way round
		}
	case a.known == 0:
	case t.aggregate == mean:
		e.value = m.round(a.value / m.scale / float64(a.known))
	case t.aggregate == lowest:
		e.value, e.could.hi = a.value, a.value
	default:
		e.value, e.could.lo = a.value, a.value
	}
	if e.missing == 0 {
		e.could = interval{e.value, e.value}
	}
	return e
}

// estimate works out one side's aggregate from one slot up to another.
func (r *Rule) estimate(t *test, x *Series, from, to int) estimate {
	var a tally
	switch t.aggregate {
	case hourCount, dayCount:
		return r.countPassing(x, from, to)
	case total, mean:
		a = x.total(t.metric, from, to)
	case change:
		t.add(&a, x.value(t.metric, to-1), 1)
		t.add(&a, -x.value(t.metric, from), 1)
	default:
		values := x.column(t.metric).values
		for slot := max(from, 0); slot < min(to, x.slots); slot++ {
			t.add(&a, values[slot], 1)
		}
	}
	return t.estimate(a, to-from)
}

// countPassing counts the hours or days in which one of the rule's tests passes.
func (r *Rule) countPassing(x *Series, from, to int) estimate {
	counter := func(n, last *int, word uint64, at int) {
		for ; word != 0; word &= word - 1 {
			if unit := r.countUnit(x, at+bits.TrailingZeros64(word)); unit != *last {
				*n, *last = *n+1, unit
			}
		}
	}
	sure, possible, lastSure, lastPossible := 0, 0, math.MinInt, math.MinInt
	for at := from; at < to; at += wordSize {
		count := min(wordSize, to-at)
		inside := max(0, min(count, x.slots-at))
		passing, unknown := r.passing(x, at, inside), r.lacking(x, at, inside)|lowBits(count)&^lowBits(inside)
		counter(&sure, &lastSure, passing, at)
		counter(&possible, &lastPossible, passing|unknown, at)
	}
	return estimate{float64(sure), interval{float64(sure), float64(possible)}, possible - sure}
}

// countUnit numbers the hour or the local day that a slot counts towards.
func (r *Rule) countUnit(x *Series, slot int) int {
	if r.count.unit == hourCount {
		return slot
	}
	if day := x.value(&metrics[Date], slot); !math.IsNaN(day) {
		return int(day)
	}
	return dayNumber(x.start(slot).In(x.place.Zone))
}

// verdict judges an aggregate whose span the forecast reaches.
func (r *Rule) verdict(t *test, e estimate) Verdict {
	switch {
	case !t.accepts.meet(e.could):
		return Fails
	case e.missing == 0:
		return Holds
	case r.missingOK && (t.aggregate.counts() || math.IsNaN(e.value) || t.accepts.contain(e.value)):
		return Holds
	case t.accepts.cover(e.could) && (t.aggregate != total || t.adverse): // work waits for every hour of a sum
		return Holds
	default:
		return Missing
	}
}

// judgeAggregates judges the sides that are aggregates, from one slot up to another.
func (r *Rule) judgeAggregates(x *Series, from, to int) Verdict {
	verdict := Fails
	for i := range r.sides {
		if t := &r.sides[i]; t.aggregate != "" {
			side := r.verdict(t, r.estimate(t, x, from, to))
			if side != Fails && to > x.slots {
				side = Unreached
			}
			verdict = verdict.or(side)
		}
	}
	return verdict
}

// aggregated returns the value that one of the rule's aggregates is judged on, or NaN.
func (r *Rule) aggregated(t *test, x *Series, from, to int) float64 {
	if from >= to {
		return math.NaN()
	}
	e := r.estimate(t, x, from, to)
	if verdict := r.verdict(t, e); verdict == Fails || (to <= x.slots && (verdict == Holds || r.missingOK)) {
		return e.value
	}
	return math.NaN()
}
