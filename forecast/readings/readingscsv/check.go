package readingscsv

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast/readings"
	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

// checkRepeats refuses two values of one metric at one time, since neither can be preferred.
func checkRepeats(rows []row) error {
	var first *row
	var seen rule.Hour
	for i := range rows {
		r := &rows[i]
		if first == nil || !first.Time().Equal(r.Time()) {
			first, seen = r, r.Values
			continue
		}
		for m := range r.Values.Metrics().All() {
			v, _ := r.Values.Value(m)
			if before, ok := seen.Value(m); ok && before != v {
				return fmt.Errorf("lines %d and %d give different values of %s for %s; keep one",
					first.line, r.line, m, r.Time().Format(time.RFC3339))
			}
			seen.Set(m, v)
		}
	}
	return nil
}

// checkFahrenheit refuses a summer in °F under a name in °C, of which only the nights would be kept.
func checkFahrenheit(rows []row) error {
	tooHot := 0
	for _, r := range rows {
		if r.tooHot {
			tooHot++
		}
	}
	if 4*tooHot > len(rows) {
		return errors.New("many of its temperatures are over 65 °C; if they are in °F, say so with --column 'HEADING=temperature_f'")
	}
	return nil
}

// usualStep returns the median time between rows, or an hour if there is only one.
func usualStep(rows []row) time.Duration {
	var gaps []time.Duration
	for i := 1; i < len(rows); i++ {
		if gap := rows[i].Time().Sub(rows[i-1].Time()); gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return time.Hour
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}

// checkStep refuses rows whose gusts and amounts could belong to any of several hours.
func checkStep(rows []row, timing readings.Timing) error {
	ofPeriod := func(r row) bool {
		return r.Values.Metrics()&rule.MetricsOf(rule.WindGust, rule.Precip, rule.Snow, rule.ET0) != 0
	}
	if timing == readings.Ending && usualStep(rows).Round(10*time.Minute) > time.Hour && slices.ContainsFunc(rows, ofPeriod) {
		return errors.New(`the readings are over an hour apart; if each row is one hour, name the column of times "start"`)
	}
	return nil
}

// checkRain refuses a column that is named as each row's own rain, and looks like
// a running total or a sliding hour. Adding those up would give many times the rain.
func (c *columns) checkRain(rows []row) error {
	i := slices.IndexFunc(c.values, func(v valueColumn) bool { return v.metric == rule.Precip && v.counts == 0 && !v.isOwnSum })
	if i < 0 {
		return nil
	}
	var amounts []float64
	for _, r := range rows {
		if mm, ok := r.Values.Value(rule.Precip); ok {
			amounts = append(amounts, mm)
		}
	}
	step := usualStep(rows)
	if !seldomFalls(amounts, step) && !lastsAnHour(amounts, step) {
		return nil
	}
	column := c.values[i]
	flag := column.heading + "=precip_mm"
	if column.unit == units.Inches {
		flag = column.heading + "=precip_in"
	}
	return fmt.Errorf("column %q looks like a running total or a sliding hour, and not like the rain of each row; "+
		"say which it is with --column %q, --column %q or --column %q", column.heading, flag+":total", flag+":last_hour", flag+":each")
}

// denseStep is the longest step at which real rain does not stay the same for an hour.
const denseStep = 15 * time.Minute

// seldomFalls reports whether most wet rows are in long stretches that never fall, as a total's are.
func seldomFalls(amounts []float64, step time.Duration) bool {
	const oneTipMM = 0.3 // steady light rain does tip a bucket once in every row
	leastRows := max(8, int(45*time.Minute/step))
	wet, inStretches := 0, 0
	for first, i := 0, 0; i < len(amounts); i++ {
		if amounts[i] == 0 {
			first = i + 1
			continue
		}
		wet++
		if i+1 < len(amounts) && amounts[i+1] >= amounts[i] {
			continue
		}
		if length := i + 1 - first; length >= leastRows && amounts[i] > oneTipMM && (step <= denseStep || amounts[i] > amounts[first]) {
			inStretches += length
		}
		first = i + 1
	}
	return 2*inStretches > wet
}

// lastsAnHour reports whether there are several wet spells and none is under an
// hour, as under a sliding hour. A real gauge's last tips come singly.
func lastsAnHour(amounts []float64, step time.Duration) bool {
	const leastSpells = 3
	spells, length := 0, 0
	for i, mm := range amounts {
		switch {
		case mm > 0:
			length++
		case length == 0, length == i: // dry, or a spell that began before the file
			length = 0
		case time.Duration(length+1)*step < time.Hour:
			return false
		default:
			spells, length = spells+1, 0
		}
	}
	return step <= denseStep && spells >= leastSpells
}
