package confidence

import (
	"math"
)

const (
	// reportHours is how far ahead a measured hour is taken to say anything.
	reportHours = 12
	// A report that is trusted as far as errors persist scores worse than none after some
	// hours. So each hour leaves only this much of its weight.
	reportFades = 0.9
)

// after returns how much of an error is left after some hours.
func (shares persistence) after(hours int) (left float64) {
	for i, share := range shares {
		left += share * math.Pow(retentions[i], float64(hours))
	}
	return left
}

// fromReport returns how far the station's latest report moves an hour's centre, and
// the share of its spread that is then left. Errors persist, so a station that is
// colder than expected now will probably be so for some hours.
func (p *Prediction) fromReport(e *errorModel, d *distribution, slot int) (shift, narrowing float64) {
	m, g := e.Metric.Metric, p.gridFor(e)
	at, value, reported := slot, 0.0, false
	for !reported && at > max(0, slot-reportHours) {
		at--
		value, reported = p.measured.Value(m, g.start(at))
	}
	if !reported || e.Site == nil {
		return 0, 1
	}
	then, ok := g.distribution(e, at)
	if !ok {
		return 0, 1
	}
	doubtThen, doubt := g.doubt(e, &then, at), g.doubt(e, d, slot)
	deviationThen, deviation := math.Hypot(then.spread, doubtThen), math.Hypot(d.spread, doubt)
	covariance := e.Persistence.after(slot-at)*then.spread*d.spread + doubtThen*doubt
	correlation := math.Pow(reportFades, float64(slot-at)) * covariance / (deviationThen * deviation)
	surprise := bounded((scaled(m, value) - then.centre) / deviationThen)
	return correlation * surprise * deviation, math.Sqrt(1 - correlation*correlation)
}
