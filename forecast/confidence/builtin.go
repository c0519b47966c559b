package confidence

import (
	"math"
	"sync"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	builtInBasis = "Nothing has been measured here, so this is the built-in model: forecast errors against instruments, widened for a site's unknown bias."

	builtInHorizon = 72 // hours: the longest lead that the figures were measured at

	builtInMetrics = winds | 1<<rule.Precip | 1<<rule.Temperature | 1<<rule.Humidity
)

// profile is what is assumed of one metric at an unknown site. Its figures are
// round ones, on the scale of [scaled], and none is a bias: they say how large
// errors are, never which way they lean.
type profile struct {
	metric rule.Metric

	// typical and unit are a common value and a common distance from it.
	typical, unit float64

	// near and wide are how far to move an hour's forecast toward the mean of
	// those within 2 and 6 hours, since a forecast's sharp turns are ill-timed.
	near, wide float64

	// spread is the standard deviation of the error at a lead of one day, once
	// the site's bias is known. Its log grows by growth with the root of the lead
	// in days, and by unsettled with the forecast's range within 2 hours.
	spread, growth, unsettled float64

	// calm, if set, is the least value to expect. An error in any direction adds to
	// a wind that was forecast to be still.
	calm float64

	// siteBias is the standard deviation of the mean error among sites.
	siteBias float64

	// hoursAlike is how many hours in a row tell as much as one unrelated hour.
	hoursAlike float64

	// stuckWithin is the range, unscaled, that a working sensor soon leaves.
	stuckWithin float64

	persistence int       // index in persistences
	correlation []float64 // with each metric before this one
}

// profiles begin with the learnedCount metrics that stations measure. Their
// order is part of the learner's format.
var profiles = [...]profile{
	{metric: rule.WindGust, typical: 4.7, unit: 1.1, near: 0.3, wide: 0.3, spread: 0.8, growth: 0.2, unsettled: 0.07,
		calm: 2.6, siteBias: 0.5, hoursAlike: 6, stuckWithin: 0.75, persistence: 2, correlation: []float64{}},
	{metric: rule.WindSpeed, typical: 3.4, unit: 0.9, near: 0.4, wide: 0.3, spread: 0.75, growth: 0.15, unsettled: 0.1,
		calm: 2, siteBias: 0.48, hoursAlike: 6, stuckWithin: 0.5, persistence: 2, correlation: []float64{0.8}},
	{metric: rule.Temperature, typical: 1.3, unit: 1.2, near: 0.2, spread: 0.155, growth: 0.22, unsettled: 0.3,
		siteBias: 0.09, hoursAlike: 10, stuckWithin: 0.2, persistence: 4, correlation: []float64{0, 0}},
	{metric: rule.Humidity, typical: 6.8, unit: 1.8, near: 0.4, spread: 0.97, growth: 0.28, unsettled: 0.05,
		siteBias: 0.5, hoursAlike: 10, stuckWithin: 1, persistence: 4, correlation: []float64{-0.1, -0.1, -0.55}},
	{metric: rule.Precip, typical: -2.5, unit: 1.3, spread: 0.2, siteBias: 0.6, hoursAlike: 4, persistence: 3, correlation: []float64{0, 0, -0.25, 0.4}},

	// No station measures these, and a bias at 10 m says little about them.
	{metric: rule.WindSpeed80m, typical: 4.5, unit: 1.1, near: 0.3, wide: 0.3, spread: 0.75, growth: 0.2, unsettled: 0.07,
		siteBias: 0.4, persistence: 3, correlation: []float64{0.7, 0.7, 0, -0.1, 0}},
	{metric: rule.WindSpeed120m, typical: 4.8, unit: 1.2, near: 0.3, wide: 0.3, spread: 0.8, growth: 0.2, unsettled: 0.07,
		siteBias: 0.4, persistence: 3, correlation: []float64{0.7, 0.7, 0, -0.1, 0, 0.95}},
}

// The places in profiles that code names.
const (
	gustIndex    = 0
	windIndex    = 1
	precipIndex  = 4
	learnedCount = 5
)

// profileOf returns nil for a metric that is not among builtInMetrics.
func profileOf(m rule.Metric) *profile {
	for i := range profiles {
		if profiles[i].metric == m {
			return &profiles[i]
		}
	}
	return nil
}

// persistences are the ways in which an error may persist, from the noisiest to
// the smoothest, as shares of the memories. There are few, so that all learned
// models can share the ranks, which are slow to draw.
var persistences = [...][len(memories)]float64{
	{0.9, 0.08, 0.02, 0},
	{0.5, 0.25, 0.23, 0.02},
	{0.22, 0.38, 0.36, 0.04},
	{0, 0.32, 0.64, 0.04},
	{0, 0.06, 0.88, 0.06},
	{0, 0, 0.5, 0.5},
}

// sharedRanks holds the ranks of every profile under each of the persistences.
var sharedRanks = func() (all [len(persistences)]func() []ranks) {
	for i := range all {
		all[i] = sync.OnceValue(func() []ranks {
			file := calibration{Version: siteVersion}
			for _, p := range profiles {
				file.Errors = append(file.Errors, errorModel{Persistence: persistences[i][:], Correlation: p.correlation})
			}
			return file.drawRanks()
		})
	}
	return all
}()

// builtIn is what a learner knows before it has seen anything.
var builtIn = sync.OnceValue(func() *Model { return new(evidence).model(builtInBasis) })

// regression returns the profile as coefficients for the terms of [sheet.terms].
func (p *profile) regression(bands []band) regression {
	const constant, lead, value, nearMean, nearLeast, nearMost, wideMean = 0, 1, 2, 4, 5, 6, 7
	n := termCount(p.metric, nil)
	r := regression{With: []metric{}, Centre: make([]float64, n), Spread: make([]float64, n), Bands: bands}
	r.Centre[value], r.Centre[nearMean], r.Centre[wideMean] = -p.near-p.wide, p.near, p.wide
	r.Spread[constant], r.Spread[lead] = math.Log(p.spread)-p.growth, p.growth
	r.Spread[nearLeast], r.Spread[nearMost] = -p.unsettled, p.unsettled
	return r
}
