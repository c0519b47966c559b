package confidence

import (
	"math"
	"slices"
)

// A distribution's shape is its quantiles at knots that are evenly spaced on
// the normal scale, which puts many of them in the tails.
const (
	knots    = 25
	lastKnot = 3.0
	knotStep = 2 * lastKnot / (knots - 1)
)

func knot(i int) float64 { return -lastKnot + float64(i)*knotStep }

// shapeAt returns the quantile at a normal score.
func shapeAt(shape []float64, score float64) float64 {
	at := (score + lastKnot) / knotStep
	i := max(0, min(int(at), knots-2))
	return shape[i] + (at-float64(i))*(shape[i+1]-shape[i])
}

func normalShare(score float64) float64 { return math.Erfc(-score/math.Sqrt2) / 2 }

func normalScore(share float64) float64 { return math.Sqrt2 * math.Erfinv(2*share-1) }

func logistic(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

// boundedExp keeps a log-linear figure finite and above zero.
func boundedExp(v float64) float64 { return math.Exp(max(-12, min(v, 12))) }

func dot(a, b []float64) (sum float64) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// cholesky returns the lower triangle whose square is the symmetric matrix with
// the given lower triangle. It raises the diagonal where there is none such.
func cholesky(matrix [][]float64) [][]float64 {
	root := make([][]float64, len(matrix))
	for i, row := range matrix {
		root[i] = make([]float64, i+1)
		for j := range i {
			root[i][j] = (row[j] - dot(root[i][:j], root[j])) / root[j][j]
		}
		root[i][i] = math.Sqrt(max(row[i]-dot(root[i][:i], root[i]), 1e-9*row[i]))
	}
	return root
}

// solve returns x such that matrix × x = b, given the matrix's lower triangle.
func solve(matrix [][]float64, b []float64) []float64 {
	root, x := cholesky(matrix), make([]float64, len(b))
	for i := range x {
		x[i] = (b[i] - dot(x[:i], root[i])) / root[i][i]
	}
	for i := range slices.Backward(x) {
		for j := i + 1; j < len(x); j++ {
			x[i] -= root[j][i] * x[j]
		}
		x[i] /= root[i][i]
	}
	return x
}
