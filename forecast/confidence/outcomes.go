package confidence

import (
	"math"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// trace is the least precipitation that an outcome has, if it has any, in mm.
const trace = 0.01

// Outcomes is the weather that might follow one forecast. Share it between the
// wakes on a site: it draws each metric once, when a rule first reads it, and
// then holds 3 KiB for each hour of that metric. It is safe for concurrent use.
type Outcomes struct {
	model  *Model
	series *rule.Series
	madeAt time.Time

	mu      sync.Mutex
	sheet   *sheet
	columns map[rule.Metric][]float64 // one draw after another
	worlds  map[rule.Metrics][]*rule.Series
}

// Outcomes returns what might follow a forecast that was made, or fetched, at
// madeAt. The same arguments always give the same outcomes.
func (m *Model) Outcomes(x *rule.Series, madeAt time.Time) *Outcomes {
	return &Outcomes{model: m, series: x, madeAt: madeAt}
}

// Chance returns the chance that the rules hold for the window of forHours from
// start. It is never 0 or 1 unless the rules are on exact metrics alone.
//
// A value that the forecast lacks is lacking in every outcome. Ask
// [Model.Supports] first: a metric with no error model is taken as forecast.
func (o *Outcomes) Chance(rules *rule.Set, forHours int, start time.Time) float64 {
	return o.share(rules, func(x *rule.Series) bool { return rules.Judge(x, start, forHours) == rule.Holds })
}

// ChanceOfAny returns the chance that at least one of the windows that q asks
// for holds, whether or not the forecast shows one: that it freezes at some
// time tonight, say. Hours beyond the forecast's end hold no window.
func (o *Outcomes) ChanceOfAny(rules *rule.Set, q rule.Search) float64 {
	return o.share(rules, func(x *rule.Series) bool {
		_, found := rules.Find(x, q)
		return found
	})
}

// share returns the share of outcomes that pass a test on the rules' metrics.
func (o *Outcomes) share(rules *rule.Set, passes func(*rule.Series) bool) float64 {
	uncertain := rules.Needs(1).Metrics & o.model.modelled
	if uncertain == 0 {
		if passes(o.series) {
			return 1
		}
		return 0
	}
	passed := 0.0
	for _, world := range o.worldsFor(uncertain) {
		if passes(world) {
			passed++
		}
	}
	return (passed + 0.5) / (draws + 1) // no sample shows that a thing is certain
}

// worldsFor returns a series for each draw, in which the metrics are as drawn.
func (o *Outcomes) worldsFor(metrics rule.Metrics) []*rule.Series {
	o.mu.Lock()
	defer o.mu.Unlock()
	if worlds, ok := o.worlds[metrics]; ok {
		return worlds
	}
	if o.sheet == nil {
		o.sheet = newSheet(o.series, o.madeAt, &o.model.file)
		o.columns, o.worlds = map[rule.Metric][]float64{}, map[rule.Metrics][]*rule.Series{}
	}
	for i, e := range o.model.file.Errors {
		if m := e.Metric.Metric; metrics.Has(m) && o.columns[m] == nil {
			o.columns[m] = o.sheet.draw(&e, &o.model.ranks()[i])
		}
	}
	worlds, columns, slots := make([]*rule.Series, draws), map[rule.Metric][]float64{}, o.sheet.slots
	for draw := range worlds {
		for m := range metrics.All() {
			columns[m] = o.columns[m][draw*slots:][:slots]
		}
		worlds[draw] = o.series.With(columns)
	}
	o.worlds[metrics] = worlds
	return worlds
}

// draw returns every draw of one metric.
func (s *sheet) draw(e *errorModel, order *ranks) []float64 {
	const length = len(ranks{})
	// Paths are counted from the forecast, not from its first hour, so that a
	// window's chance does not depend on how many past hours were fetched.
	offset := int(math.Floor(s.first.Sub(s.madeAt).Hours()))%length + length

	// Eight slots at a time fill a whole cache line of each draw.
	var block [8][draws]float64
	values, terms := make([]float64, draws*s.slots), make([]float64, 0, 64)
	for from := 0; from < s.slots; from += len(block) {
		count := min(len(block), s.slots-from)
		for i := range count {
			s.quantiles(&block[i], e, from+i, terms)
		}
		for draw := range draws {
			into, at := values[draw*s.slots+from:][:count], (draw*drawHours+offset+from)%length
			for i := range into {
				into[i] = block[i][order[at]]
				if at++; at == length {
					at = 0
				}
			}
		}
	}
	return values
}

// quantiles fills in the value for each rank in one slot.
func (s *sheet) quantiles(into *[draws]float64, e *errorModel, slot int, scratch []float64) {
	own := e.Metric.Metric
	for i := range e.Regressions {
		r := &e.Regressions[i]
		terms, ok := s.terms(scratch[:0], own, r.With, slot)
		if !ok {
			continue
		}
		// Past the fitted leads there is no evidence, so skill is assumed to fade.
		beyond := max(1, s.lead(slot)/s.file.Horizon)
		centre, spread := dot(r.Centre, terms), boundedExp(dot(r.Spread, terms))
		expected, _ := s.series.Value(own, s.start(slot))
		if own == rule.Precip {
			wet := e.WetShare + (logistic(dot(r.Wet, terms))-e.WetShare)/beyond
			// A downpour beyond any that was fitted is scaled up, not cut down.
			heavier := math.Log(max(1, expected/max(trace, s.file.Ranges[e.Metric][1])))
			fillAmounts(into, wet, centre+heavier, spread, r.Bands[0].Shape)
		} else {
			level := scaled(own, expected) + centre
			blend(into, r.Bands, level)
			toValues(into, own, level, spread*math.Sqrt(beyond))
		}
		return
	}
	for rank := range into {
		into[rank] = math.NaN()
	}
}

// toValues turns distances from a centre, in spreads, into values of m.
func toValues(into *[draws]float64, m rule.Metric, centre, spread float64) {
	info, isRoot := m.Info(), rooted(m)
	for rank, distance := range into {
		v := centre + spread*distance
		if isRoot {
			v *= math.Abs(v)
		} else {
			v *= 10
		}
		switch {
		case v < info.Min:
			v = info.Min
		case v > info.Max:
			v = info.Max
		}
		into[rank] = v
	}
}

func fillAmounts(into *[draws]float64, wet, centre, spread float64, shape []float64) {
	most := rule.Precip.Info().Max
	clear(into[:])
	for rank := draws - 1; rank >= 0 && rankShare(rank) > 1-wet; rank-- {
		score := normalScore(1 - (1-rankShare(rank))/wet)
		into[rank] = max(trace, min(boundedExp(centre+spread*shapeAt(shape, max(score, -lastKnot))), most))
	}
}
