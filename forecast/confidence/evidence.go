package confidence

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// siteSpread is how much the log of the spread differs among sites.
	siteSpread = 0.25

	// The built-in shape and persistence weigh as much as this many hours.
	priorShapeHours       = 200
	priorPersistenceHours = 48

	// Errors are counted in bins of this many standard deviations.
	binCount = 48
	binWidth = 0.25
)

// bandLevels are where the learned bands lie, in a profile's units from typical.
var bandLevels = [...]float64{-1.4, -0.4, 0.5, 1.4}

// evidence is all that has been learned of a site: running sums, from which no
// forecast can be recovered. The zero value gives the built-in model. Its fields
// are exported for encoding/binary.
type evidence [learnedCount]metricEvidence

type metricEvidence struct {
	Bias, Spread sums

	// Counts holds the hours by band and by the size of their error.
	Counts [len(bandLevels)][binCount]float64

	// Changes sums half the squared change in error from one hour to the next, in
	// spreads, over Pairs of hours. A bias cancels out of it.
	Changes, Pairs float64
}

// sums are the normal equations of a weighted regression on the site's terms.
type sums struct {
	Products [siteTermCount * (siteTermCount + 1) / 2]float64 // a lower triangle, row by row
	Targets  siteTerms
}

func (s *sums) add(x *siteTerms, target, weight float64) {
	rest := s.Products[:]
	for i, v := range x {
		s.Targets[i] += weight * v * target
		addScaled(rest, x[:i+1], weight*v)
		rest = rest[i+1:]
	}
}

func (s *sums) merge(other *sums) {
	addScaled(s.Products[:], other.Products[:], 1)
	addScaled(s.Targets[:], other.Targets[:], 1)
}

// posterior returns the likeliest coefficients and the Cholesky factor of their
// precision, given that they differ among sites by about size.
func (s *sums) posterior(size float64) (siteTerms, [][]float64) {
	matrix, rest := make([][]float64, siteTermCount), s.Products[:]
	for i := range matrix {
		matrix[i], rest = slices.Clone(rest[:i+1]), rest[i+1:]
		prior := size * siteTermSizes[i]
		matrix[i][i] += 1 / (prior * prior)
	}
	return siteTerms(solve(matrix, s.Targets[:])), cholesky(matrix)
}

// fade keeps a share of the evidence, so that the model follows the seasons and
// a source's upgrades.
func (m *metricEvidence) fade(share float64) {
	for _, values := range [][]float64{m.Bias.Products[:], m.Bias.Targets[:], m.Spread.Products[:], m.Spread.Targets[:]} {
		addScaled(values, values, share-1)
	}
	for i := range m.Counts {
		addScaled(m.Counts[i][:], m.Counts[i][:], share-1)
	}
	m.Changes, m.Pairs = share*m.Changes, share*m.Pairs
}

// addError counts an hour whose true value lay off from its predicted centre.
// weight is the share of the hour that this prediction stands for.
func (m *metricEvidence) addError(p *profile, site *siteErrors, predicted *prediction, off, weight float64) {
	const (
		farthest     = 3    // standard deviations: no one hour pulls harder than this
		meanDistance = 0.77 // of the built-in shape, in standard deviations
	)
	variance, total := predicted.spread*predicted.spread, math.Hypot(predicted.spread, predicted.doubt)
	m.count((predicted.centre-p.typical)/p.unit, off/total, weight)

	distance := max(-farthest, min(off/total, farthest))
	weight /= p.hoursAlike
	m.Bias.add(&predicted.terms, predicted.bias+distance*total, weight/variance)

	// This is a step of Fisher scoring for the log of the spread. While the bias
	// is in doubt, an error says less about the spread.
	own := variance / (total * total)
	step := (math.Abs(distance)/meanDistance - 1) / own
	m.Spread.add(&predicted.terms, dot(site.Spread[:], predicted.terms[:])+step, 2*weight*own*own)
}

// count shares an error between the two bands on either side of its level.
func (m *metricEvidence) count(level, distance, weight float64) {
	bin := max(0, min(int(math.Floor(distance/binWidth))+binCount/2, binCount-1))
	above, _ := slices.BinarySearch(bandLevels[:], level)
	above = max(1, min(above, len(bandLevels)-1))
	share := max(0, min((level-bandLevels[above-1])/(bandLevels[above]-bandLevels[above-1]), 1))
	m.Counts[above][bin] += weight * share
	m.Counts[above-1][bin] += weight * (1 - share)
}

// bands returns the shapes of the counted errors, mixed with the built-in shape:
// a logistic distribution, whose tails are heavier than the normal's.
func (m *metricEvidence) bands(p *profile) []band {
	edge := func(bin int) float64 { return float64(bin-binCount/2) * binWidth }
	bands := make([]band, len(bandLevels))
	for b := range bands {
		var below [binCount + 1]float64 // the hours below each edge
		counted := 0.0
		for bin := range below {
			below[bin] = counted + priorShapeHours*logistic(edge(bin)*math.Pi/math.Sqrt(3))
			if bin < binCount {
				counted += m.Counts[b][bin]
			}
		}
		shape := make([]float64, knots)
		for i := range shape {
			hours := normalShare(knot(i)) * (counted + priorShapeHours)
			bin, _ := slices.BinarySearch(below[:], hours)
			bin = max(1, min(bin, binCount))
			shape[i] = edge(bin-1) + binWidth*(hours-below[bin-1])/(below[bin]-below[bin-1])
		}
		bands[b] = band{Level: p.typical + p.unit*bandLevels[b], Shape: shape}
	}
	return bands
}

// persistence returns the index of the persistence that best matches the changes.
func (m *metricEvidence) persistence(p *profile) int {
	change := func(index int) float64 { return 1 - dot(persistences[index][:], memories[:]) }
	seen := (m.Changes + priorPersistenceHours*change(p.persistence)) / (m.Pairs + priorPersistenceHours)
	misfit := func(index int) float64 { return math.Abs(math.Log(change(index) / seen)) }
	best := 0
	for i := range persistences {
		if cmp.Less(misfit(i), misfit(best)) {
			best = i
		}
	}
	return best
}

// model returns the built-in model as the evidence has moved it.
func (all *evidence) model(basis string) *Model {
	wet := precipitation()
	file := calibration{Version: siteVersion, Basis: basis, Horizon: wet.Horizon, Ranges: maps.Clone(wet.Ranges)}
	var persistence [len(profiles)]int
	for i := range profiles {
		p, m := &profiles[i], &metricEvidence{}
		if i < learnedCount {
			m = &all[i]
		}
		e := wet.Errors[0]
		if p.metric != rule.Precip {
			e = errorModel{Metric: metric{p.metric}, Regressions: []regression{p.regression(m.bands(p))}}
			info := p.metric.Info()
			file.Ranges[e.Metric] = [2]float64{info.Min, info.Max}
		}
		persistence[i], e.Site = m.persistence(p), &siteErrors{}
		e.Persistence, e.Correlation = persistences[persistence[i]][:], p.correlation
		e.Site.Bias, e.Site.Precision = m.Bias.posterior(p.siteBias)
		e.Site.Spread, _ = m.Spread.posterior(siteSpread)
		file.Errors = append(file.Errors, e)
	}
	file.rankBands()
	return &Model{file, func(index int) *ranks { return &sharedRanks[persistence[index]]()[index] }}
}

// addScaled adds a multiple of from to the first values of to.
func addScaled(to, from []float64, factor float64) {
	for i, v := range from {
		to[i] += factor * v
	}
}
