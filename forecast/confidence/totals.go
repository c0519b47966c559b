package confidence

import (
	"math"
	"time"
)

// dayTotal sums what was forecast for one day, for a source whose forecasts may
// not be kept. Hours join it at least minReadings at a time, so that no hour's
// forecast can be read from it.
type dayTotal struct {
	Number  int64
	Hours   [precipIndex]hourSet
	Centres [precipIndex]float64 // of the built-in model
}

func (l *Learner) totalOf(day int64) *dayTotal {
	return &l.state.Totals[uint64(day)%uint64(len(l.state.Totals))]
}

// addTotals adds the hours of today and tomorrow that no earlier forecast gave.
func (l *Learner) addTotals(g *grid) {
	today := g.first.Unix() / daySeconds
	for number := today; number <= today+1; number++ {
		total := l.totalOf(number)
		if total.Number != number {
			*total = dayTotal{Number: number}
		}
		for index := range total.Hours {
			total.add(index, g)
		}
	}
}

func (t *dayTotal) add(index int, g *grid) {
	var hours hourSet
	sum := 0.0
	for hour := range 24 {
		slot, ok := g.slotAt(time.Unix(t.Number*daySeconds+int64(hour)*hourSeconds, 0))
		if !ok || t.Hours[index].has(hour) {
			continue
		}
		if d, ok := g.distribution(&builtInErrors()[index], slot); ok {
			hours |= 1 << hour
			sum += d.centre
		}
	}
	if hours.count() >= minReadings {
		t.Hours[index] |= hours
		t.Centres[index] += sum
	}
}

// learnTotal compares the gathered day's mean with the mean of its forecasts,
// and reports whether that taught anything.
func (l *Learner) learnTotal(index int, v *evidence) bool {
	const mostMissing = 2 // hours; with more, the two means are not of the same weather
	day, total := &l.state.Day, l.totalOf(l.state.Day.Number)
	if index >= len(total.Hours) || total.Number != day.Number {
		return false
	}
	p, hours := &profiles[index], total.Hours[index]
	both := hours & day.Known[index]
	if both.count() < max(minReadings, hours.count()-mostMissing) {
		return false
	}
	measured := 0.0
	for hour := range 24 {
		if both.has(hour) {
			measured += scaled(p.metric, (day.Low[index][hour]+day.High[index][hour])/2) / float64(both.count())
		}
	}
	expected := total.Centres[index] / float64(hours.count())
	if !(math.Abs(measured-expected) <= p.absurd) {
		return false
	}
	v.beginDay(keptDaily)
	terms := siteTerms{constantTerm: 1, levelTerm: p.standard(expected), nightTerm: 0.5}
	v.Bias.add(terms[:], measured-expected, float64(both.count())/p.hoursAlike/(p.spread*p.spread))
	return true
}
