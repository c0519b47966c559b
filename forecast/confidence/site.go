package confidence

import (
	"math"

	"github.com/weatherwake/weatherwake/rule"
)

// The places in [siteTerms] that code names, and their number.
const (
	constantTerm = 0
	levelTerm    = 1
	nearTerm     = 5
	wideTerm     = 6
	nightTerm    = 18

	siteTermCountV2 = 18 // in calibration 2 and learner 1
	siteTermCount   = 25
)

// siteTerms are what a site's own errors may depend on in one hour. Each is
// near 0 in common weather, and is 0 if the forecast lacks it. Their order is
// part of the formats of calibrations and of the learner.
type siteTerms [siteTermCount]float64

// dot takes coefficients for the first terms. floats.Dot would move the terms to the heap.
func (x *siteTerms) dot(coefficients []float64) (sum float64) {
	for i, c := range coefficients {
		sum += c * x[i]
	}
	return sum
}

// siteTermSizes is how much each term's coefficient differs among sites, beside
// the constant's. The order is that of [grid.siteTerms].
var siteTermSizes = siteTerms{
	1, 0.4, 0.15, 0.35, 0.2, // constant, level, its square, lead, level by lead
	0.4, 0.4, // the hour against those around it
	0.5, 0.5, 0.5, 0.5, // sun
	0.2, 0.2, 0.2, 0.2, 0.2, // the other metrics
	0.25, 0.25, // wind direction
	0.3, 0.3, // night, and a still night
	0.2, 0.2, 0.2, 0.2, // time of day
	0.4, // the members' disagreement
}

// siteErrors is how one site's errors in a metric differ from the built-in ones.
type siteErrors struct {
	// Bias is added to the centre or, for precipitation, to the log odds.
	Bias []float64 `json:"bias"`

	// Spread is added to the log of the spread or, for precipitation, of the amount.
	Spread []float64 `json:"spread"`

	// Precision tells how well Bias is known. It is the Cholesky factor of the
	// inverse of its covariance.
	Precision [][]float64 `json:"precision"`
}

// doubt returns the standard deviation of the bias in an hour.
func (e *siteErrors) doubt(x *siteTerms) float64 {
	var solved siteTerms
	for i, row := range e.Precision {
		solved[i] = (x[i] - solved.dot(row[:i])) / row[i]
	}
	return math.Sqrt(solved.dot(solved[:]))
}

// bounded keeps what was learned from being carried far into weather that the
// site has not seen.
func bounded(term float64) float64 { return max(-3, min(term, 3)) }

// standard returns how far from typical a scaled value is.
func (p *profile) standard(v float64) float64 { return bounded((v - p.typical) / p.unit) }

// siteTerms returns the terms of a metric in one slot. level is what the
// built-in model expects there: a scaled value, or the log odds of precipitation.
func (g *grid) siteTerms(own rule.Metric, slot int, level float64) siteTerms {
	p, hour := profileOf(own), g.cell(own, slot)
	z, lead := p.standard(level), g.rootLead(slot, builtInHorizon)-0.7
	sun, earlier := max(-1, min(g.sun(slot), 1)), max(-1, min(g.earlierSun(slot), 1))
	x := append(make([]float64, 0, siteTermCount),
		1, z, min(z*z, 4)-1, lead, z*lead,
		bounded((hour.value-hour.near.mean)/p.spread), bounded((hour.value-hour.wide.mean)/p.spread),
		sun, math.Abs(sun)-0.5, earlier, math.Abs(earlier)-0.5)
	for i := range precipIndex + 1 {
		x = append(x, g.otherMetric(own, &profiles[i], slot))
	}

	east, north := math.Sincos(g.raw(rule.WindDirection, slot) * math.Pi / 180)
	x = append(x, knownOr(east, 0), knownOr(north, 0))

	// Cold air pools while the sun is down, and most when no wind stirs it.
	const twilight = 6.0 / 45
	night := max(0, min(0.5-sun/twilight/2, 1))
	x = append(x, night, night*g.otherMetric(own, &profiles[windIndex], slot))

	sin, cos := math.Sincos(2 * math.Pi * (float64(g.start(slot).Unix()%daySeconds)/daySeconds + g.lng/360))
	x = append(x, sin, cos, 2*sin*cos, cos*cos-sin*sin)

	if own == rule.Precip {
		return siteTerms(append(x, 2*math.Sqrt(hour.wetShare)))
	}
	return siteTerms(append(x, bounded(math.Sqrt(g.disagreement(own, slot))/p.spread)))
}

// otherMetric returns the term for one metric among those of another.
func (g *grid) otherMetric(own rule.Metric, other *profile, slot int) float64 {
	around := g.cell(other.metric, slot).near.mean
	switch {
	case other.metric == own || math.IsNaN(around):
		return 0
	case other.metric == rule.Precip:
		return 2 * around
	}
	return other.standard(around)
}
