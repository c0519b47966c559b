// Package confidence tells the chance that a window in a forecast will hold.
//
// A [Model] knows how far a provider's forecasts have strayed from what then
// happened. From one forecast it draws some hundreds of plausible [Outcomes],
// whose errors persist from hour to hour and move together across metrics as
// real ones do. The chance of a window is the share of them in which the
// ordinary rules hold, so it needs no knowledge of any particular rule.
//
// [Default] was fitted at one site, to one provider. [Fit] makes a model from
// an archive of your own.
package confidence

import (
	"bytes"
	_ "embed" // for the default calibration
	"fmt"
	"sync"

	"github.com/weatherwake/weatherwake/rule"
)

//go:embed default.json
var defaultFile []byte

var defaultModel = sync.OnceValue(func() *Model {
	m, err := Load(bytes.NewReader(defaultFile))
	if err != nil {
		panic("confidence: the embedded calibration is damaged: " + err.Error())
	}
	return m
})

// Model describes the errors of forecasts. It never changes, and is safe for
// concurrent use.
type Model struct {
	file     calibration
	modelled rule.Metrics
	ranks    func() []ranks // by the index of file.Errors; made on first use
}

// Default returns the model that is built in. It was fitted on Open-Meteo's
// forecasts for New York City in 2024, and covers gusts, wind, temperature,
// humidity and precipitation.
func Default() *Model { return defaultModel() }

func newModel(file calibration) *Model {
	m := &Model{file: file, ranks: sync.OnceValue(file.drawRanks)}
	for _, e := range file.Errors {
		m.modelled |= rule.MetricsOf(e.Metric.Metric)
		for _, r := range e.Regressions {
			for i := range r.Bands {
				r.Bands[i].rank()
			}
		}
	}
	return m
}

// Basis returns one sentence that names what the model's figures rest on.
func (m *Model) Basis() string { return m.file.Basis }

// Metrics returns the metrics that have an error model.
func (m *Model) Metrics() rule.Metrics { return m.modelled }

// Supports returns nil if a chance can be stated for the rules, and otherwise
// an error that names the metrics with no error model. Local time, sun and moon
// are exact, and need none.
func (m *Model) Supports(rules *rule.Set) error {
	if lacking := rules.Needs(1).Metrics &^ m.modelled; lacking != 0 {
		return fmt.Errorf("there is no error model for %s; a chance can be stated for %s, what is computed from those, local time, sun and moon", lacking, m.modelled)
	}
	return nil
}
