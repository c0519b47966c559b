package confidence

import (
	"math"

	"github.com/weatherwake/weatherwake/rule"
)

// builtInHorizon is the longest lead that the profiles were measured at, in hours.
const builtInHorizon = 72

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

	// spread is the standard deviation of one model's error at a lead of one day,
	// once the site's bias is known. Its log grows by growth with the root of the
	// lead in days, and by unsettled with the forecast's range within 2 hours.
	spread, growth, unsettled float64

	// calm, if set, is the least value to expect. An error in any direction adds to
	// a wind that was forecast to be still.
	calm float64

	// These are standard deviations among sites: of the mean error, of what the
	// night adds to it, and of how it varies with anything else.
	meanBias, nightBias, otherBias float64

	// hoursAlike is how many hours in a row tell as much as one unrelated hour.
	hoursAlike float64

	// stuckWithin is the range, unscaled, that a working sensor soon leaves.
	stuckWithin float64

	// absurd is an error so large that it is more likely the sensor's.
	absurd float64

	persistence int                     // index in persistences
	correlation map[rule.Metric]float64 // with the errors of profiles before this one
}

// The places in profiles that code names. Stations teach the first learnedCount,
// whose order is part of the learner's format.
const (
	gustIndex    = 0
	windIndex    = 1
	precipIndex  = 4
	learnedCount = 6
)

// The first five profiles were measured against instruments. The rest are
// cautious assumptions.
var profiles = [...]profile{
	{
		metric: rule.WindGust, typical: 4.7, unit: 1.1, near: 0.3, wide: 0.3, spread: 0.8, growth: 0.2, unsettled: 0.07, calm: 2.6,
		meanBias: 0.65, nightBias: 0.2, otherBias: 0.5, hoursAlike: 6, stuckWithin: 0.75, absurd: 4.25, persistence: 2,
	},
	{
		metric: rule.WindSpeed, typical: 3.4, unit: 0.9, near: 0.4, wide: 0.3, spread: 0.75, growth: 0.15, unsettled: 0.1, calm: 2,
		meanBias: 0.65, nightBias: 0.2, otherBias: 0.48, hoursAlike: 6, stuckWithin: 0.5, absurd: 4, persistence: 2,
		correlation: map[rule.Metric]float64{rule.WindGust: 0.8},
	},
	{
		metric: rule.Temperature, typical: 1.3, unit: 1.2, near: 0.2, spread: 0.155, growth: 0.22, unsettled: 0.3,
		meanBias: 0.12, nightBias: 0.28, otherBias: 0.09, hoursAlike: 10, stuckWithin: 0.2, absurd: 1.1, persistence: 4,
	},
	{
		metric: rule.Humidity, typical: 6.8, unit: 1.8, near: 0.4, spread: 0.97, growth: 0.28, unsettled: 0.05,
		meanBias: 1, nightBias: 0.4, otherBias: 0.5, hoursAlike: 10, stuckWithin: 1, absurd: 4.9, persistence: 4,
		correlation: map[rule.Metric]float64{rule.WindGust: -0.1, rule.WindSpeed: -0.1, rule.Temperature: -0.55},
	},
	{
		metric: rule.Precip, typical: -2.5, unit: 1.3, spread: 0.2,
		meanBias: 1, nightBias: 0.15, otherBias: 0.6, hoursAlike: 4, persistence: 3,
		correlation: map[rule.Metric]float64{rule.Temperature: -0.25, rule.Humidity: 0.4},
	},
	{
		metric: rule.WaveHeight, typical: 1, unit: 0.35, near: 0.2, spread: 0.1, growth: 0.3,
		meanBias: 0.12, otherBias: 0.1, hoursAlike: 12, stuckWithin: 0.005, absurd: 0.8, persistence: 5,
		correlation: map[rule.Metric]float64{rule.WindGust: 0.4, rule.WindSpeed: 0.4},
	},
	{
		metric: rule.WindSpeed80m, typical: 4.5, unit: 1.1, near: 0.3, wide: 0.3, spread: 0.75, growth: 0.2, unsettled: 0.07,
		meanBias: 0.5, otherBias: 0.4, persistence: 3,
		correlation: map[rule.Metric]float64{rule.WindGust: 0.7, rule.WindSpeed: 0.7, rule.Humidity: -0.1, rule.WaveHeight: 0.3},
	},
	{
		metric: rule.WindSpeed120m, typical: 4.8, unit: 1.2, near: 0.3, wide: 0.3, spread: 0.8, growth: 0.2, unsettled: 0.07,
		meanBias: 0.5, otherBias: 0.4, persistence: 3,
		correlation: map[rule.Metric]float64{
			rule.WindGust: 0.7, rule.WindSpeed: 0.7, rule.Humidity: -0.1, rule.WaveHeight: 0.3, rule.WindSpeed80m: 0.95,
		},
	},
	{
		metric: rule.CloudCover, unit: 1, near: 0.4, wide: 0.2, spread: 2.4, growth: 0.25, meanBias: 0.8, persistence: 3,
		correlation: map[rule.Metric]float64{rule.Humidity: 0.3, rule.Precip: 0.3},
	},
	{
		metric: rule.Visibility, unit: 1, near: 0.3, spread: 0.75, growth: 0.15, meanBias: 0.3, persistence: 3,
		correlation: map[rule.Metric]float64{rule.Temperature: 0.2, rule.Humidity: -0.4, rule.Precip: -0.4},
	},
	{
		metric: rule.Ceiling, unit: 1, near: 0.3, spread: 0.75, growth: 0.15, meanBias: 0.3, persistence: 3,
		correlation: map[rule.Metric]float64{rule.Temperature: 0.2, rule.Humidity: -0.4, rule.Precip: -0.4, rule.Visibility: 0.5},
	},
	{metric: rule.MixingHeight, unit: 1, near: 0.2, spread: 0.4, growth: 0.15, meanBias: 0.25, persistence: 3},
	{metric: rule.SoilTemperature, unit: 1, spread: 0.15, growth: 0.2, meanBias: 0.25, persistence: 5},
	{
		metric: rule.SurfaceTemperature, unit: 1, near: 0.2, spread: 0.25, growth: 0.2, unsettled: 0.3,
		meanBias: 0.2, nightBias: 0.25, persistence: 4,
		correlation: map[rule.Metric]float64{rule.Temperature: 0.7, rule.Humidity: -0.4, rule.Precip: -0.2},
	},
}

// profiled are the metrics that have a profile.
var profiled = func() (all rule.Metrics) {
	for i := range profiles {
		all |= rule.MetricsOf(profiles[i].metric)
	}
	return all
}()

// profileIndex returns -1 for a metric that has no profile.
func profileIndex(m rule.Metric) int {
	for i := range profiles {
		if profiles[i].metric == m {
			return i
		}
	}
	return -1
}

func profileOf(m rule.Metric) *profile { return &profiles[profileIndex(m)] }

// The errors of some metrics grow with their value, so they are modelled by
// their square root or their log.
const (
	winds  rule.Metrics = 1<<rule.WindGust | 1<<rule.WindSpeed | 1<<rule.WindSpeed80m | 1<<rule.WindSpeed120m
	rooted              = winds | 1<<rule.WaveHeight
	logged rule.Metrics = 1<<rule.Visibility | 1<<rule.Ceiling | 1<<rule.MixingHeight

	logOffset = 0.1 // gives zero a log
)

// scaled returns v on the scale on which m is modelled.
func scaled(m rule.Metric, v float64) float64 {
	switch {
	case rooted.Has(m):
		return math.Sqrt(v)
	case logged.Has(m):
		return math.Log(v + logOffset)
	case m == rule.PrecipProbability:
		return math.Log((v + 1) / (101 - v))
	case m == rule.Precip:
		return v / (v + 0.2) // whether it rains tells more than how hard
	}
	return v / 10
}

// unscale replaces scaled values of m with the nearest plausible ones. It is not for
// precipitation.
func unscale(m rule.Metric, values []float64) {
	isRooted, isLogged, least, most := rooted.Has(m), logged.Has(m), metricInfo[m].Min, metricInfo[m].Max
	for i, v := range values {
		switch {
		case isRooted:
			v *= math.Abs(v)
		case isLogged:
			v = math.Exp(v) - logOffset
		default:
			v *= 10
		}
		if v < least {
			v = least
		} else if v > most {
			v = most
		}
		values[i] = v
	}
}

// metricInfo saves building a [rule.Info] for every value that is drawn.
var metricInfo = func() (all []rule.Info) {
	for m := range rule.AllMetrics.All() {
		all = append(all, m.Info())
	}
	return all
}()

func plausible(m rule.Metric, v float64) float64 {
	info := &metricInfo[m]
	if v < info.Min {
		return info.Min
	}
	if v > info.Max {
		return info.Max
	}
	return v
}
