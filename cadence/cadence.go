// Package cadence decides when to look at a forecast next, and when to try a
// delivery again. Its functions are pure: the time is passed in.
package cadence

import (
	"hash/fnv"
	"strconv"
	"time"
)

// The spacing of checks.
const (
	Shortest = 30 * time.Minute  // between checks that follow a window
	Confirm  = 60 * time.Minute  // between checks that confirm one
	Longest  = 180 * time.Minute // between any two, unless a wake may sleep longer
	LastCall = 10 * time.Minute  // from the last check to the last moment to fire

	firstRetry = 4 * time.Minute
)

// Schedule places the checks of one wake.
type Schedule struct {
	Lead   time.Duration // the wake fires no sooner than this before a window
	Notice time.Duration // and no later than this

	// Last is the last moment at which the wake could fire. No check is placed
	// after it, and one is placed [LastCall] before it.
	Last time.Time

	// Beat is any moment at which the site was checked. Routine checks fall a
	// whole number of intervals from it, so that wakes on a site share fetches.
	// With the zero time they fall one interval from now.
	Beat time.Time

	// Sleep is the longest gap between checks. Zero means [Longest].
	Sleep time.Duration
}

// Idle returns the next check when no window is in sight. It comes soon enough
// that none can pass through the stretch between lead and notice unseen.
func (s Schedule) Idle(now time.Time) time.Time {
	if s.Last.Sub(now) <= LastCall {
		return s.over() // this was the last check
	}
	return s.capped(now, s.onBeat(now, min(s.sleep(), s.Lead-s.Notice)))
}

// Toward returns the next check for a window at start, which is not yet near
// enough to fire.
func (s Schedule) Toward(now, start time.Time) time.Time {
	near := start.Add(-s.Lead)
	if near.Sub(now) > s.sleep() {
		return s.capped(now, s.onBeat(now, s.sleep()))
	}
	return s.capped(now, later(near, now.Add(Shortest)))
}

// Confirming returns the next check for a window last counted at seen.
func (s Schedule) Confirming(now, seen time.Time) time.Time {
	next := now.Add(Confirm - max(0, now.Sub(seen))) // seen is ahead if a clock was wrong
	if !next.After(now) {
		next = now.Add(Shortest) // the source had nothing new
	}
	return s.capped(now, next)
}

// Retry returns the next check after failures errors in a row, of a kind that
// may mend itself. The delay doubles from four minutes up to [Longest], and is
// stretched by up to a quarter, equally for all wakes on the site.
func (s Schedule) Retry(now time.Time, failures int, site string) time.Time {
	delay := doubled(firstRetry, failures, Longest)
	return s.capped(now, now.Add(min(Longest, delay+jitter(site, delay/4))))
}

// At returns the next check when nothing can be learnt before t.
func (s Schedule) At(now, t time.Time) time.Time { return s.capped(now, t) }

func (s Schedule) sleep() time.Duration { return max(s.Sleep, Longest) }

// onBeat returns the site's last beat within one interval of now.
func (s Schedule) onBeat(now time.Time, interval time.Duration) time.Time {
	next := now.Add(interval)
	if s.Beat.IsZero() {
		return next
	}
	period := min(interval, Longest)
	past := (next.Sub(s.Beat)%period + period) % period
	return next.Add(-past)
}

// over returns the first instant at which the wake can be expired.
func (s Schedule) over() time.Time { return s.Last.Add(time.Millisecond) }

// capped brings next forward to the last call or, after that, to the expiry.
func (s Schedule) capped(now, next time.Time) time.Time {
	limit := s.Last.Add(-LastCall)
	if !limit.After(now) {
		limit = s.over()
	}
	if next.After(limit) {
		return limit
	}
	return next
}

// doubled returns first doubled for each step after the first, up to limit.
func doubled(first time.Duration, steps int, limit time.Duration) time.Duration {
	const enough = 20 // reaches any limit here, and cannot overflow
	return min(limit, first<<min(max(steps-1, 0), enough))
}

// jitter returns a duration below spread that depends on the seed alone.
func jitter(seed string, spread time.Duration) time.Duration {
	h := fnv.New64a()
	h.Write([]byte(seed))
	return time.Duration(h.Sum64() % uint64(spread)).Truncate(time.Millisecond)
}

const (
	firstRedelivery   = 30 * time.Second
	longestRedelivery = 4 * time.Hour
	deliveryHorizon   = 72 * time.Hour
)

// Delivery is an event that its target has not taken yet.
type Delivery struct {
	ID       string    // seeds the jitter, so that events do not return in step
	Since    time.Time // the first attempt
	Attempts int       // those made, all of which failed
	RetryAt  time.Time // when the target asked to be tried again; may be zero
}

// Next returns the time of the next attempt, or false if 72 hours have passed
// since the first. The delay doubles from 30 seconds up to 4 hours, and is cut
// by up to a fifth. The last attempt falls at the end of the 72 hours.
func (d Delivery) Next(now time.Time) (time.Time, bool) {
	end := d.Since.Add(deliveryHorizon)
	if !now.Before(end) {
		return time.Time{}, false
	}
	delay := doubled(firstRedelivery, d.Attempts, longestRedelivery)
	delay -= jitter(strconv.Itoa(d.Attempts)+d.ID, delay/5)
	if next := later(now.Add(delay), d.RetryAt); next.Before(end) {
		return next, true
	}
	return end, true
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
