package confidence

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
func (l *Learner) addTotals(s *sheet) {
	today := s.first.Unix() / daySeconds
	for day := today; day <= today+1; day++ {
		total := l.totalOf(day)
		if total.Number != day {
			*total = dayTotal{Number: day}
		}
		for index := range total.Hours {
			var hours hourSet
			sum := 0.0
			for hour := range 24 {
				if slot, ok := s.slotOf(day, hour); ok && !total.Hours[index].has(hour) {
					if p, ok := s.predict(&Default().file.Errors[index], slot); ok {
						hours, sum = hours|1<<hour, sum+p.centre
					}
				}
			}
			if hours.count() >= minReadings {
				total.Hours[index] |= hours
				total.Centres[index] += sum
			}
		}
	}
}

// learnTotal compares the gathered day's mean with the mean of its forecasts,
// and reports whether that taught anything.
func (l *Learner) learnTotal(index int) bool {
	const mostMissing = 2 // hours; with more, the two means are not of the same weather
	day, total := &l.state.Day, l.totalOf(l.state.Day.Number)
	if index == precipIndex || total.Number != day.Number {
		return false
	}
	p, hours := &profiles[index], total.Hours[index]
	both := hours & day.Known[index]
	if both.count() < max(minReadings, hours.count()-mostMissing) {
		return false
	}
	measured := 0.0
	for hour, v := range day.Values[index] {
		if both.has(hour) {
			measured += scaled(p.metric, v) / float64(both.count())
		}
	}
	expected := total.Centres[index] / float64(hours.count())
	if p.absurd(measured, expected) {
		return false
	}
	m := &l.state.Evidence[index]
	m.fade(keptDaily)
	m.Bias.add(&siteTerms{1, p.standard(expected)}, measured-expected, float64(both.count())/p.hoursAlike/(p.spread*p.spread))
	return true
}
