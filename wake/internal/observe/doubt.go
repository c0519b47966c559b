package observe

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// findings are what the reviews of an instrument have shown.
type findings struct {
	Doubts []doubt     `json:"doubts,omitempty"`
	Biases []spec.Bias `json:"biases,omitempty"`
	Rains  []rainDay   `json:"rains,omitempty"` // the last two
}

// doubt is a sign that a sensor is wrong.
type doubt struct {
	spec.Doubt
	Kind  string    `json:"kind"`
	Level float64   `json:"level"`          // how far off it is, in the kind's own measure
	Until time.Time `json:"until,omitzero"` // zero while it stands
}

const kindStuck = "stuck"

// metrics returns all that the doubted sensor's readings go into.
func (d *doubt) metrics() rule.Metrics {
	switch d.Metric {
	case rule.WindSpeed.String():
		return rule.MetricsOf(rule.WindSpeed, rule.WindGust)
	case rule.Temperature.String():
		return rule.MetricsOf(rule.Temperature, rule.DewPoint, rule.Humidity)
	case rule.Precip.String():
		return rule.MetricsOf(rule.Precip)
	}
	return measurable
}

func (d *doubt) holds(from, until time.Time) bool {
	return !d.Confirmed && !until.Before(d.Since) && (d.Until.IsZero() || from.Before(d.Until))
}

// doubtOf returns what was seen of a sensor that any of the metrics rest on, if it is
// in doubt for some time from from to until.
func doubtOf(doubts []doubt, metrics rule.Metrics, from, until time.Time) string {
	for _, d := range doubts {
		if d.holds(from, until) && d.metrics()&metrics != 0 {
			return d.Text
		}
	}
	return ""
}

// doubted returns the metrics that are in doubt at a time.
func (f *findings) doubted(at time.Time) (metrics rule.Metrics) {
	for _, d := range f.Doubts {
		if d.holds(at, at) {
			metrics |= d.metrics()
		}
	}
	return metrics
}

// trusted returns an hour without what is in doubt.
func (f *findings) trusted(o forecast.Observation) forecast.Observation {
	doubted := f.doubted(o.Hour.Start)
	for m := range doubted.All() {
		o.SetRange(m, math.NaN(), 0)
	}
	if doubted.Has(rule.Temperature) {
		o.Coldest, o.Warmest = nil, nil
	}
	return o
}

// verdict is what one test makes of a comparison. It has no text, and is not sound,
// if there is too little to go by or the sensor is between right and wrong. So a doubt
// does not come and go with the weather.
type verdict struct {
	text  string // of the doubt, to follow the instrument's name
	level float64
	since time.Time
	sound bool
}

// update takes in a comparison, and reports whether a fault that the instrument has
// taught its learners is over.
func (f *findings) update(c comparison) (mended bool) {
	if biases := c.biases(); len(biases) > 0 {
		f.Biases = biases
	}
	f.addRains(c)
	f.updateStuck(c)
	c.hours = slices.Clone(c.hours)
	for i := range c.hours { // a stuck sensor is not also a wrong one
		h := &c.hours[i].Hour
		for _, d := range f.Doubts {
			if m, err := rule.ParseMetric(d.Metric); err == nil && d.Kind == kindStuck && d.holds(h.Start, h.Start) {
				h.Set(m, math.NaN())
			}
		}
	}
	for _, test := range []struct {
		kind, metric string
		verdict      verdict
	}{
		{"wind", rule.WindSpeed.String(), testWind(c)},
		{"offset", rule.Temperature.String(), testTemperature(c.last(recentSpan))},
		{"indoors", rule.Temperature.String(), testSwing(c.last(recentSpan))},
		{"clock", "", testClock(c.last(recentSpan))},
		{"rain", rule.Precip.String(), testRain(f.Rains)},
	} {
		mended = f.apply(test.kind, test.metric, test.verdict, c) || mended
	}
	return mended
}

func (f *findings) apply(kind, metric string, v verdict, c comparison) (mended bool) {
	i := slices.IndexFunc(f.Doubts, func(d doubt) bool { return d.Kind == kind && d.Until.IsZero() })
	switch {
	case i < 0 && v.text != "":
		if !v.since.After(c.start().Add(day)) { // no earlier hours are known to be right
			v.since = time.Time{}
		}
		f.Doubts = append(f.Doubts, doubt{Doubt: spec.Doubt{Metric: metric, Text: v.text, Since: v.since}, Kind: kind, Level: v.level})
	case i < 0:
	case f.Doubts[i].Confirmed:
		// What was confirmed does not excuse something twice as far off.
		if change := v.level / f.Doubts[i].Level; v.text != "" && (change < 0.5 || change > 2) {
			f.Doubts[i] = doubt{Doubt: spec.Doubt{Metric: metric, Text: v.text, Since: v.since}, Kind: kind, Level: v.level}
		}
	case v.text != "":
		f.Doubts[i].Text, f.Doubts[i].Level = v.text, v.level
	case v.sound:
		f.Doubts[i].Until = v.since
		return true
	}
	return false
}

// The thresholds below raise no doubt in a year at LaGuardia and Kennedy.
const (
	recentSpan = 3 * day
	leastHours = 48
)

func testWind(c comparison) verdict {
	const leastWindKMH = 4 // an anemometer may not turn in less

	// The forecast counts twice, since airports are windier than most sites.
	over := func(d time.Duration) pairs {
		return c.last(d).pairsWith(rule.WindSpeed, 0, c.forecast, c.forecast, c.airport)
	}
	recent, week := over(recentSpan), over(reviewSpan)
	if len(recent.read) < leastHours || mean(recent.expected) < leastWindKMH {
		return verdict{}
	}
	atAirport := c.last(recentSpan).pairsWith(rule.WindSpeed, 0, c.airport)
	belowAirport := len(atAirport.read) >= leastHours && mean(atAirport.expected) >= 14 && atAirport.ratio() < 0.63
	v := verdict{level: recent.ratio(), since: recent.at[0]}
	switch {
	case v.level < 0.6, v.level > 2.6:
	case len(recent.read) >= 60 && (v.level < 0.73 || v.level < 0.95 && belowAirport):
	case len(week.read) >= 6*24 && week.ratio() < 0.82:
		v.level = week.ratio()
	default:
		v.sound = v.level > 0.9 && v.level < 2
		return v
	}
	if week.ratio() < 1.3*v.level && week.ratio() > v.level/1.3 {
		v.since = week.at[0]
	}
	var shares []string
	if p := c.since(v.since).pairsWith(rule.WindSpeed, 0, c.forecast); mean(p.expected) > 0 {
		shares = append(shares, fmt.Sprintf("%.0f%% of the forecast's wind", 100*p.ratio()))
	}
	if p := c.since(v.since).pairsWith(rule.WindSpeed, 0, c.airport); mean(p.expected) > 0 {
		shares = append(shares, fmt.Sprintf("%.0f%% of the wind at %s", 100*p.ratio(), c.airportName))
	}
	cause := "in shelter, or with mph, knots or m/s taken for km/h"
	if v.level > 1 {
		cause = "on a ridge, or with km/h taken for another unit"
	}
	v.text = "reads " + strings.Join(shares, " and ") + ", as it would " + cause
	return v
}

func testTemperature(c comparison) verdict {
	const mostOffset = 7
	p := c.pairs(rule.Temperature)
	if len(p.read) < 6 {
		return verdict{}
	}
	v := verdict{level: p.offset(), since: p.at[0], sound: len(p.read) >= leastHours && math.Abs(p.offset()) < mostOffset/2}
	switch size := math.Abs(v.level); {
	case size > 15 && v.level > 0:
		v.text = fmt.Sprintf("reads %.0f °C warmer than expected, as it would with °F taken for °C, or indoors", size)
	case size > 15, size > mostOffset && len(p.read) >= leastHours:
		v.text = fmt.Sprintf("reads %+.0f °C from the temperature expected, as it would indoors, or in a wrong unit", v.level)
	}
	return v
}

func testSwing(c comparison) verdict {
	p := c.pairs(rule.Temperature)
	if len(p.read) < leastHours || spread(p.expected) < 2 {
		return verdict{}
	}
	v := verdict{level: spread(p.read) / spread(p.expected), since: p.at[0]}
	v.sound = v.level > 0.6
	if v.level < 0.3 {
		v.text = fmt.Sprintf("follows only %.0f%% of the temperature's rise and fall, as it would indoors", 100*v.level)
	}
	return v
}

// testClock looks for a lag at which the temperature follows the expected one far better.
func testClock(c comparison) verdict {
	p := c.pairs(rule.Temperature)
	if len(p.read) < leastHours {
		return verdict{}
	}
	lag, least := 0, p.unexplained()
	if least < 0.1 {
		return verdict{since: p.at[0], sound: true}
	}
	for hours := -14; hours <= 14; hours++ {
		shifted := c.pairsWith(rule.Temperature, timeutil.Hours(hours), c.forecast, c.airport)
		if len(shifted.read) >= leastHours-14 && shifted.unexplained() < least {
			lag, least = hours, shifted.unexplained()
		}
	}
	v := verdict{level: float64(lag), since: p.at[0], sound: lag*lag <= 1 && least < 0.15}
	if lag*lag > 1 && least < 0.25 && least < p.unexplained()/4 {
		v.text = fmt.Sprintf("has its temperatures %+d h from when they were expected, as it would with a wrong time zone", lag)
	}
	return v
}

// rainDay is a UTC day on which it surely rained.
type rainDay struct {
	Day      time.Time `json:"day"`
	Read     float64   `json:"read_mm"`
	Expected float64   `json:"expected_mm"`
}

// addRains notes the days on which the forecast had much rain, and the airport some too.
func (f *findings) addRains(c comparison) {
	const leastMM = 5
	for midnight := timeutil.RoundUp(c.start(), day); midnight.Before(c.end()); midnight = midnight.Add(day) {
		ofDay := c.since(midnight)
		ofDay.hours = ofDay.hours[:len(ofDay.hours)-len(c.since(midnight.Add(day)).hours)]
		p, atAirport := ofDay.pairs(rule.Precip), ofDay.pairsWith(rule.Precip, 0, c.airport)
		if len(p.read) < 12 {
			continue
		}
		f.Rains = slices.DeleteFunc(f.Rains, func(r rainDay) bool { return r.Day.Equal(midnight) })
		if floats.Sum(p.expected) >= leastMM && (len(atAirport.read) < 12 || floats.Sum(atAirport.expected) >= leastMM/2) {
			f.Rains = append(f.Rains, rainDay{midnight, floats.Sum(p.read), floats.Sum(p.expected)})
		}
	}
	slices.SortFunc(f.Rains, func(a, b rainDay) int { return a.Day.Compare(b.Day) })
	f.Rains = f.Rains[max(0, len(f.Rains)-2):]
}

func testRain(rains []rainDay) verdict {
	if len(rains) < 2 {
		return verdict{}
	}
	first, second := rains[0].Read/rains[0].Expected, rains[1].Read/rains[1].Expected
	least, most := min(first, second), max(first, second)
	v := verdict{level: (first + second) / 2, since: rains[0].Day, sound: least > 0.4 && most < 4}
	switch share := fmt.Sprintf("caught %.0f%% of the rain expected on the last two wet days", 100*v.level); {
	case most < 0.2 && v.level < 0.12 && (least > 0 || most == 0): // a shower can miss, and then the gauge is dry
		v.text = share + ", as it would with inches taken for mm, or if blocked"
	case least > 8:
		v.text = share + ", as it would with mm taken for inches, or a running total taken for each hour's"
	}
	return v
}

// updateStuck finds the stretches in which a sensor did not move, though the weather did
// or was another. The learner passes over the same.
func (f *findings) updateStuck(c comparison) {
	const leastRun = 18
	for _, sensor := range []struct {
		metric        rule.Metric
		within, apart float64
	}{{rule.WindSpeed, 0.5, 6}, {rule.Temperature, 0.2, 3}} {
		p, name := c.pairs(sensor.metric), sensor.metric.String()
		if len(p.read) < leastRun {
			continue
		}
		f.Doubts = slices.DeleteFunc(f.Doubts, func(d doubt) bool {
			return d.Kind == kindStuck &&
				d.Metric == name && !d.Since.Before(p.at[0])
		})
		for i := range f.Doubts {
			if d := &f.Doubts[i]; d.Kind == kindStuck && d.Metric == name && d.Until.IsZero() {
				d.Until = p.at[0].Add(day) // if it goes on, it is found again below
			}
		}
		for from, until := 0, 0; from < len(p.read); from = until {
			for until < len(p.read) && math.Abs(p.read[until]-p.read[from]) <= sensor.within {
				until++
			}
			expected := p.expected[from:until]
			if until-from < leastRun || max(slices.Max(expected)-p.read[from], p.read[from]-slices.Min(expected)) < sensor.apart {
				continue
			}
			info := sensor.metric.Info()
			text := fmt.Sprintf("has read %.1f %s as its %s for %d hours, as a stuck sensor would",
				p.read[from], info.Unit, info.Word, until-from)
			d := doubt{Doubt: spec.Doubt{Metric: name, Text: text, Since: p.at[from]}, Kind: kindStuck}
			if until < len(p.read) {
				d.Until = p.at[until]
			}
			f.Doubts = append(f.Doubts, d)
		}
	}
}
