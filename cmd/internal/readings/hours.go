package readings

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// leastCover is how much of an hour its readings must cover to give the hour's
// gust and amounts. A part of an hour would understate both.
const leastCover = 55 * time.Minute

// hour gathers the readings of one hour.
type hour struct {
	forecast.Observation
	offsets map[rule.Metric]time.Duration // of each momentary value from the hour's start
	covered map[rule.Metric]time.Duration // by the readings of each gust or amount
}

// hoursOf turns readings, in order, into hours. A reading's gust and amounts
// are for the period that it starts or ends, and its other values for its moment.
// It also counts the hours that lost a gust or an amount for want of cover.
func hoursOf(all []reading, timeIsStart bool) (whole []forecast.Observation, partial int, _ error) {
	period := usualGap(all)
	if period.Round(10*time.Minute) > time.Hour && !timeIsStart {
		return nil, 0, errors.New(`the readings are over an hour apart; if each row is one hour, name the column of times "start"`)
	}
	period = min(period, time.Hour)
	toMiddle := period / 2
	if !timeIsStart {
		toMiddle = -toMiddle
	}

	hours := map[time.Time]*hour{}
	at := func(start time.Time) *hour {
		if hours[start] == nil {
			hours[start] = &hour{forecast.Observation{Hour: rule.Hour{Start: start}}, map[rule.Metric]time.Duration{}, map[rule.Metric]time.Duration{}}
		}
		return hours[start]
	}
	ofPeriod := periodMetrics()
	for _, r := range all {
		for m := range r.Hour.Metrics().All() {
			if ofPeriod.Has(m) {
				at(r.Hour.Start.Add(toMiddle).Truncate(time.Hour)).addPeriod(m, &r.Observation, period)
			} else {
				at(r.Hour.Start.Round(time.Hour)).addMoment(m, &r.Hour)
			}
		}
	}

	for _, start := range slices.SortedFunc(maps.Keys(hours), time.Time.Compare) {
		o := hours[start].whole(max(period/2, 10*time.Minute))
		if o.Hour.Metrics() != 0 {
			whole = append(whole, o)
		}
		if hours[start].Hour.Metrics()&ofPeriod != o.Hour.Metrics()&ofPeriod {
			partial++
		}
	}
	return whole, partial, nil
}

// usualGap returns the median time between readings, or an hour if there is only one.
func usualGap(all []reading) time.Duration {
	if len(all) == 1 {
		return time.Hour
	}
	gaps := make([]time.Duration, len(all)-1)
	for i := range gaps {
		gaps[i] = all[i+1].Hour.Start.Sub(all[i].Hour.Start)
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}

func periodMetrics() rule.Metrics {
	set := rule.MetricsOf(rule.WindGust)
	for m := range rule.AllMetrics.All() {
		if m.Info().Kind == rule.Amount {
			set |= rule.MetricsOf(m)
		}
	}
	return set
}

func (h *hour) addMoment(m rule.Metric, r *rule.Hour) {
	offset := r.Start.Sub(h.Hour.Start).Abs()
	if nearest, ok := h.offsets[m]; !ok || offset < nearest {
		v, _ := r.Value(m)
		h.Hour.Set(m, v)
		h.offsets[m] = offset
	}
}

func (h *hour) addPeriod(m rule.Metric, r *forecast.Observation, period time.Duration) {
	v, _ := r.Hour.Value(m)
	before, _ := h.Hour.Value(m)
	if m == rule.WindGust {
		h.GustIsLowerBound = r.GustIsLowerBound && (h.GustIsLowerBound || h.covered[m] == 0)
		h.Hour.Set(m, max(before, v))
	} else {
		h.Hour.Set(m, before+v)
	}
	h.covered[m] += period
}

// whole returns the hour without what its readings cover only in part, and
// without what was read further than maxOffset from its start.
func (h *hour) whole(maxOffset time.Duration) forecast.Observation {
	o := forecast.Observation{Hour: rule.Hour{Start: h.Hour.Start}}
	for m := range h.Hour.Metrics().All() {
		if offset, ofMoment := h.offsets[m]; ofMoment && offset <= maxOffset || h.covered[m] >= leastCover {
			v, _ := h.Hour.Value(m)
			o.Hour.Set(m, v)
		}
	}
	o.GustIsLowerBound = h.GustIsLowerBound && o.Hour.Metrics().Has(rule.WindGust)
	return o
}
