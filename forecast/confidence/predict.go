package confidence

import (
	"math"

	"github.com/weatherwake/weatherwake/rule"
)

// trace is the least precipitation that an outcome has, if it has any, in mm.
const trace = 0.01

// prediction is the distribution of one metric's true value in one hour.
type prediction struct {
	// centre and spread are on the scale of [scaled]. For precipitation they are
	// those of the log of the amount, if any falls.
	centre, spread float64
	bands          []band

	wet     float64         // the chance of any precipitation
	amounts *[draws]float64 // the amount's distance from the centre, for each rank

	// These are zero unless the model has errors for the site.
	terms siteTerms
	bias  float64 // the part of centre, or of the log odds of wet, that is the site's
	doubt float64 // the standard deviation of bias
}

// predict is false if the forecast lacks the metric in that slot.
func (s *sheet) predict(e *errorModel, slot int) (p prediction, ok bool) {
	var logOdds float64
	if e.usesBuiltInRain() {
		p, logOdds, ok = s.builtInRain(slot)
	} else {
		p, logOdds, ok = s.regress(e, slot)
	}
	if !ok {
		return p, false
	}
	// Past the fitted leads there is no evidence, so skill is assumed to fade.
	own, beyond := e.Metric.Metric, max(1, s.lead(slot)/s.file.Horizon)
	if own == rule.Precip {
		if e.Site != nil {
			p.terms = s.siteTerms(own, slot, logOdds)
			p.bias = dot(e.Site.Bias[:], p.terms[:])
		}
		p.wet = e.WetShare + (logistic(logOdds+p.bias)-e.WetShare)/beyond
		return p, true
	}
	if p.spread *= math.Sqrt(beyond); e.Site != nil {
		if calm := profileOf(own).calm; calm > 0 {
			p.centre = max(p.centre, calm)
		}
		p.terms = s.siteTerms(own, slot, p.centre)
		p.bias, p.doubt = dot(e.Site.Bias[:], p.terms[:]), e.Site.doubt(&p.terms)
		p.centre, p.spread = p.centre+p.bias, p.spread*boundedExp(dot(e.Site.Spread[:], p.terms[:]))
	}
	return p, true
}

// regress applies the first of the regressions that the forecast has values for.
// For precipitation it also returns the log odds that any falls.
func (s *sheet) regress(e *errorModel, slot int) (p prediction, logOdds float64, ok bool) {
	own := e.Metric.Metric
	for i := range e.Regressions {
		r := &e.Regressions[i]
		if s.scratch, ok = s.terms(s.scratch[:0], own, r.With, slot); !ok {
			continue
		}
		expected := s.valueOr(own, slot, 0)
		p = prediction{centre: dot(r.Centre, s.scratch), spread: boundedExp(dot(r.Spread, s.scratch))}
		if own != rule.Precip {
			p.centre, p.bands = p.centre+scaled(own, expected), r.Bands
			return p, 0, true
		}
		// A downpour beyond any that was fitted is scaled up, not cut down.
		p.centre += math.Log(max(1, expected/max(trace, s.file.Ranges[e.Metric][1])))
		p.amounts = r.Bands[0].byRank
		return p, dot(r.Wet, s.scratch), true
	}
	return p, 0, false
}

// pathOffset returns where on the paths of errors a sheet's first slot lies.
// Paths are counted from the forecast, not from its first hour, so that a
// window's chance does not depend on how many past hours were fetched.
func (s *sheet) pathOffset() int {
	const length = len(ranks{})
	return int(math.Floor(s.first.Sub(s.madeAt).Hours()))%length + length
}

// draw returns every draw of one metric, one after another.
func (s *sheet) draw(e *errorModel, order *ranks) []float64 {
	const length = len(ranks{})
	own, offset, biases := e.Metric.Metric, s.pathOffset(), biasScoresOf(e.Metric.Metric)

	// Eight slots at a time fill a whole cache line of each draw.
	var block [8][draws]float64
	var doubts [len(block)]float64
	values := make([]float64, draws*s.slots)
	for from := 0; from < s.slots; from += len(block) {
		count := min(len(block), s.slots-from)
		for i := range count {
			doubts[i] = s.quantiles(&block[i], e, from+i)
		}
		for draw := range draws {
			into, at := values[draw*s.slots+from:][:count], (draw*drawHours+offset+from)%length
			for i := range into {
				into[i] = block[i][order[at]] + doubts[i]*biases[draw]
				if at++; at == length {
					at = 0
				}
			}
		}
	}
	if own != rule.Precip {
		unscale(values, own)
	}
	return values
}

// quantiles fills in the value for each rank in one slot, which is scaled but
// for precipitation. It returns the doubt about the site's bias there.
func (s *sheet) quantiles(into *[draws]float64, e *errorModel, slot int) (doubt float64) {
	p, ok := s.predict(e, slot)
	switch {
	case !ok:
		for rank := range into {
			into[rank] = math.NaN()
		}
	case e.Metric.Metric == rule.Precip:
		fillAmounts(into, &p)
	default:
		blend(into, p.bands, p.centre)
		for rank, distance := range into {
			into[rank] = p.centre + p.spread*distance
		}
	}
	return p.doubt
}

// unscale turns scaled values into plausible values of m.
func unscale(values []float64, m rule.Metric) {
	info, isRoot := m.Info(), rooted(m)
	for i, v := range values {
		if isRoot {
			v *= math.Abs(v)
		} else {
			v *= 10
		}
		switch {
		case v < info.Min:
			v = info.Min
		case v > info.Max:
			v = info.Max
		}
		values[i] = v
	}
}

func fillAmounts(into *[draws]float64, p *prediction) {
	most := rule.Precip.Info().Max
	clear(into[:])
	for rank := draws - 1; rank >= 0 && rankShare(rank) > 1-p.wet; rank-- {
		amongWet := max(0, int((1-(1-rankShare(rank))/p.wet)*draws))
		into[rank] = max(trace, min(boundedExp(p.centre+p.spread*p.amounts[amongWet]), most))
	}
}
