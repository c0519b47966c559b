// Package confidence tells the chance that a window in a forecast will hold.
//
// A [Model] knows how far forecasts stray from what instruments then measure.
// From one forecast it draws some hundreds of plausible [Outcomes], whose errors
// persist from hour to hour and move together across metrics as real ones do.
// The chance of a window is the share of them in which the ordinary rules hold,
// so it needs no knowledge of any particular rule.
//
// [Default] is for a site of which nothing is known. A [Learner] moves it toward
// one station as measurements come in, and [Fit] makes a model from an archive.
package confidence

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weatherwake/weatherwake/internal/thunder"
	"github.com/weatherwake/weatherwake/rule"
)

// exact are the source metrics that need no error model. A probability is a
// statement about the forecast itself, which no instrument can contradict.
const exact rule.Metrics = 1<<rule.PrecipProbability | 1<<rule.ThunderProbability

// Model describes the errors of forecasts. For a metric that it has no figures
// of its own for, it uses those of [Default]. It never changes, and is safe for
// concurrent use.
type Model struct {
	file  calibration
	ranks func(index int) *ranks // by the index of file.Errors
}

// Default returns the model that is built in, for a site where nothing has been
// measured. It corrects no bias, and allows for a bias of either sign.
func Default() *Model { return builtIn() }

func newModel(file calibration) *Model {
	file.rankBands()
	all := sync.OnceValue(file.drawRanks)
	return &Model{file, func(index int) *ranks { return &all()[index] }}
}

// Basis returns one sentence that names what the model's figures rest on.
func (m *Model) Basis() string { return m.file.Basis }

// Metrics returns the metrics whose errors the model draws.
func (m *Model) Metrics() rule.Metrics { return m.Fitted() | builtInMetrics | derived }

// Fitted returns the metrics that the model has figures of its own for. The
// rest of [Model.Metrics] follow from those, or from [Default].
func (m *Model) Fitted() (own rule.Metrics) {
	for i := range m.file.Errors {
		own |= rule.MetricsOf(m.file.Errors[i].Metric.Metric)
	}
	return own
}

// Unmodelled returns the rules that read a metric with no error model. A chance
// takes such a metric as forecast, so it is the chance of the other rules. Local
// time, sun, moon and probabilities are exact, and need no model. So is a rule
// that only rules out conditions with thunder.
func (m *Model) Unmodelled(rules *rule.Set) []rule.Rule {
	return slices.DeleteFunc(rules.Reading(^(m.Metrics() | exact)), thunder.IsVeto)
}

// Supports returns nil if no rule is [Model.Unmodelled], and otherwise an error
// that names the metrics with no error model.
func (m *Model) Supports(rules *rule.Set) error {
	lacking, condition := rules.Needs(1).Metrics&^(m.Metrics()|exact), rule.MetricsOf(rule.Condition)
	if len(slices.DeleteFunc(rules.Reading(condition), thunder.IsVeto)) == 0 {
		lacking &^= condition
	}
	if lacking != 0 {
		return fmt.Errorf("there is no error model for %s; a chance can be stated for %s, what is computed from those, probabilities, local time, sun and moon", lacking, m.Metrics())
	}
	return nil
}

// index returns the place of a metric in c.Errors, or -1.
func (c *calibration) index(m rule.Metric) int {
	return slices.IndexFunc(c.Errors, func(e errorModel) bool { return e.Metric.Metric == m })
}

func (c *calibration) rankBands() {
	for _, e := range c.Errors {
		for _, r := range e.Regressions {
			for i := range r.Bands {
				r.Bands[i].rank()
			}
		}
	}
}
