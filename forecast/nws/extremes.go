package nws

import (
	"math"

	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// The directions in which an extreme lies.
const colder, warmer = -1.0, 1.0

// reach makes the hours reach each low or high that the layer states. Hourly values
// are instants, and can miss a dawn frost by 2 °C. The most extreme hour of the
// period takes the stated value.
func (l layer) reach(hours []rule.Hour, direction float64) error {
	for _, v := range l.Values {
		var stated rule.Hour // which knows what is plausible
		if err := feed.Set(&stated, rule.Temperature, v.Value, unitOf(l.UOM)); err != nil {
			return err
		}
		extreme, ok := stated.Value(rule.Temperature)
		if h := mostExtreme(hours, v.ValidTime, direction); ok && h != nil {
			push(h, extreme, direction)
		}
	}
	return nil
}

// mostExtreme returns a period's coldest or warmest hour. It returns nil if that is at
// the edge of the grid, since the extreme may then lie in the hours that are left out.
func mostExtreme(hours []rule.Hour, period interval, direction float64) *rule.Hour {
	found, most := 0, math.Inf(-1)
	for i := range period.overlaps(hours[0].Start) {
		if v, ok := hours[i].Value(rule.Temperature); ok && v*direction > most {
			found, most = i, v*direction
		}
	}
	known := func(i int) bool { return i >= 0 && i < len(hours) && hours[i].Metrics().Has(rule.Temperature) }
	if !known(found-1) || !known(found+1) {
		return nil
	}
	return &hours[found]
}

// push takes an hour's temperature further in a direction, with what depends on it.
func push(h *rule.Hour, temperature, direction float64) {
	was, _ := h.Value(rule.Temperature)
	if (temperature-was)*direction <= 0 {
		return
	}
	h.Set(rule.Temperature, temperature)
	if feels, ok := h.Value(rule.FeelsLike); ok {
		h.Set(rule.FeelsLike, feels+temperature-was)
	}
	if dewPoint, ok := h.Value(rule.DewPoint); ok {
		h.Set(rule.DewPoint, min(dewPoint, temperature))
	}
}
