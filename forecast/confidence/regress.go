package confidence

import (
	"math"
	"slices"
	"strconv"
)

// ridge pulls coefficients towards zero with the weight of this many rows. It
// settles terms that never vary, and steadies a fit on few hours.
const ridge = 1.0

// table is rows of terms, each with the figure to be predicted from them.
type table struct {
	width   int
	terms   []float64
	targets []float64
}

func (t *table) add(terms []float64, target float64) {
	t.width, t.terms, t.targets = len(terms), append(t.terms, terms...), append(t.targets, target)
}

func (t *table) row(i int) []float64 { return t.terms[i*t.width:][:t.width] }

// A loss gives, for one row, the slope that would improve a linear predictor,
// and the curvature there.
type loss func(predicted, target float64) (slope, curvature float64)

func squared(predicted, target float64) (slope, curvature float64) { return target - predicted, 1 }

// logMean fits the log of the mean of positive targets, as a gamma regression.
func logMean(predicted, target float64) (slope, curvature float64) {
	const steepest = 10 // keeps one wild row from throwing a step
	return min(target/boundedExp(predicted)-1, steepest), 1
}

func logOdds(predicted, target float64) (slope, curvature float64) {
	p := logistic(predicted)
	return target - p, p * (1 - p)
}

// regress returns the coefficients after some steps of Newton's method, from a
// predictor that is the constant start. The first term must be 1.
func (t *table) regress(targets []float64, l loss, start float64, steps int) []float64 {
	coefficients := make([]float64, t.width)
	coefficients[0] = start
	for range steps {
		gradient, matrix := make([]float64, t.width), make([][]float64, t.width)
		for i := range matrix {
			matrix[i] = make([]float64, i+1)
			if matrix[i][i] = ridge; i > 0 {
				gradient[i] = -ridge * coefficients[i]
			}
		}
		for r, target := range targets {
			row := t.row(r)
			slope, curvature := l(dot(coefficients, row), target)
			for i, v := range row {
				gradient[i] += slope * v
				weight, sums := curvature*v, matrix[i]
				for j, w := range row[:len(sums)] {
					sums[j] += weight * w
				}
			}
		}
		for i, step := range solve(matrix, gradient) {
			coefficients[i] += step
		}
	}
	return rounded(coefficients)
}

// distribution fits the centre, spread and shape of the targets. It also
// returns each row's distance from its centre, in spreads.
func (t *table) distribution() (r regression, distances []float64) {
	r.Centre = t.regress(t.targets, squared, mean(t.targets), 1)
	distances, sizes := make([]float64, len(t.targets)), make([]float64, len(t.targets))
	for i, target := range t.targets {
		distances[i] = target - dot(r.Centre, t.row(i))
		sizes[i] = math.Abs(distances[i])
	}
	r.Spread = t.regress(sizes, logMean, math.Log(mean(sizes)+1e-6), 4)
	for i := range distances {
		distances[i] /= boundedExp(dot(r.Spread, t.row(i)))
	}
	sorted := slices.Sorted(slices.Values(distances))
	for i := range knots {
		r.Shape = append(r.Shape, sorted[int(normalShare(knot(i))*float64(len(sorted)))])
	}
	r.Shape = rounded(r.Shape)
	return r, distances
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// rounded keeps four decimals. Processors differ only in far later ones, so
// they write the same file.
func rounded(values []float64) []float64 {
	for i, v := range values {
		values[i], _ = strconv.ParseFloat(strconv.FormatFloat(v, 'f', 4, 64), 64)
		if values[i] == 0 {
			values[i] = 0 // not minus zero
		}
	}
	return values
}
