package confidence

import (
	"math"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	winds rule.Metrics = 1<<rule.WindGust | 1<<rule.WindSpeed | 1<<rule.WindSpeed80m | 1<<rule.WindSpeed120m

	// modellable are the metrics whose errors this method describes well. That
	// leaves out categories, directions, chances, and those that sit at a bound
	// for much of the time, such as cloud cover and visibility.
	modellable = winds | 1<<rule.Precip | 1<<rule.Temperature | 1<<rule.FeelsLike | 1<<rule.Humidity |
		1<<rule.DewPoint | 1<<rule.WaveHeight | 1<<rule.WBGT

	// common are the metrics that help to predict the errors of others.
	common rule.Metrics = 1<<rule.WindGust | 1<<rule.WindSpeed | 1<<rule.Precip | 1<<rule.PrecipProbability |
		1<<rule.Temperature | 1<<rule.Humidity
)

// rooted reports whether m is modelled by its square root, because its errors
// grow with its value and it cannot be negative.
func rooted(m rule.Metric) bool { return winds.Has(m) || m == rule.WaveHeight }

// scaled returns v on the scale on which m is modelled.
func scaled(m rule.Metric, v float64) float64 {
	switch {
	case rooted(m):
		return math.Sqrt(v)
	case m == rule.PrecipProbability:
		return math.Log((v + 1) / (101 - v))
	case m == rule.Precip:
		return v / (v + 0.2) // whether it rains tells more than how hard
	}
	return v / 10
}

// sheet is a forecast laid out for regression, with a slot for each hour.
type sheet struct {
	series  *rule.Series
	file    *calibration
	first   time.Time
	slots   int
	madeAt  time.Time
	columns map[rule.Metric][]float64
}

func newSheet(x *rule.Series, madeAt time.Time, file *calibration) *sheet {
	first, end := x.Bounds()
	return &sheet{x, file, first, int(end.Sub(first) / time.Hour), madeAt, map[rule.Metric][]float64{}}
}

func (s *sheet) start(slot int) time.Time { return s.first.Add(time.Duration(slot) * time.Hour) }

// lead returns the hours from the forecast to the end of a slot.
func (s *sheet) lead(slot int) float64 { return max(0, s.start(slot+1).Sub(s.madeAt).Hours()) }

// column returns m as a predictor: within its fitted range, and scaled. NaN is
// missing.
func (s *sheet) column(m rule.Metric) []float64 {
	values, ok := s.columns[m]
	if !ok {
		bounds := s.file.Ranges[metric{m}]
		values = make([]float64, s.slots)
		for slot := range values {
			values[slot] = math.NaN()
			if v, ok := s.series.Value(m, s.start(slot)); ok {
				values[slot] = scaled(m, max(bounds[0], min(v, bounds[1])))
			}
		}
		s.columns[m] = values
	}
	return values
}

// terms appends the predictors of own in one slot. It is false if the forecast
// lacks a metric for that hour.
func (s *sheet) terms(to []float64, own rule.Metric, with []metric, slot int) ([]float64, bool) {
	values := s.column(own)
	if math.IsNaN(values[slot]) {
		return to, false
	}
	to = ownTerms(to, values, slot, math.Sqrt(min(s.lead(slot), s.file.Horizon)/24))
	for _, m := range with {
		values := s.column(m.Metric)
		if math.IsNaN(values[slot]) {
			return to, false
		}
		to = otherTerms(to, values, slot)
	}
	return to, true
}

func termCount(_ rule.Metric, with []metric) int {
	one := []float64{0}
	return len(ownTerms(nil, one, 0, 0)) + len(with)*len(otherTerms(nil, one, 0))
}

// ownTerms read the hours around a slot too, since weather often comes as
// forecast but early or late.
func ownTerms(to, values []float64, slot int, lead float64) []float64 {
	v := values[slot]
	mean, least, most := around(values, slot, 2)
	wideMean, wideLeast, wideMost := around(values, slot, 6)
	return append(to, 1, lead, v, v*v, mean, least, most, wideMean, wideLeast, wideMost, lead*v, lead*mean, lead*wideMean)
}

func otherTerms(to, values []float64, slot int) []float64 {
	mean, _, most := around(values, slot, 3)
	return append(to, values[slot], mean, most)
}

// around summarises the known values within reach of a slot whose own is known.
func around(values []float64, slot, reach int) (mean, least, most float64) {
	sum, count := 0.0, 0.0
	least, most = values[slot], values[slot]
	for _, v := range values[max(0, slot-reach):min(len(values), slot+reach+1)] {
		if !math.IsNaN(v) {
			sum, count, least, most = sum+v, count+1, min(least, v), max(most, v)
		}
	}
	return sum / count, least, most
}
