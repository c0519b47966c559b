package rule

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	dayMinutes = 24 * 60
	daySeconds = 24 * hourSeconds

	firstDay = 0      // 1 January 1970
	lastDay  = 84_005 // 31 December 2199
)

// The zones in which a date begins first and last.
var (
	eastmost = time.FixedZone("", 14*hourSeconds)
	westmost = time.FixedZone("", -12*hourSeconds)
)

// dayNumber returns the date that t shows, as days since 1970.
func dayNumber(t time.Time) int {
	year, month, day := t.Date()
	return int(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / daySeconds)
}

func dayOf(number int) time.Time { return time.Unix(int64(number)*daySeconds, 0).UTC() }

// ContradictionWithin returns an error if the dates in a rule leave no window
// between q.Earliest and q.Deadline, or if a span begins more than
// [MaxDatedSpanHours] before the deadline, or if the sun or the moon passes through
// a range in less than an hour. With a nil zone it refuses only what is wrong in
// every zone.
func (s *Set) ContradictionWithin(q Search, at Place) error {
	east, west := cmp.Or(at.Zone, eastmost), cmp.Or(at.Zone, westmost)
	length := windowLength(q.ForHours)
	after := func(t time.Time, hours int) time.Time { return t.Add(time.Duration(hours) * time.Hour) }
	for i := range s.rules {
		r := &s.rules[i]
		from, to := r.span.certain(length)
		first, last := after(q.Earliest, from), after(q.Deadline, to-length-1) // starts of hours that it may read
		days := interval{float64(dayNumber(first.In(west))), float64(dayNumber(last.In(east)))}
		allowsADay := func(t test) bool { return t.kind() != Day || t.accepts.meet(days) }
		switch {
		case r.span.dated && r.span.begins(east).After(last):
			return fmt.Errorf("%q can never hold: its span begins too late for the deadline", r)
		case r.span.dated && q.Deadline.Sub(r.span.begins(west)) > MaxDatedSpanHours*time.Hour:
			return fmt.Errorf("%q reaches too far back: a span may begin at most %d days before the deadline", r, MaxDatedSpanHours/24)
		case r.hourly && !r.missingOK && !slices.ContainsFunc(r.tests, allowsADay):
			return fmt.Errorf("%q can never hold: it allows no day from %s to %s",
				r, r.tests[0].format(days.lo), r.tests[0].format(days.hi))
		}
		if err := r.skyTooBrief(at, first, last); err != nil {
			return err
		}
	}
	return nil
}
