package confidence

import (
	"math"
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

// products returns the lower triangle of the weighted sums of products of terms,
// which is the curvature of a regression's loss.
func (t *table) products(weight func(row int) float64) [][]float64 {
	matrix := make([][]float64, t.width)
	for i := range matrix {
		matrix[i] = make([]float64, i+1)
		matrix[i][i] = ridge
	}
	for r := range t.targets {
		row, weight := t.row(r), weight(r)
		for i, sums := range matrix {
			factor := weight * row[i]
			for j, v := range row[:len(sums)] {
				sums[j] += factor * v
			}
		}
	}
	return matrix
}

// constant returns the coefficients that predict v for every row. The first
// term is always 1.
func (t *table) constant(v float64) []float64 {
	return append([]float64{v}, make([]float64, t.width-1)...)
}

// improve takes one step of Newton's method. slope tells how a row pulls on what
// is predicted for it.
func (t *table) improve(coefficients []float64, curvature [][]float64, slope func(row int, predicted float64) float64) {
	gradient := make([]float64, t.width)
	for i := 1; i < t.width; i++ {
		gradient[i] = -ridge * coefficients[i]
	}
	for r := range t.targets {
		row := t.row(r)
		pull := slope(r, dot(coefficients, row))
		for i, v := range row {
			gradient[i] += pull * v
		}
	}
	for i, step := range solve(curvature, gradient) {
		coefficients[i] += step
	}
}

// logOdds fits targets of 0 and 1 by logistic regression.
func (t *table) logOdds() []float64 {
	const steps = 8
	share := mean(t.targets)
	coefficients := t.constant(math.Log(share / (1 - share)))
	for range steps {
		curvature := t.products(func(r int) float64 {
			// Where the loss is both flat and wrong, a full step would overshoot.
			p := logistic(dot(coefficients, t.row(r)))
			return max(p*(1-p), math.Abs(t.targets[r]-p)/4)
		})
		t.improve(coefficients, curvature, func(r int, predicted float64) float64 { return t.targets[r] - logistic(predicted) })
	}
	return rounded(coefficients)
}

// distribution fits the centre and spread of the targets. It also returns each
// row's distance from its centre, in spreads.
func (t *table) distribution() (r regression, distances []float64) {
	curvature := t.products(func(int) float64 { return 1 })
	r.Centre = t.constant(mean(t.targets))
	t.improve(r.Centre, curvature, func(row int, predicted float64) float64 { return t.targets[row] - predicted })
	rounded(r.Centre)

	distances, sizes := make([]float64, len(t.targets)), make([]float64, len(t.targets))
	for i, target := range t.targets {
		distances[i] = target - dot(r.Centre, t.row(i))
		sizes[i] = math.Abs(distances[i])
	}
	// This is a gamma regression, whose curvature is that of least squares.
	const steps, steepest = 5, 10 // the limit keeps one wild row from throwing a step
	r.Spread = t.constant(math.Log(mean(sizes) + 1e-6))
	for range steps {
		t.improve(r.Spread, curvature, func(row int, predicted float64) float64 { return min(sizes[row]/boundedExp(predicted)-1, steepest) })
	}
	rounded(r.Spread)

	for i := range distances {
		distances[i] /= boundedExp(dot(r.Spread, t.row(i)))
	}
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
		values[i] = roundedOne(v)
	}
	return values
}

func roundedOne(v float64) float64 {
	if v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'f', 4, 64), 64); v == 0 {
		return 0 // not minus zero
	}
	return v
}
