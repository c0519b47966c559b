package summary

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

const maxReadings = 3

// Readings tells what is forecast in a window for the first few rules that test
// a number, in each rule's own unit: "gusts 12 to 18 mph".
func Readings(rules []rule.Rule, series *rule.Series, start, end time.Time) []string {
	var readings, names []string
	for _, r := range rules {
		if strings.Contains(r.String(), " during ") { // it is about other hours than the window's
			continue
		}
		trace := r.Trace(series, start, end, int(end.Sub(start)/time.Hour))
		if text := reading(trace); text != "" && !slices.Contains(names, trace.Name) {
			readings, names = append(readings, text), append(names, trace.Name)
		}
		if len(readings) == maxReadings {
			break
		}
	}
	return readings
}

func reading(t rule.Trace) string {
	// The lowest and highest direction, or height of the sun, tell little.
	if t.Kind != rule.Number && t.Kind != rule.Amount || t.Unit == "°" || len(t.Points) == 0 {
		return ""
	}
	if strings.HasPrefix(t.Name, "total ") { // each point is the total of a window from then
		t.Points = t.Points[:1]
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range t.Points {
		if !p.Known {
			return ""
		}
		low, high = min(low, p.Value), max(high, p.Value)
	}
	text := figure(low, t.Limits)
	if top := figure(high, t.Limits); top != text {
		text += " to " + top
	}
	if t.Unit != "" && t.Unit != "%" {
		text += " "
	}
	return t.Name + " " + text + t.Unit
}

// figure writes v with two significant digits, or as many more as it takes to
// keep v on its own side of every limit.
func figure(v float64, limits []float64) string {
	decimals := 0
	if size := math.Abs(v); size < 1 {
		decimals = 2
	} else if size < 10 {
		decimals = 1
	}
	for ; decimals < 4; decimals++ {
		scale := math.Pow10(decimals)
		short := math.Round(v*scale)/scale + 0 // adding zero turns -0 into 0
		if !slices.ContainsFunc(limits, func(limit float64) bool { return short != v && (short-limit)*(v-limit) <= 0 }) {
			v = short
			break
		}
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}
