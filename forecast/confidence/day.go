package confidence

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// Evidence halves in 46 days that teach, and for rain, which is rare, in 231.
	keptDaily       = 0.985
	precipKeptDaily = 0.997

	// A day needs this many readings of a metric to show that the sensor moves.
	minReadings = 6

	// A sensor is stuck if this many readings in a row, or all of a day's, are alike.
	stuckReadings = 18

	// An error is absurd beyond this many of the built-in model's standard
	// deviations, and a day is absurd if over this share of its errors are.
	absurdDistance = 4.5
	absurdShare    = 0.25
)

// hourSet is a set of the hours of a day.
type hourSet uint32

func (s hourSet) has(hour int) bool { return s>>hour&1 != 0 }

func (s hourSet) count() int { return bits.OnesCount32(uint32(s)) }

// measuredDay gathers the observations of one UTC day.
type measuredDay struct {
	Number int64 // counted from 1970
	Known  [learnedCount]hourSet
	Values [learnedCount][24]float64
}

func (d *measuredDay) set(hour int, h rule.Hour) {
	for i := range learnedCount {
		if v, ok := h.Value(profiles[i].metric); ok {
			d.Known[i], d.Values[i][hour] = d.Known[i]|1<<hour, v
		}
	}
}

// usable reports whether a metric has enough readings, from a sensor that moves.
func (d *measuredDay) usable(index int) bool {
	var readings []float64
	for hour, v := range d.Values[index] {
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

// comparison is one measured hour against one forecast of it.
type comparison struct {
	hour, sheet int
	measured    float64 // scaled, but for precipitation
	weight      float64 // the forecasts of one hour share a weight of 1
	learned     prediction
}

// learnDay adds the gathered day to the evidence, and reports whether it taught
// anything.
func (l *Learner) learnDay() (taught bool) {
	day := &l.state.Day
	if day.Known == ([learnedCount]hourSet{}) {
		return false
	}
	model := l.Model("")
	var sheets []*sheet
	for i := range l.snapshots {
		if s := &l.snapshots[i]; s.First < (day.Number+1)*daySeconds && s.end() > day.Number*daySeconds {
			sheets = append(sheets, s.sheet(model))
		}
	}
	for index := range learnedCount {
		if !day.usable(index) || index == gustIndex && day.Known[windIndex] != 0 && !day.usable(windIndex) {
			continue
		}
		e, compared := &model.file.Errors[index], day.compare(index, sheets, model)
		switch {
		case len(compared) == 0:
			taught = l.learnTotal(index) || taught
		case index == precipIndex:
			taught = l.state.Gauge.learn(&l.state.Evidence[index], compared) || taught
		default:
			taught = l.state.Evidence[index].learn(&profiles[index], e.Site, compared) || taught
		}
	}
	return taught
}

// compare returns a metric's comparisons, by sheet and then by hour.
func (d *measuredDay) compare(index int, sheets []*sheet, model *Model) (compared []comparison) {
	// Most chances are stated a few hours ahead, so the short leads count for more.
	const usualLead = 6 // hours
	var weights [24]float64
	for i, s := range sheets {
		for hour, v := range d.Values[index] {
			slot, ok := s.slotOf(d.Number, hour)
			if !ok || !d.Known[index].has(hour) {
				continue
			}
			c := comparison{hour: hour, sheet: i, measured: v}
			if c.learned, ok = s.predict(&model.file.Errors[index], slot); !ok {
				continue
			}
			if index != precipIndex {
				c.measured = scaled(profiles[index].metric, v)
			}
			c.weight = 1 / (usualLead + s.lead(slot))
			compared = append(compared, c)
			weights[hour] += c.weight
		}
	}
	for i := range compared {
		compared[i].weight /= weights[compared[i].hour]
	}
	return compared
}

// absurd reports whether a measurement is too far from the built-in model's
// centre. What was learned has no say, or a failing sensor could move the bar.
func (p *profile) absurd(measured, builtInCentre float64) bool {
	return !(math.Abs(measured-builtInCentre) <= absurdDistance*math.Hypot(p.spread, p.siteBias))
}

// learn adds a day's comparisons, unless the day is absurd.
func (m *metricEvidence) learn(p *profile, site *siteErrors, compared []comparison) bool {
	all := len(compared)
	compared = slices.DeleteFunc(compared, func(c comparison) bool { return p.absurd(c.measured, c.learned.centre-c.learned.bias) })
	if float64(all-len(compared)) > absurdShare*float64(all) {
		return false
	}
	m.fade(keptDaily)
	for i := range compared {
		c := &compared[i]
		off := c.measured - c.learned.centre
		m.addError(p, site, &c.learned, off, c.weight)
		if before := &compared[max(0, i-1)]; before.sheet == c.sheet && before.hour == c.hour-1 {
			m.addChange(site, &c.learned, off-(before.measured-before.learned.centre), c.weight)
		}
	}
	return true
}

// gauge holds back a dry spell's evidence until rain shows that the gauge works.
// A dead gauge reads as a desert does, and both keep the built-in model of rain.
type gauge struct {
	Held sums

	// Missed is how many hours of the spell were more likely wet than dry.
	Missed float64
}

// learn adds a day's comparisons, and reports whether any reached the evidence.
func (g *gauge) learn(m *metricEvidence, compared []comparison) bool {
	const (
		deadAfter = 24 // missed hours

		// So many wet hours, where so small a share were expected, are a fault.
		absurdWetHours, absurdExpected = 12, 0.1
	)
	var day sums
	var wetHours, expected, missed float64
	for i := range compared {
		c := &compared[i]
		chance, wet := max(1e-4, min(c.learned.wet, 1-1e-4)), 0.0
		switch builtIn := logistic(math.Log(chance/(1-chance)) - c.learned.bias); {
		case c.measured > 0:
			wet, wetHours, expected = 1, wetHours+c.weight, expected+c.weight*builtIn
		case builtIn > 0.5:
			missed += c.weight
		}
		// This is a step of Newton's method for the log odds.
		variance := chance * (1 - chance)
		day.add(&c.learned.terms, c.learned.bias+(wet-chance)/variance, c.weight*variance/profiles[precipIndex].hoursAlike)
	}
	switch {
	case wetHours == 0:
		g.Held.merge(&day)
		g.Missed += missed
		return false
	case wetHours >= absurdWetHours && expected < absurdExpected*wetHours:
		return false
	case g.Missed < deadAfter:
		day.merge(&g.Held)
	}
	*g = gauge{}
	m.fade(precipKeptDaily)
	m.Bias.merge(&day)
	return true
}
