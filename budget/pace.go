package budget

import (
	"sort"
	"time"
)

// Pace says how much of the day's allowance a request may draw on. Pacing is
// for when more is wanted than the day allows: without it, the allowance would
// be gone by morning.
type Pace int

const (
	// Unpaced may use the whole allowance at any time.
	Unpaced Pace = iota
	// Urgent may use what Routine may, and a reserve of one fifth besides.
	Urgent
	// Routine may use four fifths, released evenly over the day.
	Routine
)

const reserveShare = 5

// released returns how many of the day's units may be gone by now.
func (p Pace) released(perDay int, now time.Time) int {
	if p == Unpaced {
		return perDay
	}
	reserve := perDay / reserveShare
	routine := perDay - reserve
	elapsed := float64(now.Sub(midnight(now))) / float64(day)
	units := min(routine, 1+int(float64(routine)*elapsed))
	if p == Urgent {
		units += reserve
	}
	return units
}

// nextRelease returns the first whole minute at which more than used units are
// released, or else the next midnight.
func (p Pace) nextRelease(perDay, used int, now time.Time) time.Time {
	minute := func(n int) time.Time { return midnight(now).Add(time.Duration(n) * time.Minute) }
	return minute(sort.Search(int(day/time.Minute), func(n int) bool {
		return p.released(perDay, minute(n)) > used
	}))
}
