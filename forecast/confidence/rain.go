package confidence

import (
	"math"

	"github.com/weatherwake/weatherwake/rule"
)

// builtInWetShare is the share of wet hours toward which a chance of
// precipitation fades beyond the horizon.
const builtInWetShare = 0.14

// builtInRain returns the built-in model of one hour's precipitation, and the log
// odds that any falls. It is false if the forecast has no amount for the hour.
//
// The coefficients are a logistic and a censored log-normal regression on the
// gauges of two airports, where a trace counts as wet. Roots make the first sign
// of rain count for much, so that a forecast with no such sign is sure.
func (s *sheet) builtInRain(slot int) (p prediction, logOdds float64, ok bool) {
	amount := &s.column(rule.Precip)[slot]
	if math.IsNaN(amount.value) {
		return p, 0, false
	}
	lead := math.Sqrt(min(s.lead(slot), s.file.Horizon) / 24)
	near, wide := math.Sqrt(amount.near.mean), math.Sqrt(amount.wide.mean)
	humidity := knownOr(s.column(rule.Humidity)[slot].wide.mean, profileOf(rule.Humidity).typical)
	if chance := s.column(rule.PrecipProbability)[slot].near.mean; math.IsNaN(chance) {
		logOdds = -6.9 + 0.6*lead + 1.4*near + (6.8-2.7*lead)*wide + 0.45*humidity
	} else {
		aboveNone := math.Sqrt(max(0, chance-scaled(rule.PrecipProbability, 0)))
		logOdds = -7.2 + 0.35*lead + 1.5*near + (3-1.7*lead)*wide + 0.25*humidity + 1.72*aboveNone
	}

	// The gauges saw few downpours, so one is scaled up, not cut down to them.
	const downpour = 5 // mm
	mm := s.valueOr(rule.Precip, slot, 0)
	p.centre = -1.65 - 0.2*lead + 0.7*near + 1.2*wide + (0.45-0.15*lead)*math.Log(0.1+mm) + 0.6*math.Log(max(1, mm/downpour))
	p.spread, p.amounts = 1.55-0.4*wide, rankScores()
	return p, logOdds, true
}
