package confidence

import (
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// Outcomes is the weather that might follow one forecast. Share it between the
// wakes on a site: it draws each metric once, when a rule first reads it, and
// then holds 3 KiB for each hour of that metric. It is safe for concurrent use.
type Outcomes struct {
	model    *Model
	series   *rule.Series
	madeAt   time.Time
	measured []rule.Hour

	mu      sync.Mutex
	sheet   *sheet
	columns map[rule.Metric][]float64 // one draw after another
	worlds  map[rule.Metrics][]*rule.Series
	held    map[windows][]uint16 // in how many draws the window from each slot holds
}

// windows names all the windows of one length under some rules.
type windows struct {
	rules    *rule.Set
	forHours int
}

// Outcomes returns what might follow a forecast that was made at madeAt, which
// [MadeAt] tells. The same arguments always give the same outcomes.
func (m *Model) Outcomes(x *rule.Series, madeAt time.Time) *Outcomes {
	return &Outcomes{model: m, series: x, madeAt: madeAt}
}

// Given returns the outcomes in which some hours turned out as they were
// measured. Those values are the same in every outcome, and the rest are drawn
// as before.
func (o *Outcomes) Given(measured []rule.Hour) *Outcomes {
	return &Outcomes{model: o.model, series: o.series, madeAt: o.madeAt, measured: measured}
}

// Chance returns the chance that the rules hold for the window of forHours from
// start. It is never 0 or 1 unless the rules are on exact metrics alone.
//
// A value that the forecast lacks is lacking in every outcome. A metric with
// no error model is taken as forecast; see [Model.Unmodelled].
func (o *Outcomes) Chance(rules *rule.Set, forHours int, start time.Time) float64 {
	uncertain := o.uncertain(rules)
	if uncertain == 0 {
		return certainty(rules.Judge(o.series, start, forHours) == rule.Holds)
	}
	first, end := o.series.Bounds()
	if start.Before(first) || !start.Before(end) || start.Sub(first)%time.Hour != 0 {
		return share(0)
	}
	return share(int(o.heldBySlot(windows{rules, forHours}, uncertain)[start.Sub(first)/time.Hour]))
}

// ChanceOfAny returns the chance that at least one of the windows that q asks
// for holds, whether or not the forecast shows one: that it freezes at some
// time tonight, say. Hours beyond the forecast's end hold no window.
func (o *Outcomes) ChanceOfAny(rules *rule.Set, q rule.Search) float64 {
	uncertain := o.uncertain(rules)
	if uncertain == 0 {
		_, found := rules.Find(o.series, q)
		return certainty(found)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	held := 0
	for _, world := range o.worldsFor(uncertain) {
		if _, found := rules.Find(world, q); found {
			held++
		}
	}
	return share(held)
}

func (o *Outcomes) uncertain(rules *rule.Set) rule.Metrics {
	return rules.Needs(1).Metrics & o.model.Metrics()
}

// share is never 0 or 1, since no sample shows that a thing is certain.
func share(held int) float64 { return (float64(held) + 0.5) / (draws + 1) }

func certainty(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// heldBySlot counts for all starts at once, which costs about as much as
// judging six of them one by one.
func (o *Outcomes) heldBySlot(key windows, uncertain rule.Metrics) []uint16 {
	o.mu.Lock()
	defer o.mu.Unlock()
	if held, ok := o.held[key]; ok {
		return held
	}
	worlds := o.worldsFor(uncertain)
	held, first := make([]uint16, o.sheet.slots), o.sheet.first.Unix()
	for _, world := range worlds {
		for run := range key.rules.Runs(world, rule.Search{ForHours: key.forHours}) {
			from := (run.Start.Unix() - first) / 3600
			for slot := range (run.ClearUntil.Unix()-run.End.Unix())/3600 + 1 {
				held[from+slot]++
			}
		}
	}
	o.held[key] = held
	return held
}

// worldsFor returns a series for each draw, in which the metrics are as drawn.
// The caller holds the lock.
func (o *Outcomes) worldsFor(metrics rule.Metrics) []*rule.Series {
	if worlds, ok := o.worlds[metrics]; ok {
		return worlds
	}
	if o.sheet == nil {
		o.sheet = newSheet(o.series, o.madeAt, &o.model.file)
		o.columns, o.worlds, o.held = map[rule.Metric][]float64{}, map[rule.Metrics][]*rule.Series{}, map[windows][]uint16{}
	}
	worlds, columns, slots := make([]*rule.Series, draws), map[rule.Metric][]float64{}, o.sheet.slots
	for draw := range worlds {
		for m := range metrics.All() {
			columns[m] = o.column(m)[draw*slots:][:slots]
		}
		worlds[draw] = o.series.With(columns)
	}
	o.worlds[metrics] = worlds
	return worlds
}

// column returns every draw of a modelled metric, one after another.
func (o *Outcomes) column(m rule.Metric) []float64 {
	if values, ok := o.columns[m]; ok {
		return values
	}
	switch i := o.model.file.index(m); {
	case i >= 0:
		o.columns[m] = o.sheet.draw(&o.model.file.Errors[i], o.model.ranks(i))
	case derived.Has(m):
		o.columns[m] = o.derive(m)
	default:
		i = Default().file.index(m)
		o.columns[m] = o.builtInSheet().draw(&Default().file.Errors[i], Default().ranks(i))
	}
	o.keepMeasured(o.columns[m], m)
	return o.columns[m]
}

// keepMeasured puts a metric's measured values in every draw.
func (o *Outcomes) keepMeasured(values []float64, m rule.Metric) {
	for i := range o.measured {
		v, ok := o.measured[i].Value(m)
		since := o.measured[i].Start.Sub(o.sheet.first)
		if slot := int(since / time.Hour); ok && since >= 0 && slot < o.sheet.slots {
			for at := slot; at < len(values); at += o.sheet.slots {
				values[at] = v
			}
		}
	}
}

func (o *Outcomes) builtInSheet() *sheet { return newSheet(o.series, o.madeAt, &Default().file) }
