package confidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// A day is absurd if over this share of its errors are.
	absurdShare = 0.25

	// The mean bias moves with the seasons, by about this many spreads a day.
	dailyDrift = 0.04

	// farthest is the most standard deviations by which one hour can pull.
	farthest = 3
)

// comparison is one measured hour against one forecast of it.
type comparison struct {
	distribution
	doubt float64
	cell  *cell

	hour, grid int
	low, high  float64 // as measured; scaled, but for precipitation
	weight     float64 // the forecasts of one hour share a weight of 1

	// predictors are the terms, and then each member's departure from equal weights.
	// pull is how far the weights that were used have moved the centre from there.
	predictors []float64
	pull       float64
}

// compare returns a metric's comparisons, by grid and then by hour.
func (d *measuredDay) compare(index int, e *errorModel, grids []*grid) (compared []comparison) {
	// Most chances are stated a few hours ahead, so the short leads count for more.
	const usualLead = 3 // hours
	m := e.Metric.Metric
	var weights [24]float64
	for i, g := range grids {
		for hour := range 24 {
			slot, ok := g.slotAt(d.start(hour))
			if !ok || !d.Known[index].has(hour) {
				continue
			}
			c := comparison{hour: hour, grid: i, low: d.Low[index][hour], high: d.High[index][hour]}
			if c.distribution, ok = g.distribution(e, slot); !ok {
				continue
			}
			if m != rule.Precip {
				c.low, c.high, c.doubt = scaled(m, c.low), scaled(m, c.high), g.doubt(e, &c.distribution, slot)
			}
			// An hour that lacks the trusted members says little of how to weigh them.
			c.cell = g.hour(m, slot)
			present := 1 - c.cell.absentShare
			c.weight = present * present / (usualLead + g.lead(slot))
			c.addMembers(g, e, slot)
			compared = append(compared, c)
			weights[hour] += c.weight
		}
	}
	for i := range compared {
		compared[i].weight /= weights[compared[i].hour]
	}
	return compared
}

func (c *comparison) addMembers(g *grid, e *errorModel, slot int) {
	m, departures := e.Metric.Metric, make([]float64, len(e.Members))
	usual := 0.0
	for _, known := range e.Members {
		usual += known.Weight * known.Offset
	}
	for k, known := range e.Members {
		of := func(c *cell) float64 { return c.departure(k) + known.Offset - usual }
		for i, reach := range [...]int{0, nearHours, wideHours} {
			if c.sensitivity[i] != 0 {
				departures[k] += c.sensitivity[i] * g.around(m, slot, reach, of).mean
			}
		}
		c.pull -= departures[k] / float64(len(departures))
	}
	floats.AddConst(c.pull, departures)
	c.predictors = slices.Concat(c.terms[:], departures)
}

// learn adds a day's comparisons, unless the day is absurd. That is judged by the
// built-in model's centre: if what was learned had a say, a failing sensor could
// move the bar.
func (v *evidence) learn(p *profile, e *errorModel, compared []comparison, kept float64) bool {
	all := len(compared)
	compared = slices.DeleteFunc(compared, func(c comparison) bool {
		builtIn := c.centre - c.bias
		return !(c.low <= builtIn+p.absurd && c.high >= builtIn-p.absurd)
	})
	if float64(all-len(compared)) > absurdShare*float64(all) {
		return false
	}
	v.beginDay(kept)
	if kept < 1 {
		v.Bias.loosen(constantTerm, dailyDrift*p.spread)
	}
	for i := range compared {
		c, before := &compared[i], &compared[max(0, i-1)]
		v.addError(p, e.Site, c)
		v.addOffsets(e.Members, c)
		if before.grid == c.grid && before.hour == c.hour-1 {
			v.addChange(e.Site, c, c.middleError()-before.middleError())
		}
	}
	return true
}

// middleError takes a range at its middle. Leaving ranges out would keep only the
// hours with reported gusts, which are more alike than the rest.
func (c *comparison) middleError() float64 { return (c.low+c.high)/2 - c.centre }

// distances returns how many standard deviations a measurement lay from a centre.
// For a range, it returns several that are equally likely.
func distances(low, high, centre, deviation float64) []float64 {
	low, high = (low-centre)/deviation, (high-centre)/deviation
	if low == high || low > farthest || high < -farthest {
		return []float64{max(low, min(0, high))}
	}
	all, from, to := make([]float64, 6), normalShare(low), normalShare(high)
	for i := range all {
		all[i] = normalScore(from + (to-from)*(float64(i)+0.5)/float64(len(all)))
	}
	return all
}

// meanOf returns the mean of some distances, and how much they tell beside an exact
// value: a range tells less, by as much as it leaves open.
func meanOf(distances []float64) (mean, told float64) {
	const leastTold = 0.1
	square := 0.0
	for _, distance := range distances {
		mean += bounded(distance) / float64(len(distances))
		square += bounded(distance) * bounded(distance) / float64(len(distances))
	}
	return mean, max(leastTold, 1-(square-mean*mean))
}

// addError takes a step of Fisher scoring for the bias, and for the log of the spread.
func (v *evidence) addError(p *profile, site *siteErrors, c *comparison) {
	deviation := math.Hypot(c.spread, c.doubt)
	all, size := distances(c.low, c.high, c.centre, deviation), 0.0
	for _, distance := range all {
		v.Counts.add((c.centre-p.typical)/p.unit, distance, c.weight/float64(len(all)))
		size += math.Abs(bounded(distance)) / float64(len(all))
	}
	mean, told := meanOf(all)
	weight, variance := c.weight/p.hoursAlike, c.spread*c.spread
	v.Bias.add(c.predictors, c.bias+c.pull+mean*deviation/told, told*weight/variance)

	// While the bias is in doubt, an error says less about the spread.
	own := variance / (deviation * deviation)
	v.Spread.add(c.terms[:], c.terms.dot(site.Spread)+(size/meanDistance-1)/own, 2*weight*own*own)
}

// addOffsets notes how far each member lay from the others.
func (v *evidence) addOffsets(known []memberErrors, c *comparison) {
	mean := 0.0
	for k := range known {
		mean += c.cell.departure(k) / float64(len(known))
	}
	for k := range known {
		m, departure := &v.Members[k], c.cell.departure(k)
		m.AllHours += c.weight
		m.Squares += c.weight * departure * departure
		if !math.IsNaN(c.cell.members[k]) {
			m.Hours += c.weight
			m.Distances += c.weight * (known[k].Offset + departure - mean)
		}
	}
}

// addChange counts how much an error changed from the hour before.
func (v *evidence) addChange(site *siteErrors, c *comparison, change float64) {
	const largest = 4 // spreads
	v.Changes += c.weight * min(math.Abs(change)/c.spread, largest) * boundedExp(c.terms.dot(site.Spread))
	v.Pairs += c.weight
}
