package forecast

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/weatherwake/weatherwake/rule"
)

// Observation is one hour as an instrument measured it. As in a forecast, a
// gust or an amount is for the hour that begins at Start, and any other value
// is for Start itself. Some values are known only as a range: see [Observation.Range].
//
// In JSON it is a line of an archive's truth: the hour's object, with
// "gust_reported":false where GustIsLowerBound is set, and the top of each
// range in "at_most".
type Observation struct {
	// Hour has each value, or the least that it can have been.
	Hour rule.Hour

	// GustIsLowerBound is set if the station reported no gust in the hour, so
	// that the hour's gust is only the highest sustained wind that it reported.
	GustIsLowerBound bool

	// Coldest and Warmest are temperatures, in °C, that an instrument read during
	// the hour and that lie well outside those at its start and end. Most hours have none.
	Coldest, Warmest *float64

	atMost rule.Hour // the top of each range
}

// Under ICAO's rules, a gust is reported only from 10 knots above the mean wind.
// No station reports one under 14 knots, and an hour's gusts are commonly half
// as strong again as its mean.
const (
	unreportedGustMarginKMH = 18.52
	leastReportedGustKMH    = 26
	gustFactor              = 1.5
)

// Range returns the least and the most that a metric can have been. They are
// equal if it was measured exactly. For a plain lower bound, such as a visibility
// of "10 km or more", high is the top of the metric's plausible range.
func (o Observation) Range(m rule.Metric) (low, high float64, ok bool) {
	low, ok = o.Hour.Value(m)
	if !ok {
		return 0, 0, false
	}
	if top, stated := o.atMost.Value(m); stated {
		return low, max(low, top), true
	}
	if m == rule.WindGust && o.GustIsLowerBound {
		return low, max(low+unreportedGustMarginKMH, leastReportedGustKMH, gustFactor*low), true
	}
	return low, low, true
}

// SetRange notes that a metric lay between low and high, which may be infinite.
func (o *Observation) SetRange(m rule.Metric, low, high float64) {
	o.Hour.Set(m, low)
	if high > low {
		o.atMost.Set(m, min(high, m.Info().Max))
	} else {
		o.atMost.Set(m, math.NaN())
	}
}

// RaiseGustToWind mends an hour whose gust is below its sustained wind, as it can
// be where the two were read over different minutes.
func (o *Observation) RaiseGustToWind() {
	wind, _ := o.Hour.Value(rule.WindSpeed)
	if gust, ok := o.Hour.Value(rule.WindGust); ok && gust < wind {
		o.Hour.Set(rule.WindGust, wind)
	}
}

// Highest returns the hour with each value at the top of its range.
func (o Observation) Highest() rule.Hour {
	h := o.Hour
	for m := range (o.atMost.Metrics() | rule.MetricsOf(rule.WindGust)).All() {
		if _, high, ok := o.Range(m); ok {
			h.Set(m, min(high, m.Info().Max))
		}
	}
	return h
}

// Merge takes in a newer account of the same hour. Where both have a metric, the
// newer value or range counts.
func (o *Observation) Merge(newer Observation) {
	o.Hour.Start = newer.Hour.Start
	if newer.Hour.Metrics().Has(rule.WindGust) {
		o.GustIsLowerBound = newer.GustIsLowerBound
	}
	if newer.Hour.Metrics().Has(rule.Temperature) {
		o.Coldest, o.Warmest = newer.Coldest, newer.Warmest
	}
	for m := range newer.Hour.Metrics().All() {
		low, _ := newer.Hour.Value(m)
		high, stated := newer.atMost.Value(m)
		if !stated {
			high = low
		}
		o.SetRange(m, low, high)
	}
}

// Estimated returns the hour with a likely gust in place of a lower bound, which
// would flatter every rule on gusts. The estimate is half as strong again as the
// sustained wind, plus 4 km/h for the puffs of a calm, and never below the bound.
// An amount of precipitation that is only a lower bound has no estimate, and is left out.
func (o Observation) Estimated() rule.Hour {
	if o.atMost.Metrics().Has(rule.Precip) {
		o.Hour.Set(rule.Precip, math.NaN())
	}
	bound, hasGust := o.Hour.Value(rule.WindGust)
	if !hasGust || !o.GustIsLowerBound {
		return o.Hour
	}
	wind, hasWind := o.Hour.Value(rule.WindSpeed)
	if !hasWind {
		wind = bound
	}
	o.Hour.Set(rule.WindGust, max(bound, gustFactor*wind+4))
	return o.Hour
}

// rangesJSON is what an observation's JSON has besides the hour.
type rangesJSON struct {
	AtMost       map[string]float64 `json:"at_most,omitempty"`
	GustReported *bool              `json:"gust_reported,omitempty"`
	Coldest      *float64           `json:"coldest_c,omitempty"`
	Warmest      *float64           `json:"warmest_c,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (o Observation) MarshalJSON() ([]byte, error) {
	hour, err := o.Hour.MarshalJSON()
	if err != nil || !o.GustIsLowerBound && o.atMost.Metrics() == 0 && o.Coldest == nil && o.Warmest == nil {
		return hour, err
	}
	ranges := rangesJSON{AtMost: map[string]float64{}, Coldest: o.Coldest, Warmest: o.Warmest}
	for m := range o.atMost.Metrics().All() {
		ranges.AtMost[m.String()], _ = o.atMost.Value(m)
	}
	if o.GustIsLowerBound {
		ranges.GustReported = new(false)
	}
	rest, err := json.Marshal(ranges)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "%s,%s", hour[:len(hour)-1], rest[1:]), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (o *Observation) UnmarshalJSON(data []byte) error {
	*o = Observation{}
	if err := o.Hour.UnmarshalJSON(data); err != nil {
		return err
	}
	var ranges rangesJSON
	if json.Unmarshal(data, &ranges) != nil {
		return errors.New("gust_reported must be true, false or null, at_most an object of numbers, and coldest_c and warmest_c numbers")
	}
	o.Coldest, o.Warmest = ranges.Coldest, ranges.Warmest
	o.GustIsLowerBound = ranges.GustReported != nil && !*ranges.GustReported
	for name, high := range ranges.AtMost {
		m, err := rule.ParseMetric(name)
		if err != nil {
			return fmt.Errorf("at_most: %w", err)
		}
		if low, ok := o.Hour.Value(m); ok {
			o.SetRange(m, low, high)
		}
	}
	return nil
}
