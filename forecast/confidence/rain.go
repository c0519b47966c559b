package confidence

import (
	"math"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// builtInWetShare is the share of wet hours toward which a chance of
	// precipitation fades beyond the horizon.
	builtInWetShare = 0.14

	// trace is the least precipitation that a draw has, if it has any, in mm.
	trace = 0.01
)

// builtInRain returns the built-in model of one hour's precipitation, and the log
// odds that any falls.
//
// The coefficients are a logistic and a censored log-normal regression on the
// gauges of two airports, where a trace counts as wet. Roots make the first sign
// of rain count for much, so that a forecast with no such sign is sure.
func (g *grid) builtInRain(slot int) (d distribution, logOdds float64) {
	amount, lead := g.cell(rule.Precip, slot), g.rootLead(slot, builtInHorizon)
	near, wide := math.Sqrt(amount.near.mean), math.Sqrt(amount.wide.mean)
	humidity := knownOr(g.cell(rule.Humidity, slot).wide.mean, profileOf(rule.Humidity).typical)

	byNear, byWide := 1.4, 6.8-2.7*lead
	logOdds = -6.9 + 0.6*lead + 0.45*humidity
	if chance := g.cell(rule.PrecipProbability, slot).near.mean; !math.IsNaN(chance) {
		aboveNone := math.Sqrt(max(0, chance-scaled(rule.PrecipProbability, 0)))
		byNear, byWide = 1.5, 3-1.7*lead
		logOdds = -7.2 + 0.35*lead + 0.25*humidity + 1.72*aboveNone
	}
	logOdds += byNear*near + byWide*wide

	// Several models that show no rain are surer than one.
	const agreement = 0.7
	logOdds -= agreement * math.Log(amount.models) * (1 - wide)

	const leastRoot = 0.1 // a root is infinitely steep at zero
	d.sensitivity = [3]float64{0, byNear / 2 / max(near, leastRoot), byWide / 2 / max(wide, leastRoot)}

	// The gauges saw few downpours, so one is scaled up, not cut down to them.
	const downpour = 5 // mm
	mm := g.raw(rule.Precip, slot)
	d.centre = -1.65 - 0.2*lead + 0.7*near + 1.2*wide + (0.45-0.15*lead)*math.Log(0.1+mm) + 0.6*math.Log(max(1, mm/downpour))
	d.spread = 1.55 - 0.4*wide
	return d, logOdds
}

// amountAt returns the precipitation of the draw that has a rank.
func (d *distribution) amountAt(rank uint16) float64 {
	wetter := 1 - rankShare(int(rank)) // the share of draws that have more
	if wetter >= d.wet {
		return 0
	}
	amongWet := uint16(min((1-wetter/d.wet)*drawCount, drawCount-1))
	distance := rankScores[amongWet]
	if len(d.bands) > 0 {
		distance = quantileAt(d.bands[0].Shape, amongWet)
	}
	return max(trace, plausible(rule.Precip, boundedExp(d.centre+d.spread*distance)))
}

// gauge holds back a dry spell's evidence until rain shows that the gauge works.
// A dead gauge reads as a desert does, and both keep the built-in model of rain.
type gauge struct {
	Held sums

	// Missed is how many hours of the spell were more likely wet than dry.
	Missed float64
}

// learnRain adds a day's comparisons, and reports whether any reached the evidence.
func (v *evidence) learnRain(g *gauge, site *siteErrors, compared []comparison, kept float64) bool {
	const (
		deadAfter = 24 // missed hours

		// A trace is any amount too small to tip a gauge's bucket.
		leastCaughtMM = 0.2

		// So many wet hours, where so small a share were expected, are a fault.
		absurdWetHours, absurdExpected = 12, 0.1
	)
	var odds, amounts sums
	var wetHours, expected, missed float64
	for i := range compared {
		c := &compared[i]
		chance, wet := max(1e-4, min(c.wet, 1-1e-4)), 0.0
		builtIn := logistic(math.Log(chance/(1-chance)) - c.bias)
		weight := c.weight / profiles[precipIndex].hoursAlike
		switch {
		case c.low > 0:
			wet, wetHours, expected = 1, wetHours+c.weight, expected+c.weight*builtIn
		case c.high > 0: // the station cannot tell
			continue
		case min(builtIn, chance) > 0.5:
			missed += c.weight
		}
		// This is a step of Newton's method for the log odds.
		variance := chance * (1 - chance)
		odds.add(c.predictors, c.bias+c.pull+(wet-chance)/variance, weight*variance)
		if c.low > 0 {
			low, high := c.low, c.high
			if high < measurableMM {
				low, high = trace/10, leastCaughtMM
			}
			mean, told := meanOf(distances(math.Log(low), math.Log(high), c.centre, c.spread))
			amounts.add(c.terms[:], c.terms.dot(site.Spread)+mean*c.spread/told, told*weight/(c.spread*c.spread))
		}
	}
	switch {
	case wetHours == 0:
		g.Held.merge(&odds)
		g.Missed += missed
		return false
	case wetHours >= absurdWetHours && expected < absurdExpected*wetHours:
		return false
	case g.Missed < deadAfter:
		odds.merge(&g.Held)
	}
	*g = gauge{}
	v.beginDay(kept)
	v.Bias.merge(&odds)
	v.Spread.merge(&amounts)
	return true
}
