package rule

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/astro"
)

// The clock and the sky move within an hour, by amounts that are known. A limit
// on them holds for an hour only if it holds for all of it.

// swept reports whether a column of the metric keeps each hour's extremes.
func (m Metric) swept() bool { return m == SunElevation || m == MoonElevation }

// sweep returns the least, middle and greatest elevation in the hour from start.
func (m Metric) sweep(start time.Time, at Place) (low, middle, high float64) {
	elevation := astro.SunElevation
	if m == MoonElevation {
		elevation = astro.MoonElevation
	}
	low, middle, high = astro.Sweep(elevation, start, at.Lat, at.Lng)
	return roundTo(low, computedDecimals), roundTo(middle, computedDecimals), roundTo(high, computedDecimals)
}

// value returns the value that decides an hourly test in a slot, or NaN.
func (t *test) value(x *Series, slot int) float64 {
	v := x.value(t.metric, slot)
	if !t.metric.id.swept() || math.IsNaN(v) {
		return v
	}
	c := x.column(t.metric)
	hour := interval{c.low[slot], c.high[slot]}
	deciding := t.accepts.within(hour)
	if !t.adverse {
		deciding = deciding.complement(t.metric, hour)
	}
	switch last := len(deciding) - 1; {
	case last < 0:
		return v
	case deciding[0].lo == hour.lo && (deciding[last].hi < hour.hi || t.op == above || t.op == atLeast):
		return hour.lo
	default:
		return deciding[last].hi
	}
}

// wholeHours turns times of day into the starts of the hours that lie within
// them. A range always keeps the first hour to start in it: where the clock is
// half an hour off the forecast's, no hour lies within 05:00..06:00.
func wholeHours(times intervals) (starts intervals) {
	const day = 24
	m, last := &metrics[LocalTime], len(times)-1
	wraps := times.contain(0) && times.contain(m.before(day))
	for i, r := range times {
		begin, end := r.lo, m.after(r.hi)
		if wraps && i == 0 {
			begin = times[last].lo - day
		}
		if wraps && i == last {
			end = m.after(times[0].hi) + day
		}
		starts = append(starts, interval{r.lo, min(r.hi, max(m.round(end-1), m.before(begin+1)))})
	}
	return starts.merged(0)
}

// fitting reports whether a test of the time of day passes any hour that starts
// at that minute past, and whether such an hour runs past the end of its range.
func (t *test) fitting(minute int) (fits, overruns bool) {
	times := t.compileRanges()
	clock := func(minutes int) float64 { return t.metric.round(hoursOf(minutes % dayMinutes)) }
	for start := minute; start < dayMinutes; start += 60 {
		if t.accepts.contain(clock(start)) {
			inside := t.adverse || times.contain(clock(start+59))
			fits, overruns = fits || inside, overruns || !inside
		}
	}
	return fits, overruns
}

// Overruns returns a warning for each range of local time that holds none of the
// forecast's hours whole, and so lets in the one that starts in it. hourStart is
// the start of any forecast hour, and a nil zone is UTC.
func (s *Set) Overruns(hourStart time.Time, zone *time.Location) (warnings []string) {
	minute := hourStart.In(cmp.Or(zone, time.UTC)).Minute()
	overruns := func(t test) bool {
		if t.kind() != TimeOfDay {
			return false
		}
		_, over := t.fitting(minute)
		return over
	}
	for _, r := range s.filter(func(r *Rule) bool { return slices.ContainsFunc(r.tests, overruns) }) {
		warnings = append(warnings, fmt.Sprintf(
			"%q allows a window that runs past the end of a range, because forecast hours here start at %d minutes past.", r, minute))
	}
	return warnings
}

// skyTooBrief returns an error if the sun or the moon passes through a rule's
// range in the hours from first to last, but never stays for one of them.
func (r *Rule) skyTooBrief(at Place, first, last time.Time) error {
	t := &r.tests[0]
	if len(r.tests) > 1 || !r.hourly || r.missingOK || t.adverse || !t.metric.id.swept() {
		return nil
	}
	var err error
	_, offset := first.In(cmp.Or(at.Zone, time.UTC)).Zone()
	for _, shift := range slices.Compact([]int{0, offset % hourSeconds}) { // a source's hours follow UTC or the local clock
		start := first.Truncate(time.Hour).Add(-time.Duration(shift) * time.Second)
		for ; !start.After(last); start = start.Add(time.Hour) {
			low, _, high := t.metric.id.sweep(start, at)
			switch hour := (interval{low, high}); {
			case t.accepts.cover(hour):
				return nil
			case err == nil && t.accepts.meet(hour):
				err = fmt.Errorf("%q can never hold: a limit must hold for a whole forecast hour, and before the deadline "+
					"the %s is never there for that long. It moves up to 15° in an hour", r, t.word())
			}
		}
	}
	return err
}
