// Package confidence tells what weather to expect from a forecast, and the
// chance that a window in it will hold.
//
// A [Model] knows how far forecasts stray from what instruments then measure.
// [Model.Predict] weighs a forecast's members, corrects them to the station, and
// draws some hundreds of ways in which the weather might turn out. The errors in
// a draw persist from hour to hour and move together across metrics, as real ones
// do. The chance of a window is the share of draws in which its rules hold, so it
// needs no knowledge of any particular rule.
//
// [Default] is for a site of which nothing is known. A [Learner] moves it toward
// one station as measurements come in, and [Fit] runs a learner over an archive.
package confidence

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	builtInBasis = "Nothing has been measured here, so this is the built-in model: " +
		"forecast errors against instruments, widened for a site's unknown bias."

	// exact are the source metrics that need no error model: a rule on official
	// warnings is about what has been issued.
	exact rule.Metrics = 1 << rule.Warning
)

// Model describes the errors of forecasts. For a metric that it has no figures
// of its own for, it uses those of [Default]. It never changes, and is safe for
// concurrent use.
type Model struct {
	file calibration

	// runs are a learner's latest forecasts from a source with one model. They
	// serve as further members of the next.
	runs []snapshot
}

// Default returns the model that is built in, for a site where nothing has been
// measured. It corrects no bias, and allows for a large one of either sign.
func Default() *Model { return builtIn }

var builtIn = &Model{file: calibration{Version: calibrationVersion, Basis: builtInBasis, Horizon: builtInHorizon}}

// builtInErrors is what a learner knows of each profile before it has seen anything.
var builtInErrors = sync.OnceValue(func() []errorModel {
	all := make([]errorModel, len(profiles))
	for i := range profiles {
		all[i] = new(evidence).errorModel(&profiles[i])
	}
	return all
})

// Basis returns one sentence that names what the model's figures rest on.
func (m *Model) Basis() string { return m.file.Basis }

// Metrics returns the metrics whose errors the model draws.
func (m *Model) Metrics() rule.Metrics { return m.Fitted() | profiled | derived }

// Fitted returns the metrics that the model has figures of its own for. The
// rest of [Model.Metrics] follow from those, or from [Default].
func (m *Model) Fitted() (own rule.Metrics) {
	for i := range m.file.Errors {
		own |= rule.MetricsOf(m.file.Errors[i].Metric.Metric)
	}
	return own
}

// Unmodelled returns the rules that read a metric with no error model. Every
// draw takes such a metric as forecast, so the share of draws that hold is not
// the window's chance. Local time, sun, moon and warnings need no model.
func (m *Model) Unmodelled(rules *rule.Set) []rule.Rule {
	const chances = 1<<rule.PrecipProbability | 1<<rule.ThunderProbability

	// A chance turns out as 0 or 100, so a rule that takes neither is not about the weather.
	start := time.Unix(0, 0)
	hours := []rule.Hour{{Start: start}, {Start: start.Add(time.Hour)}}
	for i := range hours {
		hours[i].Set(rule.PrecipProbability, float64(100*i))
		hours[i].Set(rule.ThunderProbability, float64(100*i))
	}
	takesEither := func(r rule.Rule) bool {
		points := r.Trace(rule.NewSeries(hours, rule.Place{}), start, start.Add(2*time.Hour), 1).Points
		return slices.ContainsFunc(points, func(p rule.Point) bool { return p.Verdict != rule.Fails })
	}
	return append(rules.Reading(^(m.Metrics() | exact)), slices.DeleteFunc(rules.Reading(chances), takesEither)...)
}

// Supports returns nil if no rule is [Model.Unmodelled], and otherwise an error
// that names the first that is.
func (m *Model) Supports(rules *rule.Set) error {
	unmodelled := m.Unmodelled(rules)
	if len(unmodelled) == 0 {
		return nil
	}
	return fmt.Errorf("there is no error model for %q; a chance can be stated for %s, "+
		"what is computed from those, warnings, local time, sun and moon", unmodelled[0], m.Metrics())
}

// errorsOf returns nil for a metric whose errors follow from others, or are unknown.
func (m *Model) errorsOf(metric rule.Metric) *errorModel {
	own := slices.IndexFunc(m.file.Errors, func(e errorModel) bool { return e.Metric.Metric == metric })
	switch {
	case own >= 0:
		return &m.file.Errors[own]
	case profiled.Has(metric):
		return &builtInErrors()[profileIndex(metric)]
	}
	return nil
}
