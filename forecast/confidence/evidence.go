package confidence

import (
	"math"
	"slices"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// siteSpread is how much the log of the spread differs among sites.
	siteSpread = 0.25

	// The built-in shape and persistence weigh as much as this many hours.
	priorShapeHours       = 80
	priorPersistenceHours = 48

	// meanDistance is that of the built-in shape from its centre, in standard deviations.
	meanDistance = 0.78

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

	// Changes sums the size of the change in error from one hour to the next, in
	// built-in spreads, over Pairs of hours. A bias cancels out of it.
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

// meanTerms relies on the first term being 1.
func (s *sums) meanTerms() (mean siteTerms) {
	for i := range mean {
		mean[i] = s.Products[i*(i+1)/2] / max(s.Products[0], 1e-9)
	}
	return mean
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
	const farthest = 3 // standard deviations: no one hour pulls harder than this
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

// addChange counts how much an error changed from the hour before.
func (m *metricEvidence) addChange(site *siteErrors, predicted *prediction, change, weight float64) {
	const farthest = 4 // spreads
	spreads := min(math.Abs(change)/predicted.spread, farthest) * boundedExp(dot(site.Spread[:], predicted.terms[:]))
	m.Changes, m.Pairs = m.Changes+weight*spreads, m.Pairs+weight
}

// standardCounts returns the counts with a mean of 0 and the built-in mean
// distance. Errors were counted against the model of their day, and what that
// model had yet to learn of the centre and spread must not be applied twice.
func (m *metricEvidence) standardCounts() (counts [len(bandLevels)][binCount]float64) {
	meanOver := func(of func(distance float64) float64) float64 {
		sum, hours := 0.0, 0.0
		for b := range m.Counts {
			for bin, count := range m.Counts[b] {
				sum, hours = sum+count*of(binEdge(bin)+binWidth/2), hours+count
			}
		}
		return sum / max(hours, 1)
	}
	mean := meanOver(func(distance float64) float64 { return distance })
	scale := max(binWidth, meanOver(func(distance float64) float64 { return math.Abs(distance - mean) })) / meanDistance
	for b := range m.Counts {
		for bin, count := range m.Counts[b] {
			// A bin's hours are shared between the two bins nearest to its new place.
			place := (binEdge(bin)+binWidth/2-mean)/scale/binWidth + binCount/2 - 0.5
			below, share := math.Modf(max(0, min(knownOr(place, 0), binCount-1.001)))
			counts[b][int(below)] += count * (1 - share)
			counts[b][int(below)+1] += count * share
		}
	}
	return counts
}

func binEdge(bin int) float64 { return float64(bin-binCount/2) * binWidth }

// builtInShare returns the share of errors below a distance. The shape is halfway
// between the normal and the logistic, whose tails are heavier.
func builtInShare(distance float64) float64 {
	return (normalShare(distance) + logistic(distance*math.Pi/math.Sqrt(3))) / 2
}

// bands returns the shapes of the counted errors, mixed with the built-in shape.
func (m *metricEvidence) bands(p *profile) []band {
	bands := make([]band, len(bandLevels))
	for b, counts := range m.standardCounts() {
		var below [binCount + 1]float64 // the hours below each edge
		counted := 0.0
		for bin := range below {
			below[bin] = counted + priorShapeHours*builtInShare(binEdge(bin))
			if bin < binCount {
				counted += counts[bin]
			}
		}
		shape := make([]float64, knots)
		for i := range shape {
			hours := normalShare(knot(i)) * (counted + priorShapeHours)
			bin, _ := slices.BinarySearch(below[:], hours)
			bin = max(1, min(bin, binCount))
			shape[i] = binEdge(bin-1) + binWidth*(hours-below[bin-1])/(below[bin]-below[bin-1])
		}
		bands[b] = band{Level: p.typical + p.unit*bandLevels[b], Shape: shape}
	}
	return bands
}

// persistence returns the index of the persistence that best matches the changes.
func (m *metricEvidence) persistence(p *profile, site *siteErrors) int {
	change := func(index int) float64 {
		return meanDistance * math.Sqrt(2*(1-dot(persistences[index][:], memories[:])))
	}
	usual := m.Spread.meanTerms()
	widened := boundedExp(dot(site.Spread[:], usual[:]))
	seen := (m.Changes/widened + priorPersistenceHours*change(p.persistence)) / (m.Pairs + priorPersistenceHours)
	misfit := func(index int) float64 { return math.Abs(math.Log(change(index) / seen)) }
	best := 0
	for i := range persistences {
		if misfit(i) < misfit(best) {
			best = i
		}
	}
	return best
}

// model returns the built-in model as the evidence has moved it.
func (all *evidence) model(basis string) *Model {
	file := calibration{Version: siteVersion, Basis: basis, Horizon: builtInHorizon, Ranges: map[metric][2]float64{}}
	for m := range (builtInMetrics | common).All() {
		info := m.Info()
		file.Ranges[metric{m}] = [2]float64{info.Min, info.Max}
	}
	var persistence [len(profiles)]int
	for i := range profiles {
		p, m := &profiles[i], &metricEvidence{}
		if i < learnedCount {
			m = &all[i]
		}
		e := errorModel{Metric: metric{p.metric}}
		if p.metric == rule.Precip {
			e.WetShare = builtInWetShare
		} else {
			e.Regressions = []regression{p.regression(m.bands(p))}
		}
		e.Site = &siteErrors{}
		e.Site.Bias, e.Site.Precision = m.Bias.posterior(p.siteBias)
		e.Site.Spread, _ = m.Spread.posterior(siteSpread)
		persistence[i] = m.persistence(p, e.Site)
		e.Persistence, e.Correlation = persistences[persistence[i]][:], p.correlation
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
