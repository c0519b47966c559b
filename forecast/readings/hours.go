package readings

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// leastCover is how much of an hour its readings must cover to give the hour's
	// gust and amounts. A part of an hour would understate both.
	leastCover = 55 * time.Minute

	// shortGap is a time between readings across which nothing much is lost.
	shortGap = 10 * time.Minute

	// longestStep is an hour, with room for a logger's clock to wander.
	longestStep = 65 * time.Minute

	// An extreme of temperature is kept if it is this many °C beyond both ends of its hour.
	leastExcursion = 0.5
)

// Hours returns the hours that readings tell of, in order. The readings may be in
// any order, and may repeat. An hour takes its highest gust, the sum of its
// amounts, and other values from the reading nearest its start. The wind is the
// mean of the ten minutes around the start, as a forecast's is.
//
// partial counts the hours that got no gust or amount because the readings cover
// under 55 minutes of them.
func Hours(readings []Reading, timing Timing) (hours []forecast.Observation, partial int) {
	sorted := make([]*Reading, len(readings))
	var metrics rule.Metrics
	for i := range readings {
		sorted[i], metrics = &readings[i], metrics|readings[i].Values.Metrics()
	}
	slices.SortStableFunc(sorted, func(a, b *Reading) int { return a.Time().Compare(b.Time()) })

	all := hourSet{}
	gauge := seriesOf(sorted, func(r *Reading) (float64, bool) { return r.Gauge.MM, r.Gauge.Counts != 0 })
	all.addPeriods(rule.Precip, gauge.rain())
	for m := range metrics.All() {
		s := seriesOf(sorted, func(r *Reading) (float64, bool) { return r.Values.Value(m) })
		if m == rule.WindGust || m == rule.SolarRadiation || m.Info().Kind == rule.Amount {
			all.addPeriods(m, s.periods(m, timing))
		} else {
			all.addMoments(m, s, timing)
		}
	}

	for _, start := range slices.SortedFunc(maps.Keys(all), time.Time.Compare) {
		h := all[start]
		h.boundGust()
		if h.Hour.Metrics() != 0 {
			hours = append(hours, h.Observation)
		}
		if h.partial {
			partial++
		}
	}
	return hours, partial
}

// hour is an observation in the making.
type hour struct {
	forecast.Observation
	partial    bool
	gustOfWind float64 // the gust of the reading that gave the wind
}

type hourSet map[time.Time]*hour

func (all hourSet) at(start time.Time) *hour {
	if start = start.UTC(); all[start] == nil {
		all[start] = &hour{}
		all[start].Hour.Start = start
	}
	return all[start]
}

// boundGust mends an hour whose wind was read in a period that gave its gust to
// the hour before. That gust may have come in either.
func (h *hour) boundGust() {
	wind, _ := h.Hour.Value(rule.WindSpeed)
	if gust, ok := h.Hour.Value(rule.WindGust); ok && gust < wind {
		h.SetRange(rule.WindGust, wind, h.gustOfWind)
	}
}

// addMoments gives each hour the value at its start.
func (all hourSet) addMoments(m rule.Metric, s series, timing Timing) {
	for i, x := range s {
		start := x.Time().Round(time.Hour)
		offset := x.Time().Sub(start).Abs()
		if s.nearest(start) != i || offset > max(shortGap, s.step(i, timing)/2) {
			continue
		}
		h := all.at(start)
		h.Hour.Set(m, x.value)
		switch m {
		case rule.WindSpeed:
			if around := s.between(start.Add(-shortGap/2), start.Add(shortGap/2)); len(around) > 1 {
				h.Hour.Set(m, around.mean())
			}
			h.gustOfWind, _ = x.Values.Value(rule.WindGust)
		case rule.Temperature:
			h.addExtremes(s, x.value, timing)
		}
	}
}

// addExtremes keeps a frost or a peak that neither end of the hour shows.
func (h *hour) addExtremes(s series, atStart float64, timing Timing) {
	start, end := h.Hour.Start, h.Hour.Start.Add(time.Hour)
	atEnd := atStart
	if last := s[s.nearest(end)]; last.Time().Sub(end).Abs() <= shortGap {
		atEnd = last.value
	}
	coldest, warmest := atStart, atStart
	for _, x := range s.between(start.Add(-time.Nanosecond), end.Add(time.Nanosecond)) {
		coldest, warmest = min(coldest, x.value), max(warmest, x.value)
		if timing == Starting && x.Time().Before(end) || timing != Starting && x.Time().After(start) {
			coldest, warmest = min(coldest, *cmp.Or(x.Coldest, &coldest)), max(warmest, *cmp.Or(x.Warmest, &warmest))
		}
	}
	if coldest <= min(atStart, atEnd)-leastExcursion {
		h.Coldest = &coldest
	}
	if warmest >= max(atStart, atEnd)+leastExcursion {
		h.Warmest = &warmest
	}
}

// period is a gust, an amount or a mean, with the time that it is for.
type period struct {
	value       float64
	from, until time.Time
	lowerBound  bool
}

// addPeriods gives each period's value to the hour that holds most of the period.
func (all hourSet) addPeriods(m rule.Metric, periods []period) {
	byHour, overlap := map[time.Time][]period{}, map[time.Time]time.Duration{}
	for _, p := range periods {
		start := p.from.Add(p.until.Sub(p.from) / 2).Truncate(time.Hour).UTC()
		byHour[start] = append(byHour[start], p)
		for t := p.from.Truncate(time.Hour).UTC(); t.Before(p.until); t = t.Add(time.Hour) {
			overlap[t] += timeutil.Earlier(p.until, t.Add(time.Hour)).Sub(timeutil.Later(p.from, t))
		}
	}
	for start, periods := range byHour {
		var highest, sum, weighted float64
		var length time.Duration
		lowerBound := true
		for _, p := range periods {
			highest, sum, lowerBound = max(highest, p.value), sum+p.value, lowerBound && p.lowerBound
			weighted, length = weighted+p.value*p.until.Sub(p.from).Hours(), length+p.until.Sub(p.from)
		}
		switch h := all.at(start); {
		case max(length, overlap[start]) < leastCover:
			h.partial = h.partial || m != rule.SolarRadiation
		case m == rule.WindGust:
			h.Hour.Set(m, highest)
			h.GustIsLowerBound = lowerBound
		case m == rule.SolarRadiation:
			h.Hour.Set(m, math.Round(weighted/length.Hours()))
		default:
			h.Hour.Set(m, sum)
		}
	}
}
