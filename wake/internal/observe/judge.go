package observe

import (
	"math"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	// An airport reports no gust under about 26 km/h, nor one that is little above
	// the sustained wind. So a gust that went unreported was at most this strong.
	leastReportedGustKMH = 26
	unreportedGustFactor = 1.5

	// An airport reports any visibility from 10 km, or from 10 miles, as that much.
	cappedVisibilityKM = 9.6
)

// unmeasurable are the metrics that tell of the forecast, and not of the weather.
var unmeasurable = rule.MetricsOf(rule.PrecipProbability, rule.ThunderProbability, rule.Warning)

// bounds is measured hours as two series. Where a value is only a lower bound,
// low has that bound, and high has the most that the value can have been.
type bounds struct{ low, high *rule.Series }

// boundsOf lays out measured hours over [from, until). Some sources' hours begin
// at half past, and the measured hours are moved to match.
func boundsOf(hours []forecast.Observation, airport bool, from, until time.Time, at rule.Place) bounds {
	count := int(until.Sub(from) / time.Hour)
	low, high := make([]rule.Hour, count), make([]rule.Hour, count)
	for _, o := range hours {
		if i := int(o.Hour.Start.Sub(from.Truncate(time.Hour)) / time.Hour); i >= 0 && i < count {
			low[i], high[i] = o.Hour, upperBound(o, airport)
		}
	}
	for i := range count {
		low[i].Start = from.Add(time.Duration(i) * time.Hour)
		high[i].Start = low[i].Start
	}
	return bounds{rule.NewSeries(low, at), rule.NewSeries(high, at)}
}

func upperBound(o forecast.Observation, airport bool) rule.Hour {
	h := o.Hour
	if sustained, ok := h.Value(rule.WindGust); ok && o.GustIsLowerBound {
		h.Set(rule.WindGust, max(leastReportedGustKMH, unreportedGustFactor*sustained))
	}
	if km, ok := h.Value(rule.Visibility); ok && airport && km >= cappedVisibilityKM {
		h.Set(rule.Visibility, rule.Visibility.Info().Max)
	}
	return h
}

// judge sets the outcome's result from its rules, each parsed as a set of its
// own. over tells whether every hour that the rules read has passed.
func (o *judged) judge(rules []*rule.Set, b bounds, over bool) {
	window := rule.Window{Start: o.Start, End: o.End}
	forHours := int(o.End.Sub(o.Start) / time.Hour)
	var held, failed int
	var unmeasured, undecided []string
	for _, set := range rules {
		needs := set.Needs(forHours)
		if needs.Metrics&^unmeasurable == 0 || set.Rules()[0].IsVeto() {
			continue // the clock, the sky and what is about the forecast itself need no instrument
		}
		r := spec.RuleOutcome{Rule: set.Rules()[0].String(), Result: spec.Unknown}
		low, high := set.Judge(b.low, o.Start, forHours), set.Judge(b.high, o.Start, forHours)
		switch {
		case low == rule.Fails && high == rule.Fails:
			r.Result, failed = spec.Failed, failed+1
		case low != high:
			undecided = append(undecided, r.Rule)
		case low != rule.Holds || !over && needs.After > 0:
			unmeasured = append(unmeasured, r.Rule)
		case len(set.Unchecked(b.low, window)) == 0: // or else "missing ok" excuses it, and it proves nothing
			r.Result, held = spec.Held, held+1
		}
		addFigures(&r, set, b.low, window, forHours)
		o.Rules = append(o.Rules, r)
	}

	o.Result, o.Complete = spec.Unknown, len(unmeasured) == 0
	switch {
	case failed > 0:
		o.Result = spec.Failed
	case len(unmeasured) > 0:
		o.Reason = o.Station + " has not measured every hour for " + strings.Join(unmeasured, "; ")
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
	} else if trace := set.Rules()[0].Trace(x, w.Start, w.End, forHours); r.Result == spec.Held && len(trace.Limits) == 1 && trace.Points[0].Known {
		// The limit is the end of the metric's range, as in "precip_mm <= 0".
		r.Worst, r.Limit, r.By = &trace.Points[0].Value, &trace.Limits[0], new(math.Abs(trace.Points[0].Value-trace.Limits[0]))
	}
}
