package observe

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// unmeasurable are the metrics that tell of the forecast, and not of the weather.
var unmeasurable = rule.MetricsOf(rule.PrecipProbability, rule.ThunderProbability, rule.Warning)

// bounds is measured hours as several series. Where a value is known only as a range,
// low has its bottom and high its top. coldest and warmest have the temperatures
// that an instrument read between the hours.
type bounds struct{ low, high, coldest, warmest *rule.Series }

// boundsOf lays out measured hours over [from, until). Some sources' hours begin
// at half past, and the measured hours are moved to match.
func boundsOf(hours []forecast.Observation, from, until time.Time, at rule.Place) bounds {
	series := func(valuesOf func(forecast.Observation) rule.Hour) *rule.Series {
		all := make([]rule.Hour, until.Sub(from)/time.Hour)
		for _, o := range hours {
			if i := int(o.Hour.Start.Sub(from.Truncate(time.Hour)) / time.Hour); i >= 0 && i < len(all) {
				all[i] = valuesOf(o)
			}
		}
		for i := range all {
			all[i].Start = from.Add(timeutil.Hours(i))
		}
		return rule.NewSeries(all, at)
	}
	return bounds{
		low:     series(func(o forecast.Observation) rule.Hour { return o.Hour }),
		high:    series(forecast.Observation.Highest),
		coldest: series(func(o forecast.Observation) rule.Hour { return withTemperature(o.Hour, o.Coldest) }),
		warmest: series(func(o forecast.Observation) rule.Hour { return withTemperature(o.Hour, o.Warmest) }),
	}
}

func withTemperature(h rule.Hour, celsius *float64) rule.Hour {
	if celsius != nil {
		h.Set(rule.Temperature, *celsius)
	}
	return h
}

// extremeWith returns the series of extremes on which a rule has a verdict, or nil.
func (b bounds) extremeWith(want rule.Verdict, set *rule.Set, start time.Time, forHours int) *rule.Series {
	for _, x := range []*rule.Series{b.coldest, b.warmest} {
		if set.Judge(x, start, forHours) == want {
			return x
		}
	}
	return nil
}

// judge sets the outcome's result from its rules, each parsed as a set of its
// own. over tells whether every hour that the rules read has passed.
func (o *judged) judge(rules []*rule.Set, b bounds, doubts []doubt, over bool) {
	window := rule.Window{Start: o.Start, End: o.End}
	forHours := int(o.End.Sub(o.Start) / time.Hour)
	var held, failed int
	var unmeasured, undecided, crossed []string
	var doubted string
	for _, set := range rules {
		needs := set.Needs(forHours)
		if needs.Metrics&^unmeasurable == 0 || set.Rules()[0].IsVeto() {
			continue // the clock, the sky and what is about the forecast itself need no instrument
		}
		r := spec.RuleOutcome{Rule: set.Rules()[0].String(), Result: spec.Unknown}
		low, high := set.Judge(b.low, o.Start, forHours), set.Judge(b.high, o.Start, forHours)
		shown, doubt := b.low, doubtOf(doubts, needs.Metrics, o.Start.Add(-timeutil.Hours(needs.Before)), o.End)
		if extreme := b.extremeWith(rule.Fails, set, o.Start, forHours); extreme != nil && low == rule.Holds {
			low, high, shown = rule.Fails, rule.Fails, extreme
		}
		doubted = cmp.Or(doubted, doubt)
		switch {
		case low == rule.Fails && shown == b.low && b.extremeWith(rule.Holds, set, o.Start, forHours) != nil:
			crossed = append(crossed, r.Rule)
		case low == rule.Fails && high == rule.Fails:
			r.Result, failed = spec.Failed, failed+1
		case low != high:
			undecided = append(undecided, r.Rule)
		case low != rule.Holds || !over && needs.After > 0:
			unmeasured = append(unmeasured, r.Rule)
		case doubt != "":
		case len(set.Unchecked(b.low, window)) == 0: // or else "missing ok" excuses it, and it proves nothing
			r.Result, held = spec.Held, held+1
		}
		addFigures(&r, set, shown, window, forHours)
		o.Rules = append(o.Rules, r)
	}

	o.Result, o.Complete = spec.Unknown, len(unmeasured) == 0 && doubted == ""
	switch {
	case failed > 0:
		o.Result = spec.Failed
	case len(unmeasured) > 0:
		o.Reason = o.Station + " has not measured every hour for " + strings.Join(unmeasured, "; ")
	case doubted != "":
		o.Reason = o.Station + " " + doubted
	case len(crossed) > 0:
		o.Reason = o.Station + " read values on both sides of the limit within an hour, for " + strings.Join(crossed, "; ")
	case len(undecided) > 0:
		o.Reason = o.Station + " gave only a lower bound, which cannot settle " + strings.Join(undecided, "; ")
	case held == 0:
		o.Reason = o.Station + " measured nothing that the rules read"
	default:
		o.Result = spec.Held
	}
}

// addFigures adds the measured value that came nearest to failing, or failed by the most.
func addFigures(r *spec.RuleOutcome, set *rule.Set, x *rule.Series, w rule.Window, forHours int) {
	if miss, ok := set.Explain(x, rule.Search{ForHours: forHours, Earliest: w.Start, Deadline: w.End}); ok {
		if f := miss.Failures[0]; f.Measured {
			r.Worst, r.Limit, r.By = &f.Worst, &f.Limit, &f.By
		}
	} else if m, ok := set.LeastMargin(x, w); ok {
		r.Worst, r.Limit, r.By = &m.Worst, &m.Limit, &m.By
	} else if trace := set.Rules()[0].Trace(x, w.Start, w.End, forHours); r.Result == spec.Held &&
		len(trace.Limits) == 1 && trace.Points[0].Known {
		// The limit is the end of the metric's range, as in "precip_mm <= 0".
		r.Worst, r.Limit, r.By = &trace.Points[0].Value, &trace.Limits[0], new(math.Abs(trace.Points[0].Value-trace.Limits[0]))
	}
}
