package rule

import (
	"math"
	"slices"
	"sync/atomic"
	"time"
)

// MaxSeriesHours bounds the time from a series' first hour to its end. It is
// over eleven years.
const MaxSeriesHours = 100_000

const hourSeconds = 3600

// Place is where a forecast is for.
type Place struct {
	Lat, Lng float64        // in degrees north and east
	Zone     *time.Location // nil is UTC
}

// Series is a forecast made ready for rules. Build one for each fetch, and
// share it: it lays out a metric's values once, when a rule first reads them.
type Series struct {
	timeline
	columns [metricCount]atomic.Pointer[column]
	custom  atomic.Pointer[customColumn] // the latest to be laid out
}

// timeline numbers the hours from the first. Each has a slot, whether or not
// the forecast holds it.
type timeline struct {
	place Place
	hours []Hour // ascending, and each in a slot of its own
	first int64  // the start of slot 0, in Unix seconds
	slots int
	gaps  []bool // by slot; nil if there are none
}

// NewSeries keeps hours, which the caller must not change afterwards.
//
// They may come in any order, have gaps and start at any minute. It leaves out
// an hour with no Start, a repeat of one already given, and one that is not a
// whole number of hours, below [MaxSeriesHours], after the earliest.
func NewSeries(hours []Hour, at Place) *Series {
	if at.Zone == nil {
		at.Zone = time.UTC
	}
	x := &Series{timeline: timeline{place: at, hours: hours}}
	if !consecutive(hours) {
		x.hours = sortedDistinct(hours)
	}
	if len(x.hours) == 0 {
		return x
	}
	x.first = x.hours[0].Start.Unix()
	x.slots = x.slotAt(x.hours[len(x.hours)-1].Start) + 1
	if x.slots > len(x.hours) {
		x.gaps = slices.Repeat([]bool{true}, x.slots)
		for i := range x.hours {
			x.gaps[x.slotAt(x.hours[i].Start)] = false
		}
	}
	return x
}

func consecutive(hours []Hour) bool {
	for i := range hours {
		if hours[i].Start.IsZero() || hours[i].Start.Unix() != hours[0].Start.Unix()+int64(i)*hourSeconds {
			return false
		}
	}
	return len(hours) <= MaxSeriesHours
}

func sortedDistinct(hours []Hour) []Hour {
	hours = slices.DeleteFunc(slices.Clone(hours), func(h Hour) bool { return h.Start.IsZero() })
	if len(hours) == 0 {
		return nil
	}
	slices.SortStableFunc(hours, func(a, b Hour) int { return a.Start.Compare(b.Start) })
	first := hours[0].Start.Unix()
	hours = slices.DeleteFunc(hours, func(h Hour) bool {
		since := h.Start.Unix() - first
		return since%hourSeconds != 0 || since/hourSeconds >= MaxSeriesHours
	})
	return slices.CompactFunc(hours, func(a, b Hour) bool { return a.Start.Unix() == b.Start.Unix() })
}

// Bounds returns the start of the first hour and the end of the last, in UTC.
// Both are zero if there are no hours.
func (x *Series) Bounds() (first, end time.Time) {
	if x.slots == 0 {
		return time.Time{}, time.Time{}
	}
	return x.start(0), x.start(x.slots)
}

// Hours returns a copy of the forecast hours that start at or after from, and
// before until.
func (x *Series) Hours(from, until time.Time) []Hour {
	byStart := func(h Hour, t time.Time) int { return h.Start.Compare(t) }
	lo, _ := slices.BinarySearchFunc(x.hours, from, byStart)
	hi, _ := slices.BinarySearchFunc(x.hours, until, byStart)
	return slices.Clone(x.hours[lo:max(lo, hi)])
}

// Value returns the value of m, computed or not, for the hour in which at
// falls. It is false if the value is missing or the series lacks that hour.
func (x *Series) Value(m Metric, at time.Time) (float64, bool) {
	if m >= metricCount {
		return 0, false
	}
	if v := x.value(&metrics[m], x.slotAt(at)); !math.IsNaN(v) {
		return v, true
	}
	return 0, false
}

func (l *timeline) start(slot int) time.Time {
	return time.Unix(l.first+int64(slot)*hourSeconds, 0).UTC()
}

// slotAt returns the slot in which t falls, which may be outside the series.
func (l *timeline) slotAt(t time.Time) int {
	const far = 1 << 29 // hours; leaves room to add in 32 bits
	since := t.Unix() - l.first
	if since < 0 {
		since -= hourSeconds - 1
	}
	return int(max(-far, min(since/hourSeconds, far)))
}

// slotFrom returns the first slot that starts at or after t.
func (l *timeline) slotFrom(t time.Time) int { return l.slotAt(t.Add(-time.Nanosecond)) + 1 }

// holds reports whether the forecast has every hour from one slot up to another.
func (l *timeline) holds(from, to int) bool {
	return from >= 0 && to <= l.slots && (l.gaps == nil || !slices.Contains(l.gaps[from:to], true))
}
