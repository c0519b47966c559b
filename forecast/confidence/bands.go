package confidence

import (
	"cmp"
	"slices"
)

// bandEdges are the shares of all hours, by expected value, at which bands end.
// The outer bands are narrow, as that is where errors are least like the rest.
var bandEdges = [...]float64{0.04, 0.15, 0.35, 0.65, 0.85, 0.96, 1}

// A band with this many distinct hours takes half its shape from all the hours.
const pooledHours = 50

// band is the shape of the errors around one expected value. With one shape for
// all, rare weather such as a gale or fog is given too high a chance.
type band struct {
	Level float64   `json:"level"` // the expected value, scaled
	Shape []float64 `json:"shape"` // the distance from the centre, in spreads, at each knot

	byRank *[draws]float64 // Shape, for each rank
}

func (b *band) rank() {
	b.byRank = new([draws]float64)
	for rank, score := range rankScores() {
		b.byRank[rank] = shapeAt(b.Shape, score)
	}
}

// blend fills in the distance for each rank, from the bands on either side of a level.
func blend(into *[draws]float64, bands []band, level float64) {
	i, _ := slices.BinarySearchFunc(bands, level, func(b band, level float64) int { return cmp.Compare(b.Level, level) })
	if i == 0 || i == len(bands) {
		*into = *bands[min(i, len(bands)-1)].byRank
		return
	}
	below, above := bands[i-1], bands[i]
	share := (level - below.Level) / (above.Level - below.Level)
	for rank, from := range below.byRank {
		into[rank] = from + share*(above.byRank[rank]-from)
	}
}

// fitBands takes each row's level and distance, and the shape of them all. Rows
// are far from independent, so their evidence is counted in the distinct hours
// that they are about.
func fitBands(levels, distances, pooled []float64, hours int) (bands []band) {
	order := make([]int, len(levels))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(levels[a], levels[b]), a-b) })

	from, count := 0.0, float64(len(order))
	for _, until := range bandEdges {
		rows := order[int(from*count):int(until*count)]
		own := make([]float64, len(rows))
		for i, row := range rows {
			own[i] = distances[row]
		}
		slices.Sort(own)
		shape, evidence := shapeOf(own), (until-from)*float64(hours)
		for i := range shape {
			shape[i] = (evidence*shape[i] + pooledHours*pooled[i]) / (evidence + pooledHours)
		}
		bands = append(bands, band{Level: roundedOne(levels[rows[len(rows)/2]]), Shape: rounded(shape)})
		from = until
	}
	return bands
}

func shapeOf(sorted []float64) []float64 {
	shape := make([]float64, knots)
	for i := range shape {
		shape[i] = sorted[int(normalShare(knot(i))*float64(len(sorted)))]
	}
	return shape
}
