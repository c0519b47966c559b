package confidence

import "math"

// score places what happened in one hour within its predicted distribution.
type score struct {
	known bool

	// normal is the place on the normal scale. Of precipitation it is only known
	// on which side of a threshold the place lies, so normal is that threshold,
	// and surprise is 1 if it was wet, less the chance of that.
	normal, surprise float64
}

// scoreSheet holds one metric's scores, by issuance and slot.
type scoreSheet struct {
	scores [][]score
	isWet  bool
}

func newScoreSheet(sheets []*sheet, isWet bool) scoreSheet {
	s := scoreSheet{make([][]score, len(sheets)), isWet}
	for i := range sheets {
		s.scores[i] = make([]score, sheets[i].slots)
	}
	return s
}

func (s scoreSheet) set(c cell, v score) {
	v.known = true
	s.scores[c.sheet][c.slot] = v
}

// pairs calls use with each known score, and the other's a number of hours on.
func (s scoreSheet) pairs(other scoreSheet, lag int, use func(a, b score)) {
	for i, scores := range s.scores {
		for slot := range len(scores) - lag {
			if a, b := scores[slot], other.scores[i][slot+lag]; a.known && b.known {
				use(a, b)
			}
		}
	}
}

// correlation returns that of two metrics' errors on the normal scale, a number
// of hours apart. It is NaN if no issuance has both.
func (s scoreSheet) correlation(other scoreSheet, lag int) float64 {
	if s.isWet && other.isWet {
		return s.wetCorrelation(lag)
	}
	if other.isWet {
		s, other = other, s
	}
	sum, weight := 0.0, 0.0
	s.pairs(other, lag, func(a, b score) {
		if s.isWet { // biserial: the covariance is the correlation times the density at the threshold
			sum, weight = sum+a.surprise*b.normal, weight+math.Exp(-a.normal*a.normal/2)/math.Sqrt(2*math.Pi)
		} else {
			sum, weight = sum+a.normal*b.normal, weight+(a.normal*a.normal+b.normal*b.normal)/2
		}
	})
	if weight == 0 {
		return 0
	}
	return max(-0.99, min(sum/weight, 0.99))
}

// wetCorrelation returns the correlation at which as many pairs of hours would
// both be wet as were. By Plackett's identity, the expected excess over chance
// is the integral of the joint density over the correlation, so it is enough to
// integrate until that excess is reached.
func (s scoreSheet) wetCorrelation(lag int) float64 {
	const step = 0.04 // of the angle whose sine is the correlation
	excess := 0.0
	s.pairs(s, lag, func(a, b score) { excess += a.surprise * b.surprise })
	angle := 0.0
	for ; excess > 0 && angle+step < math.Pi/2; angle += step {
		sin, cos := math.Sincos(angle + step/2)
		gain := 0.0
		s.pairs(s, lag, func(a, b score) {
			h, k := a.normal, b.normal
			gain += math.Exp((2*h*k*sin-h*h-k*k)/(2*cos*cos)) * step / (2 * math.Pi)
		})
		if gain >= excess {
			return math.Sin(angle + step*excess/gain)
		}
		excess -= gain
	}
	return math.Sin(angle)
}

// persistence returns the shares of the memories that best match how the errors
// are correlated from hour to hour.
func (s scoreSheet) persistence() []float64 {
	const parts = 50
	lags := []int{1, 2, 3, 5, 8, 12, 18}
	seen, left := make([]float64, len(lags)), make([][]float64, len(lags))
	for i, lag := range lags {
		seen[i] = s.correlation(s, lag)
		for _, memory := range memories {
			left[i] = append(left[i], math.Pow(memory, float64(lag)))
		}
	}
	var best []float64
	least := math.Inf(1)
	for a := range parts + 1 {
		for b := range parts + 1 - a {
			for c := range parts + 1 - a - b {
				shares := []float64{float64(a) / parts, float64(b) / parts, float64(c) / parts, float64(parts-a-b-c) / parts}
				misfit := 0.0
				for i, lag := range lags {
					off := dot(shares, left[i]) - seen[i]
					misfit += off * off / float64(lag) // windows hold more near pairs than far ones
				}
				if misfit < least {
					best, least = shares, misfit
				}
			}
		}
	}
	return best
}
