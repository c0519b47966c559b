package rule

import "time"

// Hour is the forecast for the hour from Start. The zero Hour has every value
// missing. It holds only what sources supply: a [Series] computes the rest.
type Hour struct {
	Start time.Time

	known  Metrics
	steps  [sourceCount]int32 // see definition.scale; zero where not known
	custom customValues
}

// Set stores v, rounded to a millionth of the metric's unit (for metres and
// ranges that reach the thousands, a ten-thousandth). NaN, or a value outside the
// plausible range, makes the metric missing. A computed metric is ignored.
func (h *Hour) Set(m Metric, v float64) {
	if m >= sourceCount {
		return
	}
	d := &metrics[m]
	if steps := d.steps(v); d.plausible(steps / d.scale) {
		h.known |= 1 << m
		h.steps[m] = int32(steps)
	} else {
		h.known &^= 1 << m
		h.steps[m] = 0
	}
}

// Value returns the value of m, or false if it is missing.
func (h *Hour) Value(m Metric) (float64, bool) {
	if !h.known.Has(m) {
		return 0, false
	}
	return float64(h.steps[m]) / metrics[m].scale, true
}

// SetCategory stores one of the metric's categories, named in any letter case.
// An unknown name makes the metric missing, so that it cannot pass not_in.
func (h *Hour) SetCategory(m Metric, name string) {
	if m.categories() != nil {
		h.Set(m, float64(metrics[m].category(name)))
	}
}

// Category returns the name stored for m, or false if there is none.
func (h *Hour) Category(m Metric) (string, bool) {
	v, ok := h.Value(m)
	if !ok || m.categories() == nil {
		return "", false
	}
	return m.categories()[int(v)], true
}

// Metrics returns the metrics that have a value, with [CustomMetrics] if one of
// a source's own has.
func (h *Hour) Metrics() Metrics {
	if h.custom != "" {
		return h.known | CustomMetrics
	}
	return h.known
}

// Equal reports whether both start at the same instant with the same values.
func (h Hour) Equal(other Hour) bool {
	return h.Start.Equal(other.Start) && h.known == other.known && h.steps == other.steps && h.custom == other.custom
}

// MetricsIn returns the metrics that have a value in any of the hours.
func MetricsIn(hours []Hour) Metrics {
	var held Metrics
	for i := range hours {
		held |= hours[i].Metrics()
	}
	return held
}
