package confidence

import (
	"cmp"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	drawCount = 400

	// All draws are cut from one long path of errors, this many hours apart:
	// enough for each to have forgotten the one before.
	drawHours = 128
	pathHours = drawCount * drawHours
)

// retentions are the parts of an error, by how much of each is left after an
// hour: from noise that is gone at once, to a bias that lasts for days.
var retentions = [...]float64{0, 0.6, 0.9, 0.98}

// persistence splits an error's variance among the retentions.
type persistence [len(retentions)]float64

// persistences are the ways in which a learned error may persist, from the
// noisiest to the smoothest. There are few, so that all stations can share the
// ranks, which are slow to draw.
var persistences = [...]persistence{
	{0.9, 0.08, 0.02, 0},
	{0.5, 0.25, 0.23, 0.02},
	{0.22, 0.38, 0.36, 0.04},
	{0, 0.32, 0.64, 0.04},
	{0, 0.06, 0.88, 0.06},
	{0, 0, 0.5, 0.5},
}

// ranks orders the draws of one metric in each hour, from the lowest value up.
// Giving each draw the quantile of its rank spreads them exactly as the model
// says, so that far fewer are needed than if values were drawn one by one.
type ranks [drawHours][drawCount]uint16

// at returns each draw's rank at some hour of the path, which must not be negative.
func (r *ranks) at(hour int) (row [drawCount]uint16) {
	all, turn := &r[hour%drawHours], hour/drawHours%drawCount
	copy(row[:], all[turn:])
	copy(row[drawCount-turn:], all[:turn])
	return row
}

func rankShare(rank int) float64 { return (float64(rank) + 0.5) / drawCount }

// rankScores holds each rank's place on the normal scale.
var rankScores = func() (scores [drawCount]float64) {
	for rank := range scores {
		scores[rank] = normalScore(rankShare(rank))
	}
	return scores
}()

// seedOf is the same in every process, so that a forecast gives the same chance in each.
func seedOf(name string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(name))
	return h.Sum64()
}

// drawRanks draws the errors of the last of some metrics. Each metric has a
// stream of shocks, and correlation tells how they mix: it has a row for each
// metric, with a figure for each before it.
func drawRanks(metrics []rule.Metric, correlation [][]float64, shares persistence) *ranks {
	path := make([]float64, pathHours)
	for i, mix := range mixOf(correlation) {
		for k, retention := range retentions {
			size := mix * math.Sqrt(shares[k])
			if size == 0 {
				continue
			}
			random := rand.New(rand.NewPCG(seedOf(metrics[i].String()), uint64(k)))
			part, renewal := random.NormFloat64(), math.Sqrt(1-retention*retention)
			for at := range path {
				part = retention*part + renewal*random.NormFloat64()
				path[at] += size * part
			}
		}
	}
	all, order := new(ranks), make([]int, drawCount)
	for hour := range all {
		for draw := range order {
			order[draw] = draw
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(path[a*drawHours+hour], path[b*drawHours+hour]) })
		for rank, draw := range order {
			all[hour][draw] = uint16(rank)
		}
	}
	return all
}

// mixOf returns the last row of the correlations' Cholesky factor. Correlations
// that were fitted pair by pair may have none, and are weakened until they do.
func mixOf(correlation [][]float64) []float64 {
	n := len(correlation)
	var factor mat.Cholesky
	for strength := 1.0; ; strength *= 0.95 {
		matrix := mat.NewSymDense(n, nil)
		for i, row := range correlation {
			matrix.SetSym(i, i, 1)
			for j, v := range row {
				matrix.SetSym(i, j, strength*v)
			}
		}
		if factor.Factorize(matrix) {
			return mat.Col(nil, n-1, factor.RawU())
		}
	}
}

// profileRanks holds the ranks of each profile under each of the persistences.
var profileRanks = func() (all [len(profiles)][len(persistences)]func() *ranks) {
	var metrics []rule.Metric
	var correlation [][]float64
	for i := range profiles {
		row := make([]float64, i)
		for j := range row {
			row[j] = profiles[i].correlation[metrics[j]]
		}
		metrics, correlation = append(metrics, profiles[i].metric), append(correlation, row)
		for k, shares := range persistences {
			all[i][k] = sync.OnceValue(func() *ranks { return drawRanks(metrics[:i+1], correlation[:i+1], shares) })
		}
	}
	return all
}()

// biasScores gives each draw a bias for the whole forecast, on the normal scale,
// by metric. The winds share one.
var biasScores = sync.OnceValue(func() map[rule.Metric][]float64 {
	all := map[rule.Metric][]float64{}
	for m := range profiled.All() {
		name := m.String()
		if winds.Has(m) {
			name = rule.WindSpeed.String()
		}
		for _, rank := range rand.New(rand.NewPCG(seedOf(name), math.MaxUint64)).Perm(drawCount) {
			all[m] = append(all[m], rankScores[rank])
		}
	}
	return all
})
