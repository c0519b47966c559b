package rule

import (
	"math"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/units"
)

// definition is all that rules know of a metric, built in or declared by a source.
type definition struct {
	row
	id         Metric // customID for one that a source declares
	name       string
	symbol     string // of its own unit
	categories []string
	inputs     Metrics

	// scale is how many stored steps make one unit. Values and limits are
	// rounded to a step alike, which removes the noise of converting units.
	scale float64
}

const defaultScale = 1e6

var metrics = func() (all [metricCount]definition) {
	for m, r := range builtIn {
		id := Metric(m)
		all[m] = definition{r, id, r.stem + r.unit.Suffix(), r.unit.String(), id.categories(), id.inputs(), defaultScale}
		switch {
		case r.kind == Day:
			all[m].scale = 1
		case r.unit == units.Metres || r.max*defaultScale > math.MaxInt32:
			all[m].scale = 1e4 // holds whole feet exactly, and the highest cloud in 32 bits
		}
	}
	return all
}()

func (d *definition) steps(v float64) float64 { return math.Round(v * d.scale) }

func (d *definition) round(v float64) float64 { return d.steps(v)/d.scale + 0 }

func (d *definition) plausible(v float64) bool { return v >= d.min && v <= d.max }

// category returns the index of a name in any letter case, or -1.
func (d *definition) category(name string) int {
	name = strings.ToUpper(name)
	if plain, ok := aliases[name]; ok {
		name = plain
	}
	return slices.Index(d.categories, name)
}

// spellings returns the metric's name, then its names in other units.
func (d *definition) spellings() []string {
	names := []string{d.name}
	for _, u := range otherUnits[d.unit] {
		names = append(names, d.stem+u.Suffix())
	}
	return names
}

func (d *definition) spelt() string { return strings.Join(d.spellings(), ", ") }

// metricUnit is a metric read in one of its units.
type metricUnit struct {
	metric *definition
	unit   units.Unit
}

// metricUnits holds the built-in metrics under every spelling.
var metricUnits = func() map[string]metricUnit {
	byName := map[string]metricUnit{}
	for m := range metrics {
		d := &metrics[m]
		for _, u := range append([]units.Unit{d.unit}, otherUnits[d.unit]...) {
			byName[metricUnit{d, u}.String()] = metricUnit{d, u}
		}
	}
	return byName
}()

func (u metricUnit) String() string { return u.metric.stem + u.unit.Suffix() }

// toBase restates v in the metric's own unit.
func (u metricUnit) toBase(v float64) float64 {
	return u.metric.round(units.Convert(v, u.unit, u.metric.unit))
}
