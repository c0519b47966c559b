package confidence

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
)

const (
	draws = 400

	// All draws are cut from one long path of errors, this many hours apart:
	// enough for each to have forgotten the one before.
	drawHours = 128
)

// memories are the parts of an error, by how much of each is left after an
// hour: from noise that is gone at once, to a bias that lasts for days.
var memories = [...]float64{0, 0.6, 0.9, 0.98}

// ranks orders the draws of one metric in each hour, from the lowest value up.
// Giving each draw the quantile of its rank spreads them exactly as the model
// says, so that far fewer are needed than if values were drawn one by one.
type ranks [draws * drawHours]uint16

func rankShare(rank int) float64 { return (float64(rank) + 0.5) / draws }

// rankScores returns each rank's place on the normal scale.
var rankScores = sync.OnceValue(func() *[draws]float64 {
	scores := new([draws]float64)
	for rank := range scores {
		scores[rank] = normalScore(rankShare(rank))
	}
	return scores
})

// drawRanks returns the ranks for each metric. The seed is fixed, so that a
// forecast gives the same chance in every process. It differs by version, so
// that a fitted metric is unrelated to one that falls back on the built-in model.
func (c calibration) drawRanks() []ranks {
	n := len(c.Errors)
	correlation := make([][]float64, n)
	for i, e := range c.Errors {
		correlation[i] = append(slices.Clone(e.Correlation), 1)
	}
	mix := cholesky(correlation)

	random := rand.New(rand.NewPCG(uint64(c.Version), 1))
	paths := make([][drawHours][draws]float32, n)
	shocks := make([]float64, n)
	for k, memory := range memories {
		parts, renewal := make([]float64, n), math.Sqrt(1-memory*memory)
		for at := -drawHours; at < draws*drawHours; at++ { // the first hours only warm it up
			for i := range parts {
				shocks[i] = random.NormFloat64()
				parts[i] = memory*parts[i] + renewal*dot(mix[i], shocks)
				if at >= 0 {
					paths[i][at%drawHours][at/drawHours] += float32(math.Sqrt(c.Errors[i].Persistence[k]) * parts[i])
				}
			}
		}
	}

	all := make([]ranks, n)
	order := make([]int, draws)
	for i := range all {
		for hour := range drawHours {
			values := &paths[i][hour]
			for draw := range order {
				order[draw] = draw
			}
			slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
			for rank, draw := range order {
				all[i][draw*drawHours+hour] = uint16(rank)
			}
		}
	}
	return all
}
