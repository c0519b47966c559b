package rule

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// Verdict is how rules stand for some hours.
type Verdict uint8

// The verdicts. Only Fails says that the weather is wrong.
const (
	Holds     Verdict = iota
	Fails             // on values that are known
	Missing           // it does not hold, for want of a value or an hour
	Unreached         // it needs hours beyond the forecast's end
)

// String returns the verdict in lower case.
func (v Verdict) String() string {
	if v > Unreached {
		return fmt.Sprintf("Verdict(%d)", uint8(v))
	}
	return [...]string{"holds", "fails", "missing", "unreached"}[v]
}

// and returns the verdict on two things that must both hold.
func (v Verdict) and(w Verdict) Verdict {
	if v == Fails || w == Fails {
		return Fails
	}
	return max(v, w)
}

// or returns the verdict on two things of which one must hold.
func (v Verdict) or(w Verdict) Verdict {
	if v == Holds || w == Holds {
		return Holds
	}
	return max(v, w)
}

// Judge returns the verdict on one window. It is Holds just where [Set.Find]
// would accept that start. Otherwise Fails comes before Unreached, and that
// before Missing. A start that is not the start of one of the series' hours is
// Missing.
//
// What absent data might have saved is never Fails, such as an "or" with a
// missing side. A sum fails once its known hours alone are over its limit,
// whatever is missing. A span from a date fails until that date has come.
func (s *Set) Judge(x *Series, start time.Time, forHours int) Verdict {
	if x.slots == 0 {
		return Unreached
	}
	slot, length := x.slotAt(start), windowLength(forHours)
	verdict := Holds
	switch {
	case slot != x.slotFrom(start):
		return Missing
	case slot+length > x.slots:
		verdict = Unreached
	case !x.holds(slot, slot+length):
		verdict = Missing
	}
	for i := 0; i < len(s.rules) && verdict != Fails; i++ {
		verdict = verdict.and(s.rules[i].judge(x, slot, length))
	}
	return verdict
}

// Judgeable reports whether the forecast has the values to tell, of every rule,
// whether it holds or fails for one window.
func (s *Set) Judgeable(x *Series, start time.Time, forHours int) bool {
	return !slices.ContainsFunc(s.rules, func(r Rule) bool { return r.judge(x, x.slotAt(start), windowLength(forHours)) > Fails })
}

func (r *Rule) judge(x *Series, start, length int) Verdict {
	from, to := r.span.slots(x, start, length)
	switch {
	case from < to:
	case r.span.dated:
		return Fails
	default:
		return Missing
	}
	verdict := Fails
	if r.aggregates {
		verdict = r.judgeAggregates(x, from, to)
	}
	if r.hourly {
		verdict = verdict.or(r.judgeHours(x, from, to))
	}
	return verdict
}

// judgeHours judges the hourly sides, from one slot up to another.
func (r *Rule) judgeHours(x *Series, from, to int) Verdict {
	verdict := Holds
	if to > x.slots {
		verdict, to = Unreached, x.slots
	}
	for at := from; at < to; at += wordSize {
		count := min(wordSize, to-at)
		rest := lowBits(count) &^ r.passing(x, at, count)
		switch {
		case rest == 0:
		case rest&^r.lacking(x, at, count) != 0:
			return Fails
		case !r.missingOK:
			verdict = verdict.and(Missing)
		}
	}
	return verdict
}

// Unchecked returns the rules that hold for w only because they say
// "missing ok".
func (s *Set) Unchecked(x *Series, w Window) []Rule {
	start := x.slotAt(w.Start)
	length := x.slotAt(w.End) - start
	return s.filter(func(r *Rule) bool {
		strict := *r
		strict.missingOK = false
		return r.missingOK && r.judge(x, start, length) == Holds && strict.judge(x, start, length) != Holds
	})
}

// Unreached returns the rules that a later forecast may yet settle: for some
// start in q, they need hours beyond the forecast's end, or lack a value
// because their metric ends before the forecast does.
func (s *Set) Unreached(x *Series, q Search) []Rule {
	if x.slots == 0 {
		return s.Rules()
	}
	first, last := q.starts(x)
	if first > last {
		return nil
	}
	return s.filter(func(r *Rule) bool {
		from, _ := r.span.slots(x, first, windowLength(q.ForHours))
		_, to := r.span.slots(x, last, windowLength(q.ForHours))
		return to > x.slots || r.readsPastLastValue(x, from, to)
	})
}

// readsPastLastValue reports whether the rule is held up, from one slot up to another,
// by an hour after the last value of a metric.
func (r *Rule) readsPastLastValue(x *Series, from, to int) bool {
	return !r.missingOK && slices.ContainsFunc(r.tests, func(t test) bool {
		values := x.column(t.metric).values
		end := len(values)
		for end > 0 && math.IsNaN(values[end-1]) {
			end--
		}
		for at := max(from, end); end > 0 && at < to; at++ {
			if t.aggregate != "" || r.passing(x, at, 1) == 0 {
				return true
			}
		}
		return false
	})
}
