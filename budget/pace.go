package budget

import (
	"math"
	"sort"
	"time"
)

// Pace says how much of the day's allowance a request may draw on. Pacing is
// for when more is wanted than the day allows: without it, the allowance would
// be gone by morning.
type Pace int

// Unpaced may use the whole allowance at any time.
const Unpaced Pace = 0

// A pace made by [ByWorth] is firstByWorth plus the worth in thousandths.
const firstByWorth, worthSteps = 1, 1000

// ByWorth returns the pace of a request that has the given chance, from 0 to 1,
// of changing a decision. A request that is worth much may run well ahead of an
// even spread over the day, and one that is worth little waits until spending is
// well behind it. So the bar rises and falls until the day's calls just last.
func ByWorth(chance float64) Pace {
	if !(chance > 0) {
		chance = 0
	}
	return firstByWorth + Pace(math.Ceil(min(chance, 1)*worthSteps))
}

// heldBack returns how much a pace made by [ByWorth] must leave for the rest of
// the day, as a multiple of what an even spread would leave.
func (p Pace) heldBack() float64 {
	const (
		evenWorth  = 0.05 // the worth that keeps level with the clock
		forCertain = 0.16 // only a request that is sure to matter may leave less
	)
	if p >= firstByWorth+worthSteps {
		return evenWorth
	}
	return max(forCertain, evenWorth*worthSteps/max(float64(p-firstByWorth), 1))
}

// released returns how many of the day's units may be gone by now.
func (p Pace) released(perDay int, now time.Time) int {
	if p == Unpaced {
		return perDay
	}
	elapsed := float64(now.Sub(midnight(now))) / float64(day)
	const unpacedShare = 50 // is kept to the end of the day for requests that are not paced
	return int(math.Ceil(float64(perDay-perDay/unpacedShare) * max(0, 1-p.heldBack()*(1-elapsed))))
}

// nextRelease returns the first whole minute at which more than used units are
// released, or else the next midnight.
func (p Pace) nextRelease(perDay, used int, now time.Time) time.Time {
	minute := func(n int) time.Time { return midnight(now).Add(time.Duration(n) * time.Minute) }
	return minute(sort.Search(int(day/time.Minute), func(n int) bool {
		return p.released(perDay, minute(n)) > used
	}))
}
