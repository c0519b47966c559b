package confidence

import (
	"errors"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/weatherwake/weatherwake/rule"
)

const siteTermCount = 18

// siteTerms are what a site's own errors may depend on in one hour. Each is
// near 0 in common weather, and is 0 if the forecast lacks it. Their order is
// part of the formats of calibrations and of the learner.
type siteTerms [siteTermCount]float64

// siteTermSizes is how much each term's coefficient differs among sites, beside
// the mean error's. The order is that of [sheet.siteTerms].
var siteTermSizes = siteTerms{
	1, 0.4, 0.15, 0.2, 0.2, // constant, level, its square, lead, level by lead
	0.4, 0.4, // the hour against those around it
	0.5, 0.5, 0.5, 0.5, // sun
	0.2, 0.2, 0.2, 0.2, 0.2, // the learned metrics
	0.25, 0.25, // wind direction
}

// siteErrors is how one site's errors in a metric differ from its regression's.
type siteErrors struct {
	// Bias is added to the centre or, for precipitation, to the log odds.
	Bias siteTerms `json:"bias"`

	// Spread is added to the log of the spread.
	Spread siteTerms `json:"spread"`

	// Precision tells how well Bias is known. It is the Cholesky factor of the
	// inverse of its covariance.
	Precision [][]float64 `json:"precision"`
}

// doubt returns the standard deviation of the bias in an hour.
func (e *siteErrors) doubt(x *siteTerms) float64 {
	var solved siteTerms
	for i, row := range e.Precision {
		solved[i] = (x[i] - dot(solved[:i], row)) / row[i]
	}
	return math.Sqrt(dot(solved[:], solved[:]))
}

func (e *siteErrors) check() error {
	ok := figures(e.Bias[:], siteTermCount, -maxFigure, maxFigure) && figures(e.Spread[:], siteTermCount, -maxFigure, maxFigure) &&
		len(e.Precision) == siteTermCount
	for i, row := range e.Precision {
		ok = ok && figures(row, i+1, -maxFigure, maxFigure) && row[i] > 1/maxFigure
	}
	if !ok {
		return errors.New("site must have a bias, a spread and a triangle of precision, as they were written")
	}
	return nil
}

// bounded keeps what was learned from being carried far into weather that the
// site has not seen.
func bounded(term float64) float64 { return max(-3, min(term, 3)) }

// standard returns how far from typical a scaled value is.
func (p *profile) standard(v float64) float64 { return bounded((v - p.typical) / p.unit) }

// siteTerms returns the terms of a metric in one slot. level is what the
// regression expects there: a scaled value, or the log odds of precipitation.
func (s *sheet) siteTerms(own rule.Metric, slot int, level float64) siteTerms {
	p, hour := profileOf(own), &s.column(own)[slot]
	z, lead := p.standard(level), math.Sqrt(min(s.lead(slot), s.file.Horizon)/24)-0.7
	sun, earlier := max(-1, min(s.sun(slot), 1)), max(-1, min(s.sun(max(0, slot-3)), 1))
	x := append(make([]float64, 0, siteTermCount),
		1, z, min(z*z, 4)-1, lead, z*lead,
		bounded((hour.value-hour.near.mean)/p.spread), bounded((hour.value-hour.wide.mean)/p.spread),
		sun, math.Abs(sun)-0.5, earlier, math.Abs(earlier)-0.5)
	for i := range learnedCount {
		other := &profiles[i]
		switch around := s.column(other.metric)[slot].near.mean; {
		case other.metric == own || math.IsNaN(around):
			x = append(x, 0)
		case other.metric == rule.Precip:
			x = append(x, 2*around)
		default:
			x = append(x, other.standard(around))
		}
	}
	var east, north float64
	if degrees, ok := s.series.Value(rule.WindDirection, s.start(slot)); ok {
		east, north = math.Sincos(degrees * math.Pi / 180)
	}
	return siteTerms(append(x, east, north))
}

// biasScores gives each draw a bias for the whole forecast, on the normal scale:
// one set for the winds, one for temperature and one for humidity.
var biasScores = sync.OnceValue(func() (sets [3][draws]float64) {
	random := rand.New(rand.NewPCG(3, 3))
	for i := range sets {
		for draw, rank := range random.Perm(draws) {
			sets[i][draw] = rankScores()[rank]
		}
	}
	return sets
})

func biasScoresOf(m rule.Metric) [draws]float64 {
	switch m {
	case rule.Temperature:
		return biasScores()[1]
	case rule.Humidity:
		return biasScores()[2]
	default:
		return biasScores()[0]
	}
}
