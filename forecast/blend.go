package forecast

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// stormReach is how many hours apart two models may place the same storm.
	stormReach = 2

	// leastAmount is the smallest amount of rain or snow that services state.
	leastAmount = 0.1
)

// stormLevels are the values from which a peak is a storm, which a mean must not flatten.
var stormLevels = map[rule.Metric]float64{
	rule.WindGust: 45, rule.WindSpeed: 30, rule.WindSpeed80m: 45, rule.WindSpeed120m: 45, rule.Precip: 2.5, rule.Snow: 1,
}

// Blend returns the members' hours as one forecast, in which they weigh equally.
// A value is the mean of the members that have it, except that:
//
//   - thunder, hail or freezing rain in any member stands, as does the highest chance of thunder;
//   - a storm that the members place up to two hours apart keeps its strength;
//   - a trace of rain or snow that only a minority shows is left to the chance.
func Blend(members []Member) []rule.Hour {
	b := newBlender(members)
	for m := range b.metrics.All() {
		columns := b.columns(m)
		combine := combinerOf(m)
		blended := make([]float64, len(b.hours))
		var values []float64
		for i := range b.hours {
			values = appendKnown(values[:0], columns, i)
			blended[i] = math.NaN()
			if len(values) > 0 {
				blended[i] = combine(values, &b.hours[i])
			}
		}
		if level, ok := stormLevels[m]; ok {
			blended = keepStorms(blended, columns, level, m.Info().Kind == rule.Amount)
		}
		for i, v := range blended {
			b.hours[i].Set(m, v)
		}
	}
	return b.hours
}

// blender lines up the members' hours.
type blender struct {
	members []Member
	metrics rule.Metrics
	hours   []rule.Hour // every hour that any member has, ascending
	places  [][]int     // by member and its hour: the index in hours
}

func newBlender(members []Member) *blender {
	b := &blender{members: members, places: make([][]int, len(members))}
	byStart := func(h rule.Hour, start time.Time) int { return h.Start.Compare(start) }
	find := func(start time.Time, guess int) (int, bool) {
		if guess < len(b.hours) && b.hours[guess].Start.Equal(start) {
			return guess, true
		}
		return slices.BinarySearchFunc(b.hours, start, byStart)
	}
	for _, member := range members {
		b.metrics |= rule.MetricsIn(member.Hours)
		for i := range member.Hours {
			// The first member's hour is copied, for the metrics that a source declares itself.
			if at, found := find(member.Hours[i].Start, i); !found {
				b.hours = slices.Insert(b.hours, at, member.Hours[i])
			}
		}
	}
	for k, member := range members {
		b.places[k] = make([]int, len(member.Hours))
		for i := range member.Hours {
			b.places[k][i], _ = find(member.Hours[i].Start, i)
		}
	}
	return b
}

// columns returns a metric's values by member and hour, with NaN for a missing one.
func (b *blender) columns(m rule.Metric) [][]float64 {
	columns := make([][]float64, len(b.members))
	for k, member := range b.members {
		columns[k] = slices.Repeat([]float64{math.NaN()}, len(b.hours))
		for i := range member.Hours {
			if v, ok := member.Hours[i].Value(m); ok {
				columns[k][b.places[k][i]] = v
			}
		}
	}
	return columns
}

func appendKnown(to []float64, columns [][]float64, hour int) []float64 {
	for _, column := range columns {
		if !math.IsNaN(column[hour]) {
			to = append(to, column[hour])
		}
	}
	return to
}

// combinerOf returns how to make one value of the members' values. The hour that
// it is given has the amount of precipitation blended already.
func combinerOf(m rule.Metric) func(values []float64, h *rule.Hour) float64 {
	info := m.Info()
	switch {
	case m == rule.ThunderProbability || m == rule.Warning:
		return func(values []float64, _ *rule.Hour) float64 { return slices.Max(values) }
	case m == rule.Precip || m == rule.Snow:
		return meanAmount
	case info.Kind == rule.Direction:
		return meanDirection
	case info.Kind == rule.Category:
		severities := make([]rule.Severity, len(info.Categories))
		for i, name := range info.Categories {
			severities[i] = rule.SeverityOf(name)
		}
		return func(values []float64, h *rule.Hour) float64 { return typicalCategory(values, severities, h) }
	}
	return func(values []float64, _ *rule.Hour) float64 { return hundredths(mean(values)) }
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// hundredths rounds a mean, so that messages do not show a third's endless decimals.
func hundredths(v float64) float64 { return math.Round(v*100) / 100 }

func meanAmount(values []float64, _ *rule.Hour) float64 {
	wet := 0
	for _, v := range values {
		if v > 0 {
			wet++
		}
	}
	amount := mean(values)
	if amount < leastAmount && 2*wet < len(values) {
		return 0
	}
	return max(0.01, hundredths(amount))
}

func meanDirection(values []float64, _ *rule.Hour) float64 {
	var east, north float64
	for _, degrees := range values {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		east += sin
		north += cos
	}
	return math.Mod(math.Round(math.Atan2(east, north)*180/math.Pi)+360, 360)
}

// typicalCategory returns the worst name if that is dangerous, and otherwise the
// middle one: in a wet hour, of those that tell of something falling.
func typicalCategory(values []float64, severities []rule.Severity, h *rule.Hour) float64 {
	severity := func(v float64) rule.Severity { return severities[int(v)] }
	slices.SortFunc(values, func(a, b float64) int { return cmp.Or(cmp.Compare(severity(a), severity(b)), cmp.Compare(a, b)) })
	if worst := values[len(values)-1]; severity(worst) >= rule.SeverityFreezingRain {
		return worst
	}
	amount, _ := h.Value(rule.Precip)
	firstWet := slices.IndexFunc(values, func(v float64) bool { return severity(v) >= rule.SeverityLightRain })
	if amount > 0 && firstWet > 0 {
		values = values[firstWet:]
	}
	return values[len(values)/2]
}

// keepStorms raises the means where the members agree on a storm's strength but
// not on its hour. A wind is raised in each hour in which some member has the
// storm. An amount is raised in one hour only, at the cost of the hours around,
// so that sums stay near the members' own.
func keepStorms(means []float64, columns [][]float64, level float64, isAmount bool) []float64 {
	raised := slices.Clone(means)
	for hour := range means {
		strongest := 0.0
		for _, column := range columns {
			strongest = max(strongest, peak(column, hour, hour+1))
		}
		if strongest < level {
			continue
		}
		from, until := max(0, hour-stormReach), min(len(means), hour+stormReach+1)
		var peaks []float64
		for _, column := range columns {
			if !math.IsNaN(column[hour]) {
				peaks = append(peaks, peak(column, from, until))
			}
		}
		storm := hundredths(min(strongest, mean(peaks)))
		switch {
		case storm < level || storm <= means[hour]:
		case !isAmount:
			raised[hour] = storm
		case means[hour] > peak(means, from, hour) && means[hour] >= peak(means, hour, until):
			gather(raised[from:until], hour-from, storm)
		}
	}
	return raised
}

// peak returns the highest known value of some hours, or 0.
func peak(values []float64, from, until int) (highest float64) {
	for _, v := range values[from:until] {
		if v > highest {
			highest = v
		}
	}
	return highest
}

// gather raises one hour's amount, and takes as much from the others, which stay wet.
func gather(amounts []float64, hour int, amount float64) {
	const mostTaken = 0.75
	others := 0.0
	for i, v := range amounts {
		if i != hour && v > 0 {
			others += v
		}
	}
	kept := 1 - min(mostTaken, (amount-amounts[hour])/others)
	for i, v := range amounts {
		if v > 0 {
			amounts[i] = max(0.01, hundredths(v*kept))
		}
	}
	amounts[hour] = amount
}
