// Package timeutil has arithmetic on times, and timeouts on an injected clock.
package timeutil

import "time"

// Hours returns n hours as a duration.
func Hours(n int) time.Duration { return time.Duration(n) * time.Hour }

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Earlier returns the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// RoundUp returns the first multiple of step at or after t.
func RoundUp(t time.Time, step time.Duration) time.Time { return t.Add(step - 1).Truncate(step) }

// Recent reports whether at is less than limit from now. A time far in the
// future comes from a clock that has since been corrected, and is not recent.
func Recent(at, now time.Time, limit time.Duration) bool { return now.Sub(at).Abs() < limit }
