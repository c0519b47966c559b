package rule

import (
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/units"
)

// Metric is something that a rule can test. Its values are in the unit that
// its name ends in, whatever unit a rule states.
type Metric uint8

// The metrics that sources supply, then from LocalTime on those that a
// [Series] computes. [Metric.Info] describes each. A later version may add some
// and so renumber others: keep a metric by its name, never by its number.
const (
	WindGust Metric = iota
	WindSpeed
	Precip
	PrecipProbability
	ThunderProbability
	Temperature
	FeelsLike
	CloudCover
	Humidity
	Visibility
	Condition
	PrecipType
	DewPoint
	WindDirection
	WindSpeed80m
	WindSpeed120m
	Snow
	UVIndex
	Ceiling
	WaveHeight
	MixingHeight
	WBGT
	ET0
	SoilTemperature
	WavePeriod
	Warning
	LocalTime
	Weekday
	SunElevation
	MoonElevation
	MoonIllumination
	DewSpread
	WetBulb
	DeltaT

	metricCount
	sourceCount = LocalTime
)

// Kind tells which tests suit a metric.
type Kind string

// The kinds of metric.
const (
	Number    Kind = "number"    // compared, or tested against ranges
	Amount    Kind = "amount"    // a number that sum can add up
	Direction Kind = "direction" // a number whose ranges wrap at north
	TimeOfDay Kind = "time"      // hours since midnight, tested against HH:MM ranges
	Category  Kind = "category"  // one of a list of names; its value is the index
)

// Info describes a metric.
type Info struct {
	Name       string // such as "wind_gust_kmh"
	Unit       string // such as "km/h"; empty if it has none
	Kind       Kind
	Min, Max   float64  // the plausible range, both ends included
	Word       string   // for use in a sentence, such as "gusts"
	Meaning    string   // one line
	Spellings  []string // its names in other units, such as "wind_gust_mph"
	Categories []string // the names that a Category can take
	Computed   bool     // worked out by a Series, not supplied by a source
}

// Info describes m, which must be one of [AllMetrics].
func (m Metric) Info() Info {
	d := &metrics[m]
	info := Info{
		Name: m.String(), Unit: d.unit.String(), Kind: d.kind, Min: d.min, Max: d.max,
		Word: d.word, Meaning: d.meaning, Categories: slices.Clone(m.categories()), Computed: m >= sourceCount,
	}
	for _, u := range otherUnits[d.unit] {
		info.Spellings = append(info.Spellings, d.stem+u.Suffix())
	}
	return info
}

// String returns the metric's name, such as "wind_gust_kmh".
func (m Metric) String() string {
	if m >= metricCount {
		return fmt.Sprintf("Metric(%d)", uint8(m))
	}
	return metricNames[m]
}

// ParseMetric returns the metric whose String is name, in any letter case.
// It refuses a name in another unit, as the Metric would not carry that unit.
func ParseMetric(name string) (Metric, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if u, ok := metricUnits[name]; ok && u.String() == u.metric.String() {
		return u.metric, nil
	}
	return 0, fmt.Errorf("unknown metric %.64q: the metrics are %s", name, AllMetrics)
}

// scale is how many stored steps make one unit. Values and limits are rounded
// to a step alike, which removes the noise of converting units.
func (m Metric) scale() float64 {
	if metrics[m].unit == units.Metres {
		return 1e4 // holds whole feet exactly, and the highest cloud in 32 bits
	}
	return 1e6
}

func (m Metric) steps(v float64) float64 { return math.Round(v * m.scale()) }

func (m Metric) round(v float64) float64 { return m.steps(v)/m.scale() + 0 }

func (m Metric) plausible(v float64) bool { return v >= metrics[m].min && v <= metrics[m].max }

// metricUnit is a metric read in one of its units.
type metricUnit struct {
	metric Metric
	unit   units.Unit
}

func (u metricUnit) String() string { return metrics[u.metric].stem + u.unit.Suffix() }

// toBase restates v in the metric's own unit.
func (u metricUnit) toBase(v float64) float64 {
	return u.metric.round(units.Convert(v, u.unit, metrics[u.metric].unit))
}

// fromBase restates v in the metricUnit's unit, for showing.
func (u metricUnit) fromBase(v float64) float64 {
	return roundTo(units.Convert(v, metrics[u.metric].unit, u.unit), shownDecimals)
}

const shownDecimals = 4

func roundTo(v float64, decimals int) float64 {
	p := math.Pow10(decimals)
	return math.Round(v*p)/p + 0 // adding zero turns -0 into 0
}

// Metrics is a set of metrics. The operators |, & and &^ work on it.
type Metrics uint64

// AllMetrics holds every metric, computed ones included.
const AllMetrics Metrics = 1<<metricCount - 1

// MetricsOf returns the set of its arguments.
func MetricsOf(members ...Metric) Metrics {
	var s Metrics
	for _, m := range members {
		s |= 1 << m
	}
	return s
}

// Has reports whether m is in the set.
func (s Metrics) Has(m Metric) bool { return s&(1<<m) != 0 }

// All yields the members in the order of their constants.
func (s Metrics) All() iter.Seq[Metric] {
	return func(yield func(Metric) bool) {
		for rest := uint64(s & AllMetrics); rest != 0; rest &= rest - 1 {
			if !yield(Metric(bits.TrailingZeros64(rest))) {
				return
			}
		}
	}
}

// String lists the members' names, with commas.
func (s Metrics) String() string {
	var names []string
	for m := range s.All() {
		names = append(names, m.String())
	}
	return strings.Join(names, ", ")
}
