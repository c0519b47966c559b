package rule_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/weatherwake/weatherwake/rule"
)

// drawn returns draws of the world's forecast, and each draw as a series of its own.
func (w *world) drawn(count int) (*rule.Draws, []*rule.Series) {
	rows := map[rule.Metric]map[int][]float64{}
	for _, m := range []rule.Metric{rule.WindGust, rule.Temperature, rule.Humidity, rule.Precip, rule.WindDirection} {
		rows[m] = map[int][]float64{}
		for slot := range w.slots {
			if v, ok := w.value(m, slot); ok && w.rng.IntN(8) > 0 {
				rows[m][slot] = slices.Repeat([]float64{v}, count)
				rows[m][slot][w.rng.IntN(count)] = pick(w.rng, w.figure(m), w.figure(m), math.NaN())
			}
		}
	}
	each := make([]*rule.Series, count)
	for draw := range each {
		hours := w.series.Hours(w.series.Bounds())
		for m, bySlot := range rows {
			for i := range hours {
				if row := bySlot[int(hours[i].Start.Sub(w.first).Hours())]; row != nil {
					hours[i].Set(m, row[draw])
				}
			}
		}
		each[draw] = rule.NewSeries(hours, w.place)
	}
	return rule.NewDraws(w.series, count, func(m rule.Metric, hour int) []float64 { return rows[m][hour] }), each
}

func TestDrawsHoldJustWhereEachDrawAloneDoes(t *testing.T) {
	forWorlds(t, 300, 30, func(w *world, set *rule.Set) (split bool) {
		draws, each := w.drawn(pick(w.rng, 1, 3, 3, 5, 5, 5, 5, 66))
		length := w.search.ForHours
		yielded := maps.Collect(set.HeldEach(draws, w.search))
		for slot := -1; slot <= w.slots; slot++ {
			start, count := w.start(slot), 0
			held := set.Held(draws, start, length)
			for draw, x := range each {
				want := set.Judge(x, start, length) == rule.Holds
				if held.Has(draw) != want {
					t.Errorf("start %d, draw %d: held is %t", slot, draw, !want)
				}
				if want {
					count++
				}
			}
			if held.Count() != count || (w.wanted(slot) && yielded[start] != held) {
				t.Errorf("start %d: %d draws hold alone, %d together, and %d in a search", slot, count, held.Count(), yielded[start].Count())
			}
			split = split || (count > 0 && count < len(each))
		}
		return split
	})
}
