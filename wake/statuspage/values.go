package statuspage

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/weatherwake/weatherwake/rule"
)

// dayValues is one local day of a plot in figures, for a reader who cannot hover.
type dayValues struct {
	Day   string
	Hours []hourValue
}

type hourValue struct {
	Time, Value, Measured string
	Fails                 bool
}

func valuesByDay(trace rule.Trace, measured []rule.Point, l local, says verdicts) (days []dayValues) {
	for _, point := range trace.Points {
		at := point.Start.In(l.zone)
		if name := at.Format("Mon 2 Jan, MST"); len(days) == 0 || days[len(days)-1].Day != name {
			days = append(days, dayValues{Day: name})
		}
		hour := hourValue{Time: at.Format("15:04"), Value: valueOf(trace, point, says), Fails: point.Verdict == says.bad}
		if i := slices.IndexFunc(measured, func(m rule.Point) bool { return m.Known && m.Start.Equal(point.Start) }); i >= 0 {
			hour.Measured = valueOf(trace, measured[i], says)
		}
		days[len(days)-1].Hours = append(days[len(days)-1].Hours, hour)
	}
	return days
}

func valueOf(trace rule.Trace, point rule.Point, says verdicts) string {
	switch {
	case !point.Known:
		return "–"
	case hasLine(trace):
		return rounded(point.Value, trace.Limits)
	case point.Verdict == says.bad:
		return says.BadWord
	}
	return says.goodWord
}

// rounded writes a value to one decimal, or to as many more as it takes to tell it
// from zero and to keep it on its own side of each limit.
func rounded(v float64, limits []float64) string {
	for steps := 10.0; ; steps *= 10 {
		short := math.Round(v*steps)/steps + 0 // adding zero drops the sign of -0
		misleads := func(limit float64) bool { return cmp.Compare(short, limit) != cmp.Compare(v, limit) }
		if steps >= 1e6 || !misleads(0) && !slices.ContainsFunc(limits, misleads) {
			return strconv.FormatFloat(short, 'f', -1, 64)
		}
	}
}
