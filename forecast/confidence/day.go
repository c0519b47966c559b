package confidence

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// A day needs this many readings of a metric to show that the sensor moves.
	minReadings = 6

	// A sensor is stuck if this many readings in a row, or all of a day's, are alike.
	stuckReadings = 18
)

// hourSet is a set of the hours of a day.
type hourSet uint32

func (s hourSet) has(hour int) bool { return s>>hour&1 != 0 }

func (s hourSet) count() int { return bits.OnesCount32(uint32(s)) }

// measuredDay gathers the observations of one UTC day. Each is a range, whose
// ends are equal if it was measured exactly.
type measuredDay struct {
	Number    int64 // counted from 1970
	Known     [learnedCount]hourSet
	Low, High [learnedCount][24]float64
}

func (d *measuredDay) start(hour int) time.Time {
	return time.Unix(d.Number*daySeconds+int64(hour)*hourSeconds, 0)
}

func (d *measuredDay) set(hour int, o forecast.Observation) {
	for i := range learnedCount {
		low, high, ok := o.Range(profiles[i].metric)
		if i == gustIndex {
			low, high, ok = gustRange(o)
		}
		if ok {
			d.Known[i] |= 1 << hour
			d.Low[i][hour], d.High[i][hour] = low, high
		}
	}
}

// gustRange narrows a gust that the station did not report to what its sustained
// wind makes likely. That serves a station which reports no gusts at all, too: a
// site that is windier than forecast is gustier as well.
func gustRange(o forecast.Observation) (low, high float64, ok bool) {
	const leastFactor, mostFactor, puffKMH = 1.25, 1.6, 5
	low, high, ok = o.Range(rule.WindGust)
	wind, hasWind := o.Hour.Value(rule.WindSpeed)
	switch {
	case !hasWind || ok && low == high:
		return low, high, ok
	case !ok:
		high = math.Inf(1)
	}
	low = max(low, leastFactor*wind)
	return low, max(low, min(high, max(mostFactor*wind, low)+puffKMH)), true
}

// usable reports whether a metric has enough readings, from a sensor that moves.
func (d *measuredDay) usable(index int) bool {
	if index == gustIndex && d.Known[windIndex] != 0 && !d.usable(windIndex) {
		return false
	}
	var readings []float64
	for hour, v := range d.Low[index] {
		if d.Known[index].has(hour) {
			readings = append(readings, v)
		}
	}
	if len(readings) < minReadings {
		return false
	}
	length := min(len(readings), stuckReadings)
	for from := range len(readings) - length + 1 {
		run := readings[from:][:length]
		dry := index == precipIndex && slices.Max(run) == 0
		runningTotal := index == precipIndex && run[0] > 0 && slices.IsSorted(run)
		if runningTotal || !dry && slices.Max(run)-slices.Min(run) <= profiles[index].stuckWithin {
			return false
		}
	}
	return true
}
