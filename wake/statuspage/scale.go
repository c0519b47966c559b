package statuspage

import (
	"math"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/rule"
)

// scale lays values out from the bottom up, between multiples of step.
type scale struct{ low, high, step float64 }

func scaleOf(trace rule.Trace, more []rule.Point) scale {
	if trace.Kind == rule.Direction {
		return scale{0, 360, 180}
	}
	values := slices.Clone(trace.Limits)
	for _, point := range slices.Concat(trace.Points, more) {
		if point.Known {
			values = append(values, point.Value)
		}
	}
	if trace.Kind == rule.Amount || len(values) == 0 {
		values = append(values, 0)
	}
	low, high := slices.Min(values), slices.Max(values)
	if high == low {
		high++
	}
	step := roundStep((high - low) / 4)
	return scale{math.Floor(low/step) * step, math.Ceil(high/step) * step, step}
}

// roundStep returns the first of 1, 2, 5, 10 and so on that is at least v, from
// a thousandth up.
func roundStep(v float64) float64 {
	for power := 0.001; ; power *= 10 {
		for _, n := range []float64{1, 2, 5} {
			if n*power >= v {
				return n * power
			}
		}
	}
}

func (y scale) at(v float64) float64 {
	return math.Round(10*(plotHeight-(plotHeight-headroom)*(v-y.low)/(y.high-y.low))) / 10
}

// levels returns the limits, and then the round values that do not crowd them.
func (y scale) levels(limits []float64) []level {
	var levels []level
	crowded := func(v float64) bool {
		return slices.ContainsFunc(levels, func(l level) bool { return l.Label != "" && math.Abs(l.Y-y.at(v)) < labelHeight })
	}
	for _, limit := range limits {
		l := level{Y: y.at(limit), Limit: true}
		if !crowded(limit) {
			l.Label = axisLabel(limit)
		}
		levels = append(levels, l)
	}
	for i := range int(math.Round((y.high-y.low)/y.step)) + 1 {
		if v := y.low + float64(i)*y.step; !crowded(v) {
			levels = append(levels, level{Y: y.at(v), Label: axisLabel(v)})
		}
	}
	return levels
}

// axisLabel returns "" for a value that does not fit beside a plot, rather than
// round it: a limit stands in full in its rule.
func axisLabel(v float64) string {
	const room = 4 // digits
	label := figure(v)
	if math.Abs(v) >= 10_000 {
		label = figure(v/1000) + "k"
	}
	for _, form := range []string{label, strings.TrimPrefix(label, "0")} {
		if len(strings.Replace(form, ".", "", 1)) <= room {
			return form
		}
	}
	return ""
}
