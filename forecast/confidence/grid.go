package confidence

import (
	"math"
	"time"

	"github.com/weatherwake/weatherwake/internal/astro"
	"github.com/weatherwake/weatherwake/rule"
)

// The hours to either side that bear on an hour, since weather often comes as
// forecast but early or late.
const (
	nearHours = 2
	wideHours = 6
)

// hourly gives a forecast's values, as a [rule.Series] does.
type hourly interface {
	Value(m rule.Metric, at time.Time) (float64, bool)
}

// grid is a forecast as a model reads it, with a slot for each hour. It works
// out a cell when that is first needed, so one window costs only its own hours.
type grid struct {
	model    *Model
	forecast hourly
	members  []member // empty for one run of one model
	oneModel bool     // whether the members are runs of the same model

	first, madeAt time.Time
	slots         int
	lat, lng      float64

	// ranges, if set, bound the values to those that a regression was fitted on.
	ranges map[metric][2]float64

	columns [64]*column // by metric
	suns    []float64
}

// column is one metric in every slot.
type column struct {
	weights []memberWeight
	cells   []*cell
}

// cell is one metric in one slot, scaled.
type cell struct {
	blended
	near, wide summary
	summed     bool
}

type summary struct{ mean, least, most float64 }

func (g *grid) start(slot int) time.Time { return g.first.Add(time.Duration(slot) * time.Hour) }

// slotAt returns the slot that begins within the hour from a time, or false if there is none.
func (g *grid) slotAt(hour time.Time) (int, bool) {
	slot := int(hour.Unix()/hourSeconds - g.first.Unix()/hourSeconds)
	return slot, slot >= 0 && slot < g.slots
}

// lead returns the hours from the forecast to the end of a slot.
func (g *grid) lead(slot int) float64 {
	return max(0, float64(g.first.Unix()-g.madeAt.Unix())/hourSeconds+float64(slot+1))
}

// rootLead returns the root of the lead in days, up to a horizon in hours.
func (g *grid) rootLead(slot int, horizon float64) float64 {
	return math.Sqrt(min(g.lead(slot), horizon) / 24)
}

// raw returns the forecast's own value, unscaled, or NaN if it has none.
func (g *grid) raw(m rule.Metric, slot int) float64 {
	if v, ok := g.forecast.Value(m, g.start(slot)); ok {
		return v
	}
	return math.NaN()
}

// sun returns the sun's elevation in the middle of a slot, in units of 45°.
func (g *grid) sun(slot int) float64 {
	if g.suns == nil {
		g.suns = make([]float64, g.slots)
	}
	if g.suns[slot] == 0 {
		g.suns[slot] = astro.SunElevation(g.start(slot).Add(time.Hour/2), g.lat, g.lng) / 45
	}
	return g.suns[slot]
}

// earlierSun is the sun of some hours before, which the air lags behind.
func (g *grid) earlierSun(slot int) float64 {
	const lag = 3
	if slot >= lag {
		return g.sun(slot - lag)
	}
	return astro.SunElevation(g.start(slot-lag).Add(time.Hour/2), g.lat, g.lng) / 45
}

func (g *grid) column(m rule.Metric) *column {
	if g.columns[m] == nil {
		g.columns[m] = &column{weights: g.weigh(m), cells: make([]*cell, g.slots)}
	}
	return g.columns[m]
}

// hour returns a cell whose summaries may not have been made yet.
func (g *grid) hour(m rule.Metric, slot int) *cell {
	c := g.column(m)
	if c.cells[slot] == nil {
		c.cells[slot] = &cell{blended: g.blend(m, slot, c.weights)}
	}
	return c.cells[slot]
}

// cell returns a metric in one slot, with the hours around it summed up.
func (g *grid) cell(m rule.Metric, slot int) *cell {
	c := g.hour(m, slot)
	if !c.summed {
		value := func(c *cell) float64 { return c.value }
		c.near, c.wide, c.summed = g.around(m, slot, nearHours, value), g.around(m, slot, wideHours, value), true
	}
	return c
}

// around sums up a figure of the known cells within reach of a slot.
func (g *grid) around(m rule.Metric, slot, reach int, figure func(*cell) float64) summary {
	s, count := summary{0, math.Inf(1), math.Inf(-1)}, 0.0
	for at := max(0, slot-reach); at < min(g.slots, slot+reach+1); at++ {
		c := g.hour(m, at)
		if math.IsNaN(c.value) {
			continue
		}
		v := figure(c)
		s = summary{s.mean + v, min(s.least, v), max(s.most, v)}
		count++
	}
	s.mean /= count
	return s
}

func knownOr(v, otherwise float64) float64 {
	if math.IsNaN(v) {
		return otherwise
	}
	return v
}
