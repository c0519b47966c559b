package confidence

import (
	"math"
	"slices"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// maxMembers is the most that a forecast is weighed from, or a station learns of.
	maxMembers = 16

	// leastWeight keeps a member that is not trusted of use when it is the only one left.
	leastWeight = 0.002
)

// member is one model's part of a forecast, or one run's.
type member struct {
	name   string
	values hourly
}

// memberErrors is what a station has taught of one member, for one metric.
type memberErrors struct {
	Name string `json:"name"`

	// Weight is the member's share of the blend, when every member is there.
	Weight float64 `json:"weight"`

	// Offset and Variance are those of its distance from the members' mean.
	Offset   float64 `json:"offset"`
	Variance float64 `json:"variance"`
}

// memberWeight pairs a member with what is known of it. Its values are nil if
// this forecast lacks it.
type memberWeight struct {
	memberErrors
	values hourly
}

// weigh returns the members that the model knows for a metric, in the model's
// order, and then any others, with an average weight.
func (g *grid) weigh(m rule.Metric) (weights []memberWeight) {
	if e := g.model.errorsOf(m); e != nil {
		for _, known := range e.Members {
			weights = append(weights, memberWeight{memberErrors: known})
		}
	}
	average := 1 / float64(max(1, len(weights)))
	for _, given := range g.members {
		i := slices.IndexFunc(weights, func(w memberWeight) bool { return w.Name == given.name })
		if i >= 0 {
			weights[i].values = given.values
		} else {
			weights = append(weights, memberWeight{memberErrors{Name: given.name, Weight: average}, given.values})
		}
	}
	return weights
}

// blended is the members' values for one hour, made one.
type blended struct {
	value float64 // NaN if it is missing

	// disagreement is the variance among the members that have the hour, and lost is
	// the variance that the others would have taken out.
	disagreement, lost float64

	// models is how many equal and separate models the value is worth.
	models float64

	// These are the weight of the members that lack the hour, and of those with a value above zero.
	absentShare, wetShare float64

	// members holds each one's value less its offset, or NaN, in the order of the
	// column's weights. mean is their weighted mean.
	members []float64
	mean    float64
}

// blend weighs the members that have an hour. Each is first freed of its usual
// offset from the rest, so that the blend does not jump where one of them ends.
func (g *grid) blend(m rule.Metric, slot int, weights []memberWeight) blended {
	raw := g.raw(m, slot)
	if bounds, ok := g.ranges[metric{m}]; ok {
		raw = max(bounds[0], min(raw, bounds[1]))
	}
	b := blended{value: scaled(m, raw), models: 1}
	if len(weights) == 0 || math.IsNaN(raw) {
		return b
	}

	b.members = make([]float64, len(weights))
	var count, plain, total, squares, offset, all float64
	for i, w := range weights {
		b.members[i] = math.NaN()
		offset, all = offset+w.Weight*w.Offset, all+w.Weight
		v, ok := w.value(m, g, slot)
		if !ok {
			b.lost += w.Weight * w.Weight * w.Variance
			continue
		}
		b.members[i] = v - w.Offset
		b.mean += w.Weight * b.members[i]
		count, plain = count+1, plain+v
		total, squares = total+w.Weight, squares+w.Weight*w.Weight
	}
	if count == 0 {
		b.mean = b.value
		return b
	}
	b.mean, b.absentShare = b.mean/total, 1-total/all

	switch shift := b.mean + offset/all - b.value; {
	case m == rule.Precip || m == rule.PrecipProbability:
		b.value += shift
	case g.oneModel: // earlier runs steady the latest, but never talk it out of a storm or a frost
		spread := profileOf(m).spread
		b.value += max(-spread, min(shift, spread))
	default: // the forecast's own blend keeps a storm's strength, which a mean would lose
		b.value += b.mean + offset/all - plain/count
	}
	worth := total * total / squares
	if !g.oneModel {
		b.models = worth
	}
	for i, v := range b.members {
		// A member that is hardly trusted has still less say in how unsure the hour is.
		share := weights[i].Weight / total
		if count > 1 && !math.IsNaN(v) {
			b.disagreement += share * share * worth * (v - b.mean) * (v - b.mean) * count / (count - 1)
		}
		if v > 0 {
			b.wetShare += share
		}
	}
	return b
}

// value returns the member's scaled value in a slot.
func (w *memberWeight) value(m rule.Metric, g *grid, slot int) (float64, bool) {
	if w.values == nil {
		return 0, false
	}
	v, ok := w.values.Value(m, g.start(slot))
	return scaled(m, v), ok
}

// departure returns how far one member lies from the blend. A missing one is taken to agree.
func (b *blended) departure(member int) float64 {
	return knownOr(b.members[member]-b.mean, 0)
}
