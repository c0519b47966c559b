package confidence

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/weatherwake/weatherwake/rule"
)

// regression gives the distribution of one hour's true value in a calibration of
// version 1 or 2, in place of a profile. All its coefficients are for the same terms.
type regression struct {
	With []metric `json:"with"` // the other metrics that it reads

	Wet    []float64 `json:"wet,omitempty"` // log odds of any precipitation
	Centre []float64 `json:"centre"`        // the error; for precipitation, the log of the amount
	Spread []float64 `json:"spread"`        // log of the mean distance from the centre
	Bands  []band    `json:"bands"`         // ascending; precipitation has one
}

// termCount returns how many terms [grid.regressionTerms] gives.
func (r *regression) termCount(own rule.Metric) int {
	if own == rule.Precip {
		return 13 + 4*len(r.With)
	}
	return 19 + 4*len(r.With)
}

// regressionTerms returns nil if the forecast lacks another metric for the hour.
func (g *grid) regressionTerms(own rule.Metric, with []metric, slot int) []float64 {
	c, lead := g.cell(own, slot), g.rootLead(slot, g.model.file.Horizon)
	v := c.value
	terms := []float64{
		1, lead, v, v * v,
		c.near.mean, c.near.least, c.near.most, c.wide.mean, c.wide.least, c.wide.most,
		lead * v, lead * c.near.mean, lead * c.wide.mean,
	}
	if own != rule.Precip {
		sun, earlier := g.sun(slot), g.earlierSun(slot)
		terms = append(terms, sun, max(0, sun), earlier, max(0, earlier), sun*v, sun*lead)
	}
	for _, m := range with {
		other := g.cell(m.Metric, slot)
		if math.IsNaN(other.value) {
			return nil
		}
		terms = append(terms, other.near.mean, other.wide.mean, other.wide.most, other.near.mean*c.near.mean)
	}
	return terms
}

// regress applies the first regression that the forecast has values for. The last
// needs no other metric. For precipitation it also returns the log odds that any falls.
func (g *grid) regress(e *errorModel, slot int) (d distribution, logOdds float64) {
	own := e.Metric.Metric
	var r *regression
	var terms []float64
	for i := 0; terms == nil; i++ {
		r = &e.Regressions[i]
		terms = g.regressionTerms(own, r.With, slot)
	}
	d = distribution{centre: floats.Dot(r.Centre, terms), spread: boundedExp(floats.Dot(r.Spread, terms)), bands: r.Bands}
	if own != rule.Precip {
		d.centre += scaled(own, g.raw(own, slot))
		return d, 0
	}
	// A downpour beyond any that was fitted is scaled up, not cut down.
	d.centre += math.Log(max(1, g.raw(own, slot)/max(trace, g.ranges[e.Metric][1])))
	return d, floats.Dot(r.Wet, terms)
}
