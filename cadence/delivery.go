package cadence

import (
	"strconv"
	"time"
)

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
