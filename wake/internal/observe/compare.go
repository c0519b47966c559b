package observe

import (
	"math"
	"sort"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// comparison sets an instrument's hours beside the forecasts of them, and beside what
// the nearest airport measured. Its maps are by the hour's start.
type comparison struct {
	hours             []forecast.Observation // at least one, in order
	forecast, airport map[int64]rule.Hour
	airportName       string
}

func newComparison(hours []forecast.Observation, expected map[int64]rule.Hour, atAirport []forecast.Observation, name string) comparison {
	c := comparison{hours, expected, map[int64]rule.Hour{}, name}
	for _, o := range atAirport {
		c.airport[o.Hour.Start.Unix()] = o.Hour
	}
	return c
}

func (c comparison) start() time.Time { return c.hours[0].Hour.Start }

func (c comparison) end() time.Time { return c.hours[len(c.hours)-1].Hour.Start.Add(time.Hour) }

// since returns the comparison of the hours from a time on, which must be before its end.
func (c comparison) since(t time.Time) comparison {
	c.hours = c.hours[sort.Search(len(c.hours), func(i int) bool { return !c.hours[i].Hour.Start.Before(t) }):]
	return c
}

// last returns the comparison of its last stretch of time.
func (c comparison) last(d time.Duration) comparison { return c.since(c.end().Add(-d)) }

// pairs is the values that an instrument read, and those expected in the same hours.
type pairs struct {
	at             []time.Time
	read, expected []float64
}

// pairsWith compares a metric with the mean of those references that have it, as they
// were a time earlier.
func (c comparison) pairsWith(m rule.Metric, lag time.Duration, references ...map[int64]rule.Hour) (p pairs) {
	for _, o := range c.hours {
		var values []float64
		for _, hours := range references {
			h := hours[o.Hour.Start.Add(-lag).Unix()]
			if v, ok := h.Value(m); ok {
				values = append(values, v)
			}
		}
		if v, ok := o.Hour.Value(m); ok && len(values) > 0 {
			p.at, p.read, p.expected = append(p.at, o.Hour.Start), append(p.read, v), append(p.expected, mean(values))
		}
	}
	return p
}

// pairs compares a metric with the forecast and the airport, whose errors partly cancel.
func (c comparison) pairs(m rule.Metric) pairs { return c.pairsWith(m, 0, c.forecast, c.airport) }

// ratio weighs each hour by what was expected, since light winds say the least.
func (p pairs) ratio() float64 {
	return floats.Dot(p.read, p.expected) / floats.Dot(p.expected, p.expected)
}
func (p pairs) offset() float64 { return mean(p.read) - mean(p.expected) }

// unexplained returns 0 if the two rise and fall together, 1 if they are unrelated, and
// NaN if either is flat.
func (p pairs) unexplained() float64 {
	if min(spread(p.read), spread(p.expected)) < 0.1 {
		return math.NaN()
	}
	return 1 - stat.Correlation(p.read, p.expected, nil)
}

func mean(values []float64) float64 { return stat.Mean(values, nil) }

func spread(values []float64) float64 { return stat.PopStdDev(values, nil) }

// biases returns how the instrument differs from the forecast.
func (c comparison) biases() (all []spec.Bias) {
	for _, m := range []rule.Metric{rule.Temperature, rule.Humidity, rule.WindSpeed, rule.WindGust} {
		if p := c.pairsWith(m, 0, c.forecast); len(p.read) >= 24 {
			all = append(all, spec.Bias{Metric: m.String(), Bias: math.Round(p.offset()*10)/10 + 0, Hours: len(p.read)})
		}
	}
	return all
}
