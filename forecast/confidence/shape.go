package confidence

import (
	"cmp"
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

func normalShare(score float64) float64 { return math.Erfc(-score/math.Sqrt2) / 2 }

func normalScore(share float64) float64 { return math.Sqrt2 * math.Erfinv(2*share-1) }

// band is the shape of the errors around one expected value. With one shape for
// all, rare weather such as a gale or fog is given too high a chance.
type band struct {
	Level float64   `json:"level"` // the expected value, scaled
	Shape []float64 `json:"shape"` // the distance from the centre, in spreads, at each knot
}

// quantiles returns the scaled value at each knot, with the shape of the bands on
// either side of the centre.
func (d *distribution) quantiles() (values [knots]float64) {
	i, _ := slices.BinarySearchFunc(d.bands, d.centre, func(b band, level float64) int { return cmp.Compare(b.Level, level) })
	below, above := d.bands[max(0, i-1)], d.bands[min(i, len(d.bands)-1)]
	share := 0.0
	if above.Level > below.Level {
		share = (d.centre - below.Level) / (above.Level - below.Level)
	}
	for knot, from := range below.Shape {
		values[knot] = d.centre + d.spread*(from+share*(above.Shape[knot]-from))
	}
	return values
}

// rankPlaces holds the knot below each rank, and how far the rank lies toward the next.
var rankPlaces = func() (places [drawCount]struct {
	knot  int
	share float64
}) {
	for rank, score := range rankScores {
		at := (score + lastKnot) * (1 / knotStep)
		places[rank].knot = max(0, min(int(at), knots-2))
		places[rank].share = at - float64(places[rank].knot)
	}
	return places
}()

// quantileAt returns the value for a rank, given the values at the knots.
func quantileAt(values []float64, rank uint16) float64 {
	at := &rankPlaces[rank]
	return values[at.knot] + at.share*(values[at.knot+1]-values[at.knot])
}

const (
	// The built-in shape weighs as much as this many hours.
	priorShapeHours = 80

	// meanDistance is that of the built-in shape from its centre, in standard deviations.
	meanDistance = 0.78

	// Errors are counted in bins of this many standard deviations.
	binCount = 48
	binWidth = 0.25
)

// bandLevels are where the learned bands lie, in a profile's units from typical.
var bandLevels = [...]float64{-1.4, -0.4, 0.5, 1.4}

// histogram holds the hours by band and by the size of their error.
type histogram [len(bandLevels)][binCount]float64

func binEdge(bin int) float64 { return float64(bin-binCount/2) * binWidth }

// add shares an error between the two bands on either side of its level.
func (h *histogram) add(level, distance, weight float64) {
	bin := max(0, min(int(math.Floor(distance/binWidth))+binCount/2, binCount-1))
	above, _ := slices.BinarySearch(bandLevels[:], level)
	above = max(1, min(above, len(bandLevels)-1))
	share := max(0, min((level-bandLevels[above-1])/(bandLevels[above]-bandLevels[above-1]), 1))
	h[above][bin] += weight * share
	h[above-1][bin] += weight * (1 - share)
}

func (h *histogram) meanOf(figure func(distance float64) float64) float64 {
	sum, hours := 0.0, 0.0
	for b := range h {
		for bin, count := range h[b] {
			sum += count * figure(binEdge(bin)+binWidth/2)
			hours += count
		}
	}
	return sum / max(hours, 1)
}

// standardised returns the counts with a mean of 0 and the built-in mean
// distance. Errors were counted against the model of their day, and what that
// model had yet to learn of the centre and spread must not be applied twice.
func (h *histogram) standardised() (counts histogram) {
	mean := h.meanOf(func(distance float64) float64 { return distance })
	scale := max(binWidth, h.meanOf(func(distance float64) float64 { return math.Abs(distance - mean) })) / meanDistance
	for b := range h {
		for bin, count := range h[b] {
			// A bin's hours are shared between the two bins nearest to its new place.
			place := (binEdge(bin)+binWidth/2-mean)/scale/binWidth + binCount/2 - 0.5
			below, share := math.Modf(max(0, min(knownOr(place, 0), binCount-1.001)))
			counts[b][int(below)] += count * (1 - share)
			counts[b][int(below)+1] += count * share
		}
	}
	return counts
}

// builtInShare returns the share of errors below a distance. The shape is halfway
// between the normal and the logistic, whose tails are heavier.
func builtInShare(distance float64) float64 {
	return (normalShare(distance) + logistic(distance*math.Pi/math.Sqrt(3))) / 2
}

// bands returns the shapes of the counted errors, mixed with the built-in shape.
func (h *histogram) bands(p *profile) []band {
	bands := make([]band, len(bandLevels))
	for b, counts := range h.standardised() {
		var below [binCount + 1]float64 // the hours below each edge
		counted := 0.0
		for bin := range below {
			below[bin] = counted + priorShapeHours*builtInShare(binEdge(bin))
			if bin < binCount {
				counted += counts[bin]
			}
		}
		shape := make([]float64, knots)
		for knot := range shape {
			hours := normalShare(float64(knot)*knotStep-lastKnot) * (counted + priorShapeHours)
			bin, _ := slices.BinarySearch(below[:], hours)
			bin = max(1, min(bin, binCount))
			shape[knot] = binEdge(bin-1) + binWidth*(hours-below[bin-1])/(below[bin]-below[bin-1])
		}
		bands[b] = band{Level: p.typical + p.unit*bandLevels[b], Shape: shape}
	}
	return bands
}
