package confidence

import (
	"math"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// fromAir are the metrics that follow from temperature, humidity and wind.
	fromAir rule.Metrics = 1<<rule.DewPoint | 1<<rule.FeelsLike | 1<<rule.WBGT

	// derived are the metrics whose errors follow from those of other metrics.
	derived = fromAir | 1<<rule.WindDirection | 1<<rule.Snow | 1<<rule.PrecipProbability | 1<<rule.ThunderProbability |
		1<<rule.Condition | 1<<rule.PrecipType
)

// derive returns the draws of a derived metric that the forecast has in a slot.
func (p *Prediction) derive(m rule.Metric, slot int) []float64 {
	switch m {
	case rule.WindDirection:
		return p.drawDirection(slot)
	case rule.Snow:
		return p.drawSnow(slot)
	case rule.PrecipProbability:
		return p.drawWhetherWet(slot)
	case rule.ThunderProbability:
		return p.drawWhetherThunder(slot)
	case rule.Condition, rule.PrecipType:
		return p.drawCategory(m, slot)
	}
	return p.drawFromAir(m, slot)
}

// air is the weather that the derived temperatures follow from. Mild air stands
// in for what a forecast lacks.
type air struct{ celsius, humidity, windKMH float64 }

var mildAir = air{15, 60, 10}

func airOf(h *rule.Hour) air {
	value := func(m rule.Metric) float64 {
		if v, ok := h.Value(m); ok {
			return v
		}
		return math.NaN()
	}
	return air{value(rule.Temperature), value(rule.Humidity), value(rule.WindSpeed)}
}

// The constants of the Magnus formula, from WMO-No. 8, volume I, annex 4.B.
const magnusB, magnusC = 17.62, 243.12

// formula returns one of the metrics in fromAir.
func (a air) formula(m rule.Metric) float64 {
	celsius := knownOr(a.celsius, mildAir.celsius)
	humidity := max(knownOr(a.humidity, mildAir.humidity), 3) // drawn humidity reaches 0, which real air does not
	logVapour := math.Log(humidity/100) + magnusB*celsius/(magnusC+celsius)
	if m == rule.DewPoint {
		return magnusC * logVapour / (magnusB - logVapour)
	}
	vapourHPa := 6.112 * math.Exp(logVapour)
	if m == rule.FeelsLike { // Steadman's apparent temperature in the shade
		return celsius + 0.33*vapourHPa - 0.7*knownOr(a.windKMH, mildAir.windKMH)/3.6 - 4
	}
	return 0.567*celsius + 0.393*vapourHPa + 3.94 // the WBGT that Australia's Bureau of Meteorology publishes
}

// followAir moves a value of m by as much as its formula moves from one air to
// another. Sources differ in their formulas, so only the change is taken from ours.
func followAir(m rule.Metric, value float64, from, to air) float64 {
	value = plausible(m, value+to.formula(m)-from.formula(m))
	if m == rule.DewPoint && value > to.celsius {
		return to.celsius
	}
	return value
}

func (p *Prediction) drawFromAir(m rule.Metric, slot int) []float64 {
	g := p.grid
	value, from := g.raw(m, slot), air{g.raw(rule.Temperature, slot), g.raw(rule.Humidity, slot), g.raw(rule.WindSpeed, slot)}
	celsius, humidity, wind := p.drawn(rule.Temperature, slot), p.drawn(rule.Humidity, slot), p.drawn(rule.WindSpeed, slot)
	values := make([]float64, drawCount)
	for draw := range values {
		values[draw] = followAir(m, value, from, air{celsius[draw], humidity[draw], wind[draw]})
	}
	if math.IsNaN(from.celsius) { // with no air to follow, it errs as a temperature does
		for draw, rank := range p.ranksOf(rule.Temperature, slot) {
			values[draw] = plausible(m, values[draw]+3*math.Sqrt(1+g.lead(slot)/builtInHorizon)*rankScores[rank])
		}
	}
	return values
}

// drawDirection turns the forecast direction by an angle that is wider the
// lighter the wind, and that persists as errors of speed do.
func (p *Prediction) drawDirection(slot int) []float64 {
	g := p.grid
	expected := g.raw(rule.WindDirection, slot)
	degrees := (12 + 280/(knownOr(g.raw(rule.WindSpeed, slot), mildAir.windKMH)+2)) * math.Sqrt(1+g.lead(slot)/builtInHorizon)
	values := make([]float64, drawCount)

	// Half the path away, the errors of speed are unrelated to this draw's own.
	for draw, rank := range builtInErrors()[windIndex].ranks().at(p.path + slot + pathHours/2) {
		turned := expected + degrees*rankScores[rank]
		values[draw] = turned - 360*math.Floor(turned/360)
	}
	return values
}
