package metnorway

import (
	"math"

	"github.com/weatherwake/weatherwake/rule"
)

// reachExtremes bends the interpolated temperatures of a six-hour step so that
// they reach the low and the high stated for it. A straight line between two
// instants would miss a dawn frost. end is the temperature as the step ends.
// A NaN is unknown.
func reachExtremes(hours []rule.Hour, end, low, high float64) {
	start := value(hours[0], rule.Temperature)
	if math.IsNaN(start) || math.IsNaN(end) || low > high {
		return
	}
	for i, temperature := range curve(start, end, low, high) {
		h := &hours[i]
		h.Set(rule.FeelsLike, value(*h, rule.FeelsLike)+temperature-value(*h, rule.Temperature))
		h.Set(rule.Temperature, temperature)
		if i > 0 {
			h.Set(rule.DewPoint, min(value(*h, rule.DewPoint), temperature))
		}
	}
}

// curve returns the temperature at each hour of a step. The service does not say
// when the extremes come, so the curve takes the shortest way through them, at as
// even a rate as whole hours allow.
func curve(start, end, low, high float64) (temperatures [stepHours]float64) {
	var stops []float64
	if low < start {
		stops = append(stops, low)
	}
	if high > start {
		stops = append(stops, high)
	}
	if len(stops) == 2 && end < start {
		stops[0], stops[1] = high, low
	}
	stops = append(stops, end)

	remaining, from := 0.0, start
	for _, to := range stops {
		remaining, from = remaining+math.Abs(to-from), to
	}
	hour, from := 0, start
	for i, to := range stops {
		length := stepHours - hour
		if later := len(stops) - 1 - i; later > 0 { // each later stop needs an hour of its own
			length = min(max(int(math.Round(float64(length)*math.Abs(to-from)/remaining)), 1), length-later)
		}
		for j := range length {
			temperatures[hour+j] = from + (to-from)*float64(j)/float64(length)
		}
		hour, remaining, from = hour+length, remaining-math.Abs(to-from), to
	}
	return temperatures
}
