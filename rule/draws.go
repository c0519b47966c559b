package rule

import (
	"fmt"
	"math/bits"
	"slices"
	"sync"
)

// MaxDraws is the most draws that a [DrawSet] can tell apart.
const MaxDraws = 512

// DrawSet is a set of draws, one bit for each.
type DrawSet [MaxDraws / wordSize]uint64

// And returns the draws that are in both sets.
func (a DrawSet) And(b DrawSet) DrawSet {
	for i := range a {
		a[i] &= b[i]
	}
	return a
}

// Or returns the draws that are in either set.
func (a DrawSet) Or(b DrawSet) DrawSet {
	for i := range a {
		a[i] |= b[i]
	}
	return a
}

// Without returns the draws that are not in the other set.
func (a DrawSet) Without(b DrawSet) DrawSet {
	for i := range a {
		a[i] &^= b[i]
	}
	return a
}

// Has reports whether a draw, counted from 0, is in the set.
func (a DrawSet) Has(draw int) bool { return a[draw/wordSize]>>(draw%wordSize)&1 != 0 }

// Count returns the number of draws in the set.
func (a DrawSet) Count() (n int) {
	for _, word := range a {
		n += bits.OnesCount64(word)
	}
	return n
}

// Draws is many ways in which one forecast might turn out. Rules are judged on
// all of them at once. It is safe for concurrent use.
type Draws struct {
	x     *Series
	count int
	all   DrawSet
	draw  func(Metric, int) []float64

	mu   sync.Mutex
	rows [metricCount][]drawnHour // by slot
}

// drawnHour is one metric's values in one hour, by draw.
type drawnHour struct {
	values []float64 // nil if they are all as forecast
	asked  bool
}

// NewDraws returns count draws of a forecast. It panics if count is not from 1
// to [MaxDraws].
//
// draw returns a source metric's value in each draw, for an hour counted from
// the first of [Series.Bounds]. NaN is missing, and nil leaves the hour as
// forecast. It is called when a rule first reads that hour, by one goroutine at
// a time, and what it returns must not change afterwards.
func NewDraws(x *Series, count int, draw func(m Metric, hour int) []float64) *Draws {
	if count < 1 || count > MaxDraws {
		panic(fmt.Sprintf("rule: %d draws, want 1 to %d", count, MaxDraws))
	}
	d := &Draws{x: x, count: count, draw: draw}
	for i := range d.all {
		d.all[i] = lowBits(count - i*wordSize)
	}
	return d
}

// row returns a metric's values in a slot, or nil if they are all as forecast.
// The caller holds the lock.
func (d *Draws) row(m *definition, slot int) []float64 {
	if m.id == customID || m.inputs == 0 || slot < 0 || !d.x.holds(slot, slot+1) {
		return nil
	}
	if d.rows[m.id] == nil {
		d.rows[m.id] = make([]drawnHour, d.x.slots)
	}
	row := &d.rows[m.id][slot]
	switch {
	case row.asked:
	case m.id < sourceCount:
		*row = drawnHour{d.draw(m.id, slot), true}
	default:
		*row = drawnHour{d.derive(m, slot), true}
	}
	return row.values
}

// derive works out a metric from the draws of its inputs.
func (d *Draws) derive(m *definition, slot int) []float64 {
	air, moisture := &metrics[Temperature], &metrics[m.id.moisture()]
	if d.row(air, slot) == nil && d.row(moisture, slot) == nil {
		return nil
	}
	airs, moistures := d.fullRow(air, slot), d.fullRow(moisture, slot)
	values := make([]float64, d.count)
	for i := range values {
		values[i] = m.derive(airs[i], moistures[i])
	}
	return values
}

// fullRow is row with the forecast's value repeated in place of nil.
func (d *Draws) fullRow(m *definition, slot int) []float64 {
	if values := d.row(m, slot); values != nil {
		return values[:d.count]
	}
	return slices.Repeat([]float64{d.x.value(m, slot)}, d.count)
}

// matching returns the draws whose value is in the set.
func (d *Draws) matching(set intervals, values []float64) (found DrawSet) {
	for from := 0; from < d.count; from += wordSize {
		word := values[from:min(from+wordSize, d.count)]
		found[from/wordSize] = set.bits(word, word)
	}
	return found
}

func (d *Draws) allIf(condition bool) DrawSet {
	if condition {
		return d.all
	}
	return DrawSet{}
}
