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
	columns map[rule.Metric][]predictor
	scratch []float64 // for the terms of one slot after another
}

// predictor is one metric in one slot, within its fitted range and scaled. It
// sums up the hours around too, since weather often comes as forecast but early
// or late.
type predictor struct {
	value      float64 // NaN if it is missing
	near, wide summary // within 2 and 6 hours
}

type summary struct{ mean, least, most float64 }

func newSheet(x *rule.Series, madeAt time.Time, file *calibration) *sheet {
	first, end := x.Bounds()
	return &sheet{series: x, file: file, first: first, slots: int(end.Sub(first) / time.Hour), madeAt: madeAt, columns: map[rule.Metric][]predictor{}}
}

func (s *sheet) start(slot int) time.Time { return s.first.Add(time.Duration(slot) * time.Hour) }

// lead returns the hours from the forecast to the end of a slot.
func (s *sheet) lead(slot int) float64 {
	return max(0, float64(s.first.Unix()-s.madeAt.Unix())/3600+float64(slot+1))
}

func (s *sheet) column(m rule.Metric) []predictor {
	if column, ok := s.columns[m]; ok {
		return column
	}
	bounds := s.file.Ranges[metric{m}]
	values, column := make([]float64, s.slots), make([]predictor, s.slots)
	for slot := range values {
		values[slot] = math.NaN()
		if v, ok := s.series.Value(m, s.start(slot)); ok {
			values[slot] = scaled(m, max(bounds[0], min(v, bounds[1])))
		}
	}
	for slot, v := range values {
		column[slot] = predictor{v, around(values, slot, 2), around(values, slot, 6)}
	}
	s.columns[m] = column
	return column
}

// around sums up the known values within reach of a slot.
func around(values []float64, slot, reach int) summary {
	s, count := summary{0, values[slot], values[slot]}, 0.0
	for _, v := range values[max(0, slot-reach):min(len(values), slot+reach+1)] {
		switch {
		case math.IsNaN(v):
			continue
		case v < s.least:
			s.least = v
		case v > s.most:
			s.most = v
		}
		s.mean, count = s.mean+v, count+1
	}
	s.mean /= count
	return s
}

// terms appends the predictors of own in one slot. It is false if the forecast
// lacks a metric for that hour.
func (s *sheet) terms(to []float64, own rule.Metric, with []metric, slot int) ([]float64, bool) {
	p := &s.column(own)[slot]
	if math.IsNaN(p.value) {
		return to, false
	}
	lead := math.Sqrt(min(s.lead(slot), s.file.Horizon) / 24)
	to = ownTerms(to, p, lead)
	if own != rule.Precip {
		to = sunTerms(to, p, lead, s.sun(slot), s.sun(max(0, slot-3)))
	}
	for _, m := range with {
		other := &s.column(m.Metric)[slot]
		if math.IsNaN(other.value) {
			return to, false
		}
		to = otherTerms(to, p, other)
	}
	return to, true
}

func (s *sheet) sun(slot int) float64 {
	degrees, _ := s.series.Value(rule.SunElevation, s.start(slot))
	return degrees / 45
}

func termCount(own rule.Metric, with []metric) int {
	p := &predictor{}
	count := len(ownTerms(nil, p, 0)) + len(with)*len(otherTerms(nil, p, p))
	if own != rule.Precip {
		count += len(sunTerms(nil, p, 0, 0, 0))
	}
	return count
}

func ownTerms(to []float64, p *predictor, lead float64) []float64 {
	v := p.value
	return append(to, 1, lead, v, v*v,
		p.near.mean, p.near.least, p.near.most, p.wide.mean, p.wide.least, p.wide.most,
		lead*v, lead*p.near.mean, lead*p.wide.mean)
}

// sunTerms follow the day: the sun warms, dries and stirs the air, some hours late.
func sunTerms(to []float64, p *predictor, lead, sun, earlier float64) []float64 {
	return append(to, sun, max(0, sun), earlier, max(0, earlier), sun*p.value, sun*lead)
}

func otherTerms(to []float64, own, other *predictor) []float64 {
	return append(to, other.near.mean, other.wide.mean, other.wide.most, other.near.mean*own.near.mean)
}
