package confidence

import (
	"math"

	"github.com/weatherwake/weatherwake/rule"
)

// derived are the metrics whose errors follow from those of other metrics.
const derived rule.Metrics = 1<<rule.DewPoint | 1<<rule.FeelsLike | 1<<rule.WBGT | 1<<rule.WindDirection

// air is the weather that the derived temperatures follow from.
type air struct{ celsius, humidity, windKMH float64 }

// The constants of the Magnus formula, from WMO-No. 8, volume I, annex 4.B.
const magnusB, magnusC = 17.62, 243.12

// logVapour returns the log of the vapour pressure over that at 0 °C. Drawn
// humidity reaches 0, which real air does not.
func (a air) logVapour() float64 {
	return math.Log(max(a.humidity, 3)/100) + magnusB*a.celsius/(magnusC+a.celsius)
}

func (a air) vapourHPa() float64 { return 6.112 * math.Exp(a.logVapour()) }

func (a air) dewPoint() float64 {
	v := a.logVapour()
	return magnusC * v / (magnusB - v)
}

// feelsLike is Steadman's apparent temperature in the shade.
func (a air) feelsLike() float64 { return a.celsius + 0.33*a.vapourHPa() - 0.7*a.windKMH/3.6 - 4 }

// wbgt is the estimate that Australia's Bureau of Meteorology publishes.
func (a air) wbgt() float64 { return 0.567*a.celsius + 0.393*a.vapourHPa() + 3.94 }

// derive returns every draw of a derived metric.
func (o *Outcomes) derive(m rule.Metric) []float64 {
	switch m {
	case rule.DewPoint:
		return o.followAir(m, air.dewPoint)
	case rule.FeelsLike:
		return o.followAir(m, air.feelsLike)
	case rule.WBGT:
		return o.followAir(m, air.wbgt)
	default:
		return o.builtInSheet().drawDirections()
	}
}

// followAir moves the forecast of m by as much as a formula moves between the
// forecast air and the drawn air. Sources differ in their formulas, so only the
// change is taken from this one.
func (o *Outcomes) followAir(m rule.Metric, formula func(air) float64) []float64 {
	s, info := o.sheet, m.Info()
	celsius, humidity := o.column(rule.Temperature), o.column(rule.Humidity)
	var wind []float64
	if m == rule.FeelsLike {
		wind = o.column(rule.WindSpeed)
	}
	values := make([]float64, draws*s.slots)
	for slot := range s.slots {
		// Mild air stands in for what the forecast lacks, and is the same in every draw.
		expected := air{s.valueOr(rule.Temperature, slot, 15), s.valueOr(rule.Humidity, slot, 60), s.valueOr(rule.WindSpeed, slot, 10)}
		offset := s.valueOr(m, slot, math.NaN()) - formula(expected)
		for at := slot; at < len(values); at += s.slots {
			drawn := air{knownOr(celsius[at], expected.celsius), knownOr(humidity[at], expected.humidity), expected.windKMH}
			if wind != nil {
				drawn.windKMH = knownOr(wind[at], expected.windKMH)
			}
			values[at] = max(info.Min, min(formula(drawn)+offset, info.Max))
			if m == rule.DewPoint && values[at] > celsius[at] {
				values[at] = celsius[at]
			}
		}
	}
	return values
}

// drawDirections turns the forecast direction by an angle that is wider the
// lighter the wind, and that persists as errors of speed do.
func (s *sheet) drawDirections() []float64 {
	const length = len(ranks{})
	// Half the path away, the errors of speed are unrelated to this draw's own.
	order, offset, scores := Default().ranks(windIndex), s.pathOffset()+length/2, rankScores()
	values := make([]float64, draws*s.slots)
	for slot := range s.slots {
		expected := s.valueOr(rule.WindDirection, slot, math.NaN())
		degrees := (12 + 280/(s.valueOr(rule.WindSpeed, slot, 10)+2)) * math.Sqrt(1+s.lead(slot)/72)
		for draw := range draws {
			turned := expected + degrees*scores[order[(draw*drawHours+offset+slot)%length]]
			values[draw*s.slots+slot] = turned - 360*math.Floor(turned/360)
		}
	}
	return values
}

func (s *sheet) valueOr(m rule.Metric, slot int, otherwise float64) float64 {
	if v, ok := s.series.Value(m, s.start(slot)); ok {
		return v
	}
	return otherwise
}

func knownOr(v, otherwise float64) float64 {
	if math.IsNaN(v) {
		return otherwise
	}
	return v
}
