package confidence

import (
	"iter"
	"math"
	"slices"
	"sync"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// Prediction is the weather that might follow one forecast. Share it between the
// wakes on a site: it draws each hour of a metric once, when a rule first reads
// it, and then holds 3 KiB for it. It is safe for concurrent use.
type Prediction struct {
	series   *rule.Series // the forecast, with what was measured
	measured *rule.Series
	draws    *rule.Draws
	path     int // where on the paths of errors the first slot lies

	mu     sync.Mutex
	grid   *grid
	fitted *grid // for the regressions of an old calibration
	rows   map[row][]float64
}

// row names the draws of one metric in one slot.
type row struct {
	metric rule.Metric
	slot   int
}

// Predict returns what might follow a forecast. Local time is read in zone, or
// if that is nil in UTC. Any measured values take the place of the forecast's,
// and are the same in every draw; their hours must line up with the forecast's.
// The hours that follow lean the way that the last of them erred.
// The same arguments always give the same prediction.
func (m *Model) Predict(f *forecast.Forecast, zone *time.Location, measured ...rule.Hour) *Prediction {
	place := rule.Place{Lat: f.Site.Lat, Lng: f.Site.Lng, Zone: zone}
	asForecast := rule.NewSeries(f.Hours, place)
	p := &Prediction{series: asForecast, measured: rule.NewSeries(measured, place), rows: map[row][]float64{}}
	if len(measured) > 0 {
		p.series = rule.NewSeries(overlay(f.Hours, measured), place)
	}
	p.draws = rule.NewDraws(p.series, drawCount, func(metric rule.Metric, slot int) []float64 {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.draw(metric, slot)
	})

	first, end := p.series.Bounds()
	plain := grid{
		model: m, forecast: asForecast, lat: place.Lat, lng: place.Lng,
		first: first, slots: int(end.Sub(first) / time.Hour), madeAt: madeAt(f),
	}
	p.grid = new(plain)
	for _, given := range f.Members[:min(len(f.Members), maxMembers)] {
		p.grid.members = append(p.grid.members, member{given.Model, rule.NewSeries(given.Hours, place)})
	}
	p.grid.addEarlierRuns(m.runs)
	if plain.ranges = m.file.Ranges; plain.ranges != nil {
		p.fitted = &plain
	}

	// Paths are counted from the forecast, not from its first hour, so that a window's
	// chance does not depend on how many past hours were fetched. Each site has its
	// own place on them, so that the noise of the draws does not lean one way at all.
	since := int(math.Floor(first.Sub(plain.madeAt).Hours()))
	p.path = int(seedOf(f.Site.Cell().String())%pathHours) + since%pathHours + pathHours
	return p
}

// madeAt returns the time from which a forecast's leads count: when it was
// issued, or if the source does not say, when it was fetched.
func madeAt(f *forecast.Forecast) time.Time {
	if f.IssuedAt.IsZero() || f.IssuedAt.After(f.FetchedAt) {
		return f.FetchedAt
	}
	return f.IssuedAt
}

// overlay returns ascending hours with the measured values in place of their own.
func overlay(hours, measured []rule.Hour) []rule.Hour {
	hours = slices.Clone(hours)
	for _, read := range measured {
		i, found := slices.BinarySearchFunc(hours, read.Start, func(h rule.Hour, start time.Time) int { return h.Start.Compare(start) })
		if !found {
			hours = slices.Insert(hours, i, rule.Hour{Start: read.Start})
		}
		for m := range read.Metrics().All() {
			v, _ := read.Value(m)
			hours[i].Set(m, v)
		}
	}
	return hours
}

// Follow makes each draw err, hour by hour, as the same draw of another prediction
// does. It must come before any other use.
func (p *Prediction) Follow(lead *Prediction) {
	p.path = lead.path + int(p.grid.first.Sub(lead.grid.first).Hours())%pathHours + pathHours
}

// Forecast returns the forecast's own hours, with any that were measured.
func (p *Prediction) Forecast() *rule.Series { return p.series }

// Held returns the draws in which the rules hold for the window of forHours from
// start. A draw is the same weather whatever the rules, so the sets of several
// windows can be combined; [Share] then gives the chance.
//
// A value that the forecast lacks is lacking in every draw. A metric with no
// error model is taken as forecast; see [Model.Unmodelled].
func (p *Prediction) Held(rules *rule.Set, forHours int, start time.Time) rule.DrawSet {
	return rules.Held(p.draws, start, forHours)
}

// HeldEach is [Prediction.Held] for every start that q asks for, in linear time.
func (p *Prediction) HeldEach(rules *rule.Set, q rule.Search) iter.Seq2[time.Time, rule.DrawSet] {
	return rules.HeldEach(p.draws, q)
}

// Chance returns the chance that the rules hold for the window of forHours from
// start. It is never 0 or 1 unless no rule reads the weather.
func (p *Prediction) Chance(rules *rule.Set, forHours int, start time.Time) float64 {
	return p.ChanceOf(rules, p.Held(rules, forHours, start))
}

// ChanceOfAny returns the chance that at least one of the windows that q asks
// for holds, whether or not the forecast shows one: that it freezes at some
// time tonight, say. Hours beyond the forecast's end hold no window.
func (p *Prediction) ChanceOfAny(rules *rule.Set, q rule.Search) float64 {
	var some rule.DrawSet
	for _, held := range p.HeldEach(rules, q) {
		some = some.Or(held)
	}
	return p.ChanceOf(rules, some)
}

// ChanceOf is [Share], but is exactly 0 or 1 for rules that read no weather.
func (p *Prediction) ChanceOf(rules *rule.Set, held rule.DrawSet) float64 {
	if rules.Needs(1).Metrics&p.grid.model.Metrics() == 0 {
		return float64(held.Count()) / drawCount
	}
	return Share(held)
}

// Apart renumbers the draws of a site, so that they are independent of another
// site's. As they are drawn, all sites have the same lasting bias in a draw.
func Apart(held rule.DrawSet, site forecast.Site) (renumbered rule.DrawSet) {
	shift := 1 + int(seedOf(site.Cell().String())%(drawCount-1))
	for draw := range drawCount {
		if held.Has((draw + shift) % drawCount) {
			renumbered[draw/64] |= 1 << (draw % 64)
		}
	}
	return renumbered
}

// Share returns the chance of what happens in some of a [Prediction]'s draws. It
// is never 0 or 1, since no sample shows that a thing is certain.
func Share(held rule.DrawSet) float64 { return (float64(held.Count()) + 0.5) / (drawCount + 1) }

// draw returns a metric's value in each draw, or nil if every draw has the
// series' own value. The caller holds the lock.
func (p *Prediction) draw(m rule.Metric, slot int) []float64 {
	values, done := p.rows[row{m, slot}]
	if done {
		return values
	}
	_, measured := p.measured.Value(m, p.grid.start(slot))
	switch e := p.grid.model.errorsOf(m); {
	case measured || math.IsNaN(p.grid.raw(m, slot)):
	case e != nil:
		values = p.drawErrors(e, slot)
	case derived.Has(m):
		values = p.derive(m, slot)
	}
	p.rows[row{m, slot}] = values
	return values
}

// drawn is like draw, but never returns nil. Missing values are NaN.
func (p *Prediction) drawn(m rule.Metric, slot int) []float64 {
	if values := p.draw(m, slot); values != nil {
		return values
	}
	v, ok := p.series.Value(m, p.grid.start(slot))
	if !ok {
		v = math.NaN()
	}
	return slices.Repeat([]float64{v}, drawCount)
}

// ranksOf returns the order of the draws in one slot, for a metric with errors of its own.
func (p *Prediction) ranksOf(m rule.Metric, slot int) [drawCount]uint16 {
	return p.grid.model.errorsOf(m).ranks().at(p.path + slot)
}

func (p *Prediction) gridFor(e *errorModel) *grid {
	if len(e.Regressions) > 0 {
		return p.fitted
	}
	return p.grid
}

func (p *Prediction) drawErrors(e *errorModel, slot int) []float64 {
	m, g := e.Metric.Metric, p.gridFor(e)
	d, _ := g.distribution(e, slot)
	values, order := make([]float64, drawCount), p.ranksOf(m, slot)
	if m == rule.Precip {
		for draw, rank := range order {
			values[draw] = d.amountAt(rank)
		}
		return values
	}
	shift, narrowing := p.fromReport(e, &d, slot)
	d.centre, d.spread = d.centre+shift, d.spread*narrowing
	quantiles := d.quantiles()
	for draw, rank := range order {
		values[draw] = quantileAt(quantiles[:], rank)
	}
	if e.Site != nil {
		floats.AddScaled(values, narrowing*g.doubt(e, &d, slot), biasScores()[m])
	}
	unscale(m, values)
	return values
}
