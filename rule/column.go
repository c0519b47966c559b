package rule

import (
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weatherwake/weatherwake/internal/astro"
)

// column is one metric's values by slot. NaN is missing.
type column struct {
	values    []float64
	low, high []float64                  // within each hour; the same as values unless the metric is swept
	running   atomic.Pointer[[]subtotal] // made when a sum first needs it
}

// subtotal covers the slots before its own.
type subtotal struct {
	steps int64
	known int
}

func blank(slots int) []float64 { return slices.Repeat([]float64{math.NaN()}, slots) }

// column returns the values of m. Goroutines that race to build a column
// build the same one, so it does not matter whose is kept.
func (x *Series) column(d *definition) *column {
	if d.id == customID {
		return x.customColumn(d)
	}
	c := x.columns[d.id].Load()
	if c != nil {
		return c
	}
	c = x.layOut(d)
	x.columns[d.id].Store(c)
	return c
}

func (x *Series) layOut(d *definition) *column {
	values := blank(x.slots)
	c := &column{values: values, low: values, high: values}
	if d.id.swept() {
		c.low, c.high = blank(x.slots), blank(x.slots)
	}
	for i := range x.hours {
		slot := i
		if x.gaps != nil {
			slot = x.slotAt(x.hours[i].Start)
		}
		switch {
		case d.id == customID:
			if v, ok := x.hours[i].custom.value(d.name); ok && d.plausible(v) {
				c.values[slot] = v
			}
		case d.id.swept():
			c.low[slot], c.values[slot], c.high[slot] = d.id.sweep(x.start(slot), x.place)
		case d.id >= sourceCount:
			c.values[slot] = x.compute(d.id, slot)
		default:
			if v, ok := x.hours[i].Value(d.id); ok {
				c.values[slot] = v
			}
		}
	}
	return c
}

// customColumn is a list of the columns of a source's own metrics.
type customColumn struct {
	*column
	metric row
	next   *customColumn
}

func (x *Series) customColumn(d *definition) *column {
	first := x.custom.Load()
	for c := first; c != nil; c = c.next {
		if c.metric == d.row {
			return c.column
		}
	}
	added := &customColumn{x.layOut(d), d.row, first}
	x.custom.Store(added) // a column lost in a race is laid out again
	return added.column
}

// value is NaN outside the series.
func (x *Series) value(d *definition, slot int) float64 {
	if slot < 0 || slot >= x.slots {
		return math.NaN()
	}
	return x.column(d).values[slot]
}

// computedDecimals is finer than any of the formulas is accurate.
const computedDecimals = 2

func (x *Series) compute(m Metric, slot int) float64 {
	start, at := x.start(slot), x.place
	switch m {
	case LocalTime:
		hour, minute, _ := start.In(at.Zone).Clock()
		return metrics[m].round(hoursOf(hour*60 + minute))
	case Weekday:
		return float64((start.In(at.Zone).Weekday() + 6) % 7) // from Monday
	case Date:
		return float64(dayNumber(start.In(at.Zone)))
	case MoonIllumination:
		return roundTo(astro.MoonIllumination(start.Add(time.Hour/2)), computedDecimals)
	default:
		return metrics[m].derive(x.value(&metrics[Temperature], slot), x.value(&metrics[m.moisture()], slot))
	}
}

// derive works out a metric from the temperature and from its [Metric.moisture].
func (d *definition) derive(air, moisture float64) float64 {
	if d.id == DewSpread {
		return d.round(air - moisture)
	}
	depression := roundTo(wetBulbDepression(air, moisture), computedDecimals)
	if d.id == WetBulb {
		return d.round(air - depression)
	}
	return depression
}

// wetBulbDepression returns how far the wet bulb is below the air, in °C.
//
// It solves the psychrometer equation, e = es(wet) - A p (air - wet), by
// Newton's method at sea-level pressure. A and the Magnus formula for es are
// those of the WMO Guide to Instruments and Methods of Observation (WMO-No. 8),
// volume I, annex 4.B. Unlike a fitted curve, it holds in frost and dry air.
func wetBulbDepression(air, humidity float64) float64 {
	const ap, b, c = 6.53e-4 * 1013.25, 17.62, 243.12
	saturation := func(t float64) float64 { return 6.112 * math.Exp(b*t/(c+t)) }
	wet, es := air, saturation(air)
	vapour := es * humidity / 100
	for range 10 {
		cooling := ap * (1 + 0.000944*wet)
		step := (es - cooling*(air-wet) - vapour) / (es*b*c/((c+wet)*(c+wet)) + cooling)
		wet -= step
		if math.Abs(step) < 0.01 || math.IsNaN(step) {
			break
		}
		es = saturation(wet)
	}
	return air - wet
}

// total adds the known values of m from one slot up to another, in constant time.
func (x *Series) total(m *definition, from, to int) tally {
	running := x.column(m).subtotals(m)
	lo, hi := running[max(0, min(from, x.slots))], running[max(0, min(to, x.slots))]
	return tally{float64(hi.steps - lo.steps), hi.known - lo.known}
}

func (c *column) subtotals(m *definition) []subtotal {
	if running := c.running.Load(); running != nil {
		return *running
	}
	running := make([]subtotal, len(c.values)+1)
	for i, v := range c.values {
		running[i+1] = running[i]
		if !math.IsNaN(v) {
			running[i+1].steps += int64(m.steps(v))
			running[i+1].known++
		}
	}
	c.running.Store(&running)
	return running
}

// roundTotal rounds more coarsely than values are stored, so that 1 mm spread
// over six hours adds up to 1 mm again. A trace never becomes nothing.
func roundTotal(v float64) float64 {
	if rounded := roundTo(v, 4); rounded != 0 {
		return rounded
	}
	return v
}
