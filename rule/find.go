package rule

import (
	"iter"
	"math/bits"
	"time"
)

// Search tells which windows are wanted.
type Search struct {
	ForHours int       // their length; below 1 counts as 1
	Earliest time.Time // they start at or after it
	Deadline time.Time // they end at or before it; zero is the forecast's end
}

// starts returns the first and last slots at which a window may start. The
// last may be beyond the series.
func (q Search) starts(x *Series) (first, last int) {
	end := x.slots
	if !q.Deadline.IsZero() {
		end = x.slotAt(q.Deadline)
	}
	return max(0, x.slotFrom(q.Earliest)), end - windowLength(q.ForHours)
}

// Window is consecutive forecast hours for which every rule holds. It includes
// Start and excludes End. Its times are in UTC.
type Window struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`

	// ClearUntil is the end of the last window in the unbroken run of starts
	// that begins with this one. It may be after the search's deadline.
	ClearUntil time.Time `json:"clear_until"`
}

// Find returns the earliest window.
//
// Its time is linear in the hours, whatever the lengths of the window and the
// spans, except that a min, a max, degree days and a count read their span for
// each start. It does not allocate once the series has laid out its columns.
func (s *Set) Find(x *Series, q Search) (Window, bool) {
	var c scan
	c.begin(s, x, q)
	return c.nextRun()
}

// Runs yields the first window of each run of consecutive valid starts.
func (s *Set) Runs(x *Series, q Search) iter.Seq[Window] {
	return func(yield func(Window) bool) {
		var c scan
		c.begin(s, x, q)
		for {
			if w, ok := c.nextRun(); !ok || !yield(w) {
				return
			}
		}
	}
}

// lastReached returns the last start for which the forecast reaches the end of
// every span. It is negative if there is none, or if a span is empty.
func (s *Set) lastReached(x *Series, length int) int {
	reach := length
	for i := range s.rules {
		span := &s.rules[i].span
		if span.empty(length) {
			return -1
		}
		reach = max(reach, span.to.offset(length))
	}
	return x.slots - reach
}

// judged returns the first and last starts in q for which every span from a
// date has begun, and the forecast reaches the end of every span.
func (s *Set) judged(x *Series, q Search) (first, last int) {
	length := windowLength(q.ForHours)
	first, last = q.starts(x)
	for i := range s.rules {
		if span := &s.rules[i].span; span.dated {
			from, to := span.slots(x, 0, length)
			first = max(first, from-to+1)
		}
	}
	return first, min(last, s.lastReached(x, length))
}

// scan judges starts in order, a word at a time. It reads each hour once for
// each rule: as the last hour of one start's span.
type scan struct {
	rules  []Rule
	x      *Series
	length int

	next    int // the first start not yet passed over
	last    int // the last start that the search wants
	reached int // the last that can be judged

	base  int    // the start that the lowest bit of valid stands for
	valid uint64 // the starts from base that open a window

	spans [MaxRules]spanTracker
	gaps  spanTracker
}

func (c *scan) begin(s *Set, x *Series, q Search) {
	c.rules, c.x, c.length = s.rules, x, windowLength(q.ForHours)
	if c.next, c.last = s.judged(x, q); c.next > c.last {
		return
	}
	c.base, c.reached = c.next-wordSize, s.lastReached(x, c.length)

	// Catch up on the hours of the first start's spans, all but their last.
	for i := range c.rules {
		r := &c.rules[i]
		from, to := r.span.slots(x, c.next, c.length)
		c.spans[i] = spanTracker{size: to - from, until: from}
		if r.span.dated {
			c.spans[i].size = 2 * MaxSeriesHours // a bad hour stays in every later span
		}
		for at, end := from, to-1; r.hourly && at < end; at += wordSize {
			c.spans[i].markFailing(r.blocking(x, at, min(wordSize, end-at)), at)
		}
	}
	c.gaps = spanTracker{size: c.length}
	for at, end := c.next, c.next+c.length-1; x.gaps != nil && at < end; at += wordSize {
		c.gaps.markFailing(x.gapBits(at, min(wordSize, end-at)), at)
	}
}

func (c *scan) nextRun() (Window, bool) {
	if !c.seek(0, c.last) {
		return Window{}, false
	}
	start := c.next
	c.seek(^uint64(0), c.reached)
	return Window{c.x.start(start), c.x.start(start + c.length), c.x.start(c.next - 1 + c.length)}, true
}

// seek moves to the next valid start or, if flip is all ones, the next invalid
// one. It reports whether there is one up to limit, and stops past limit if not.
func (c *scan) seek(flip uint64, limit int) bool {
	for c.next <= limit {
		if c.next == c.base+wordSize {
			c.load()
		}
		if rest := (c.valid ^ flip) >> (c.next - c.base); rest != 0 {
			c.next += bits.TrailingZeros64(rest)
			return c.next <= limit
		}
		c.next = c.base + wordSize
	}
	return false
}

// load judges the next word of starts.
func (c *scan) load() {
	c.base += wordSize
	count := min(wordSize, c.reached-c.base+1)
	c.valid = lowBits(count)
	if c.x.gaps != nil {
		at := c.base + c.length - 1
		c.valid &^= c.gaps.markFailing(c.x.gapBits(at, count), at)
	}
	for i := range c.rules {
		r := &c.rules[i]
		from, to := r.span.slots(c.x, c.base, c.length)
		var holds uint64
		if r.hourly {
			at := to - 1
			holds = ^c.spans[i].markFailing(r.blocking(c.x, at, count), at)
		}
		// Sums keep no state, so only the starts still undecided need them.
		for undecided := c.valid &^ holds; r.aggregates && undecided != 0; undecided &= undecided - 1 {
			j := bits.TrailingZeros64(undecided)
			holds |= bit(r.judgeAggregates(c.x, r.span.later(from, j), to+j) == Holds) << j
		}
		c.valid &= holds
	}
}

// spanTracker tracks which spans of one size contain a bad hour. A bad hour fails
// the span that ends with it, and the size-1 that end after it.
type spanTracker struct {
	size  int
	until int // spans whose last hour is before this slot fail
}

// markFailing takes the bad hours of the word that starts at a slot, and marks the
// hours of that word that are last in a failing span. Words must come in order.
func (s *spanTracker) markFailing(bad uint64, at int) uint64 {
	earlier := lowBits(s.until - at)
	if bad != 0 {
		s.until = at + bits.Len64(bad) - 1 + s.size
	}
	for covered, want := 1, min(s.size, wordSize); covered < want; covered *= 2 {
		bad |= bad << min(covered, want-covered)
	}
	return earlier | bad
}
