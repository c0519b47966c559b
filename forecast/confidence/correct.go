package confidence

import (
	"math"

	"github.com/weatherwake/weatherwake/rule"
)

// Expected returns the hours that the model's station is expected to measure: the
// forecast's, with the members weighed and the station's bias added. Only what a
// station has taught is changed, and what follows from that. Precipitation stays
// as forecast, since no weight or bias should make a shower disappear.
func (p *Prediction) Expected() []rule.Hour {
	p.mu.Lock()
	defer p.mu.Unlock()
	hours := p.series.Hours(p.series.Bounds())
	for i := range hours {
		h := &hours[i]
		slot, _ := p.grid.slotAt(h.Start)
		before := *h
		set := func(m rule.Metric, v float64) {
			if _, measured := p.measured.Value(m, h.Start); !measured && before.Metrics().Has(m) {
				h.Set(m, math.Round(plausible(m, v)*100)/100)
			}
		}
		for k := range p.grid.model.file.Errors {
			e := &p.grid.model.file.Errors[k]
			if v, ok := p.expected(e, slot); ok {
				set(e.Metric.Metric, v)
			}
		}
		if *h == before {
			continue
		}
		if wind, ok := h.Value(rule.WindSpeed); ok {
			gust, _ := h.Value(rule.WindGust)
			set(rule.WindGust, max(gust, wind))
		}
		for m := range fromAir.All() {
			v, _ := before.Value(m)
			set(m, followAir(m, v, airOf(&before), airOf(h)))
		}
	}
	return hours
}

// expected returns the value to expect, unscaled, or false to leave the forecast's.
func (p *Prediction) expected(e *errorModel, slot int) (float64, bool) {
	m, g := e.Metric.Metric, p.gridFor(e)
	if m == rule.Precip || e.Site == nil {
		return 0, false
	}
	d, ok := g.distribution(e, slot)
	if !ok {
		return 0, false
	}
	// The centre is smoothed, as a peak may come an hour early or late. But it will
	// come, so the hours that rules are judged on keep the forecast's own shape.
	smoothing := d.terms[nearTerm]*e.Site.Bias[nearTerm] + d.terms[wideTerm]*e.Site.Bias[wideTerm]
	shift, _ := p.fromReport(e, &d, slot)
	value := []float64{g.hour(m, slot).value + d.bias - smoothing + shift}
	unscale(m, value)
	return value[0], true
}
