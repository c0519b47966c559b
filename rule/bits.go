package rule

import "math"

// Rules are tested on a word of hours at a time, one bit for each, the earliest
// lowest. No branch depends on the weather, so every forecast costs the same.
const wordSize = 64

// lowBits returns a word with its n lowest bits set.
func lowBits(n int) uint64 { return 1<<uint(max(n, 0)) - 1 }

// passing tests count hours from a slot against the rule's hourly sides. The
// hours may lie before the series, where nothing passes, but not beyond it.
func (r *Rule) passing(x *Series, from, count int) (word uint64) {
	skip := max(0, -from)
	if skip >= count {
		return 0
	}
	for i := range r.tests {
		if t := &r.tests[i]; t.aggregate == "" {
			c := x.column(t.metric)
			low, high := c.low[from+skip:from+count], c.high[from+skip:from+count]
			if t.adverse { // any part of the hour will do
				low, high = high, low
			}
			word |= t.accepts.bits(low, high)
		}
	}
	return word << skip
}

// lacking marks those of the same hours in which an hourly side has no value.
func (r *Rule) lacking(x *Series, from, count int) (word uint64) {
	skip := max(0, -from)
	if skip >= count {
		return lowBits(count)
	}
	for i := range r.tests {
		if t := &r.tests[i]; t.aggregate == "" {
			word |= ^bitsAtMost(x.column(t.metric).values[from+skip:from+count], math.Inf(1))
		}
	}
	return (word<<skip | lowBits(skip)) & lowBits(count)
}

// blocking marks those of the same hours that stand in the way of a window.
func (r *Rule) blocking(x *Series, from, count int) uint64 {
	word := lowBits(count) &^ r.passing(x, from, count)
	if r.missingOK && word != 0 {
		word &^= r.lacking(x, from, count)
	}
	return word
}

// bits marks the places at which all from low to high is in the set. NaN never is.
func (s intervals) bits(low, high []float64) (word uint64) {
	for _, r := range s {
		switch {
		case math.IsInf(r.lo, -1):
			word |= bitsAtMost(high, r.hi)
		case math.IsInf(r.hi, 1):
			word |= bitsAtLeast(low, r.lo)
		default:
			word |= bitsAtLeast(low, r.lo) & bitsAtMost(high, r.hi)
		}
	}
	return word
}

// bitsAtMost and bitsAtLeast are where a search spends its time. They work
// backwards, four values a turn, so that all shifts are by constants.
func bitsAtMost(values []float64, limit float64) (word uint64) {
	n := len(values)
	for ; n >= 4; n -= 4 {
		v := (*[4]float64)(values[n-4 : n])
		word = word<<4 + (bit(v[0] <= limit) + 2*bit(v[1] <= limit)) + 4*(bit(v[2] <= limit)+2*bit(v[3] <= limit))
	}
	for ; n > 0; n-- {
		word = word<<1 + bit(values[n-1] <= limit)
	}
	return word
}

func bitsAtLeast(values []float64, limit float64) (word uint64) {
	n := len(values)
	for ; n >= 4; n -= 4 {
		v := (*[4]float64)(values[n-4 : n])
		word = word<<4 + (bit(v[0] >= limit) + 2*bit(v[1] >= limit)) + 4*(bit(v[2] >= limit)+2*bit(v[3] >= limit))
	}
	for ; n > 0; n-- {
		word = word<<1 + bit(values[n-1] >= limit)
	}
	return word
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// gapBits marks which of count hours from a slot the forecast skips.
func (l *timeline) gapBits(from, count int) (word uint64) {
	for i, gap := range l.gaps[from : from+count] {
		word |= bit(gap) << i
	}
	return word
}
