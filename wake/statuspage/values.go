package statuspage

import (
	"math"
	"slices"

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

func valuesByDay(trace rule.Trace, measured []rule.Point, l local) (days []dayValues) {
	for _, point := range trace.Points {
		at := point.Start.In(l.zone)
		if name := at.Format("Mon 2 Jan, MST"); len(days) == 0 || days[len(days)-1].Day != name {
			days = append(days, dayValues{Day: name})
		}
		hour := hourValue{Time: at.Format("15:04"), Value: valueOf(trace, point), Fails: point.Verdict == rule.Fails}
		if i := slices.IndexFunc(measured, func(m rule.Point) bool { return m.Known && m.Start.Equal(point.Start) }); i >= 0 {
			hour.Measured = valueOf(trace, measured[i])
		}
		days[len(days)-1].Hours = append(days[len(days)-1].Hours, hour)
	}
	return days
}

func valueOf(trace rule.Trace, point rule.Point) string {
	switch {
	case !point.Known:
		return "–"
	case hasLine(trace):
		return rounded(point.Value)
	case point.Verdict == rule.Holds:
		return "holds"
	}
	return "fails"
}

// rounded writes a value to one decimal, unless that would show it as zero.
func rounded(v float64) string {
	if tenths := math.Round(v*10) / 10; tenths != 0 {
		v = tenths
	}
	return figure(v)
}
