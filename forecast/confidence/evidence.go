package confidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// These are standard deviations among sites: of the log of the spread, of the log
	// of an amount of precipitation, and of a member's weight.
	siteSpread = 0.25
	siteAmount = 0.5
	siteWeight = 0.3

	// The built-in persistence weighs as much as this many hours.
	priorPersistenceHours = 48
)

// evidence is all that has been learned of one metric at a site: running sums,
// from which no forecast can be recovered. The zero value gives the built-in
// model. The names of its fields, and of theirs, are part of the learner's format.
type evidence struct {
	// Bias has the site's terms, and then one for each member: its departure from the blend.
	Bias, Spread sums
	Members      []memberEvidence

	Days   float64 // faded, as all the rest
	Counts histogram

	// Changes sums the size of the change in error from one hour to the next, in
	// built-in spreads, over Pairs of hours. A bias cancels out of it.
	Changes, Pairs float64
}

// memberEvidence sums a member's distance from the members' mean over the Hours
// that it had, and the square of its departure from the blend over AllHours.
type memberEvidence struct {
	Name              string
	Hours, Distances  float64
	AllHours, Squares float64
}

// sums are the normal equations of a weighted regression. Terms that have not
// been seen yet count as zero.
type sums struct {
	Products []float64 // a lower triangle, row by row
	Targets  []float64
}

func triangle(terms int) int { return terms * (terms + 1) / 2 }

func (s *sums) grow(terms int) {
	if more := terms - len(s.Targets); more > 0 {
		s.Targets = append(s.Targets, make([]float64, more)...)
		s.Products = append(s.Products, make([]float64, triangle(terms)-len(s.Products))...)
	}
}

func (s *sums) add(x []float64, target, weight float64) {
	s.grow(len(x))
	floats.AddScaled(s.Targets[:len(x)], weight*target, x)
	for i, v := range x {
		floats.AddScaled(s.Products[triangle(i):triangle(i+1)], weight*v, x[:i+1])
	}
}

func (s *sums) merge(other *sums) {
	s.grow(len(other.Targets))
	floats.Add(s.Products[:len(other.Products)], other.Products)
	floats.Add(s.Targets[:len(other.Targets)], other.Targets)
}

func (s *sums) scale(factor float64) {
	floats.Scale(factor, s.Products)
	floats.Scale(factor, s.Targets)
}

// loosen lets one term's coefficient have moved by a standard deviation, as a
// Kalman filter does, and keeps all that the sums tell of the others.
func (s *sums) loosen(term int, deviation float64) {
	if len(s.Targets) <= term {
		return
	}
	column := make([]float64, len(s.Targets))
	for i := range column {
		column[i] = s.Products[triangle(max(i, term))+min(i, term)]
	}
	s.add(column, s.Targets[term], -1/(math.Pow(deviation, -2)+column[term]))
}

// meanTerms relies on the first term being 1.
func (s *sums) meanTerms() (mean siteTerms) {
	for i := range min(len(s.Targets), len(mean)) {
		mean[i] = s.Products[triangle(i)] / max(s.Products[0], 1e-9)
	}
	return mean
}

// posterior returns the likeliest coefficients, given how much each differs among
// sites, and the Cholesky factor of the precision of those for the site's terms.
// Damaged sums give nil.
func (s *sums) posterior(sizes []float64) (coefficients []float64, precision [][]float64) {
	const leastSize = 1e-4
	n := len(sizes)
	matrix, targets := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	for i, target := range s.Targets[:min(n, len(s.Targets))] {
		targets.SetVec(i, target)
		for j, product := range s.Products[triangle(i):triangle(i+1)] {
			matrix.SetSym(i, j, product)
		}
	}
	for i, size := range sizes {
		matrix.SetSym(i, i, matrix.At(i, i)+math.Pow(max(size, leastSize), -2))
	}
	var factor mat.Cholesky
	var solved mat.VecDense
	if !factor.Factorize(matrix) || factor.SolveVecTo(&solved, targets) != nil {
		return nil, nil
	}
	for i := range siteTermCount {
		precision = append(precision, slices.Clone(mat.Col(nil, i, factor.RawU())[:i+1]))
	}
	return solved.RawVector().Data, precision
}

func (v *evidence) empty() bool { return len(v.Bias.Targets) == 0 }

// beginDay keeps a share of the evidence, so that the model follows the seasons and
// a source's upgrades.
func (v *evidence) beginDay(share float64) {
	v.Days = share*v.Days + 1
	v.Bias.scale(share)
	v.Spread.scale(share)
	for i := range v.Counts {
		floats.Scale(share, v.Counts[i][:])
	}
	for i, m := range v.Members {
		v.Members[i] = memberEvidence{m.Name, share * m.Hours, share * m.Distances, share * m.AllHours, share * m.Squares}
	}
	v.Changes, v.Pairs = share*v.Changes, share*v.Pairs
}

// errorModel returns a profile as the evidence has moved it.
func (v *evidence) errorModel(p *profile) errorModel {
	e := errorModel{Metric: metric{p.metric}, Site: &siteErrors{}}
	biasSizes, spreadSizes := siteTermSizes, siteTermSizes

	// Most sites differ little in these ways, but some do much. So the more days
	// there are, the further they may carry the model.
	const halfTrustDays = 20
	floats.Scale(p.otherBias*(1+v.Days/(v.Days+halfTrustDays)), biasSizes[:])
	biasSizes[constantTerm], biasSizes[nightTerm] = p.meanBias, p.nightBias
	if p.metric == rule.Precip {
		e.WetShare = builtInWetShare
		floats.Scale(siteAmount, spreadSizes[:])
	} else {
		e.Bands = v.Counts.bands(p)
		floats.Scale(siteSpread, spreadSizes[:])
	}

	bias, precision := v.Bias.posterior(append(biasSizes[:], slices.Repeat([]float64{siteWeight}, len(v.Members))...))
	if bias != nil {
		e.Site.Bias, e.Site.Precision = bias[:siteTermCount], precision
		e.Members = v.memberErrors(bias[siteTermCount:])
	}
	e.Site.Spread, _ = v.Spread.posterior(spreadSizes[:])

	k := v.persistence(p, e.Site)
	e.Persistence, e.ranks = persistences[k], profileRanks[profileIndex(p.metric)][k]
	return e
}

// memberErrors takes how much more than an equal share each member should weigh.
// No weight is negative, so that worse weather in one member never reads as better.
func (v *evidence) memberErrors(extra []float64) (members []memberErrors) {
	const priorOffsetHours = 6
	equal := (1 - floats.Sum(extra)) / float64(len(extra))
	weights := make([]float64, len(extra))
	for i := range weights {
		weights[i] = max(leastWeight, equal+extra[i])
	}
	for i, m := range v.Members {
		members = append(members, memberErrors{
			Name:     m.Name,
			Weight:   max(leastWeight, weights[i]/floats.Sum(weights)),
			Offset:   m.Distances / (m.Hours + priorOffsetHours),
			Variance: m.Squares / max(m.AllHours, 1),
		})
	}
	return members
}

// persistence returns the index of the persistence that best matches the changes.
func (v *evidence) persistence(p *profile, site *siteErrors) int {
	change := func(index int) float64 {
		return meanDistance * math.Sqrt(2*(1-floats.Dot(persistences[index][:], retentions[:])))
	}
	usual := v.Spread.meanTerms()
	widened := boundedExp(usual.dot(site.Spread))
	seen := (v.Changes/widened + priorPersistenceHours*change(p.persistence)) / (v.Pairs + priorPersistenceHours)
	misfits := make([]float64, len(persistences))
	for i := range misfits {
		misfits[i] = math.Abs(math.Log(change(i) / seen))
	}
	return floats.MinIdx(misfits)
}
