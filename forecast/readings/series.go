package readings

import (
	"slices"
	"sort"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// sample is one value of a reading.
type sample struct {
	*Reading
	value float64
}

// series is one sensor's samples, in order, with one for each time.
type series []sample

func seriesOf(sorted []*Reading, valueOf func(*Reading) (float64, bool)) (s series) {
	for _, r := range sorted {
		if v, ok := valueOf(r); ok {
			s = append(s, sample{r, v})
		}
	}
	return slices.CompactFunc(s, func(a, b sample) bool { return a.Time().Equal(b.Time()) })
}

// after returns the index of the first sample after t.
func (s series) after(t time.Time) int {
	return sort.Search(len(s), func(i int) bool { return s[i].Time().After(t) })
}

// between returns the samples after from and before until.
func (s series) between(from, until time.Time) series {
	return s[s.after(from):s.after(until.Add(-time.Nanosecond))]
}

// nearest returns the index of the sample nearest to t, and of two the earlier.
func (s series) nearest(t time.Time) int {
	i := s.after(t)
	if i == len(s) || i > 0 && t.Sub(s[i-1].Time()) <= s[i].Time().Sub(t) {
		return i - 1
	}
	return i
}

func (s series) mean() (mean float64) {
	for _, x := range s {
		mean += x.value / float64(len(s))
	}
	return mean
}

// gap returns the time between sample i and the one before, or 0 if there is none.
func (s series) gap(i int) time.Duration {
	if i <= 0 || i >= len(s) {
		return 0
	}
	return s[i].Time().Sub(s[i-1].Time())
}

// step returns the usual time between the samples around one, up to an hour. It
// is not the whole series', since a logger's interval can be changed.
func (s series) step(i int, timing Timing) time.Duration {
	const around = 5
	gaps := make([]time.Duration, 0, 2*around+1)
	for j := max(1, i-around); j < min(len(s), i+around+1); j++ {
		gaps = append(gaps, s.gap(j))
	}
	slices.Sort(gaps)
	switch {
	case len(gaps) > 0 && gaps[(len(gaps)-1)/2] <= longestStep:
		return min(gaps[(len(gaps)-1)/2], time.Hour)
	case timing == Live:
		return shortGap
	}
	return time.Hour
}

// periods returns each sample with the time that it is for. Where rows are
// missing, that is only the usual step.
func (s series) periods(m rule.Metric, timing Timing) []period {
	periods := make([]period, len(s))
	for i, x := range s {
		length, gap := s.step(i, timing), s.gap(i)
		if timing == Starting {
			gap = s.gap(i + 1)
		}
		if gap > 0 && (gap <= min(length*3/2, longestStep) || m == rule.WindGust && gap <= shortGap) {
			length = gap
		}
		periods[i] = period{x.value, x.Time().Add(-length), x.Time(), x.GustIsLowerBound}
		if timing == Starting {
			periods[i].from, periods[i].until = x.Time(), x.Time().Add(length)
		}
	}
	return periods
}

// rain returns the amounts that a gauge's counts tell of.
func (s series) rain() (periods []period) {
	for i, x := range s {
		now := x.Time()
		if x.Gauge.Counts == LastHour {
			// Sliding hours overlap, so only the one that ends with a whole hour is read.
			end := now.Round(time.Hour)
			if s.nearest(end) == i && now.Sub(end).Abs() <= max(shortGap, s.step(i, Live))/2 {
				periods = append(periods, period{value: x.value, from: end.Add(-time.Hour), until: end})
			}
			continue
		}
		if i == 0 || s[i-1].Gauge.Counts != x.Gauge.Counts {
			continue
		}
		gap, before := s.gap(i), s[i-1].Time()
		mm, ok := rise(s[i-1].value, x.value, gap)
		inOneHour := !now.After(before.Truncate(time.Hour).Add(time.Hour))
		if ok && gap <= longestStep && (mm == 0 || inOneHour || gap <= max(shortGap, s.step(i, Live)*3/2)) {
			periods = append(periods, period{value: mm, from: before, until: now})
		}
	}
	return periods
}

// rise returns the rain between two running totals. It reports false for more
// than any cloudburst gives, as when a total is typed in or comes back after a fault.
func rise(before, after float64, gap time.Duration) (mm float64, ok bool) {
	const rounding = 0.999
	switch {
	case after >= before:
		mm = after - before
	case after < rounding*before: // the total began again
		mm = after
	}
	return mm, mm <= min(10+5*gap.Minutes(), 200)
}
