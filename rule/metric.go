package rule

import (
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"
	"strings"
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
	SolarRadiation
	SurfaceTemperature
	SnowDepth
	Pressure
	SeaLevel
	PM25
	USAQI
	EuropeanAQI
	LocalTime
	Weekday
	SunElevation
	MoonElevation
	MoonIllumination
	DewSpread
	WetBulb
	DeltaT
	Date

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
	Day       Kind = "date"      // days since 1 January 1970, tested against YYYY-MM-DD
)

// Info describes a metric. It is also how a source declares a metric of its
// own: see [ValidateCustom].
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
	return metrics[m].name
}

// ParseMetric returns the metric whose String is name, in any letter case.
// It refuses a name in another unit, as the Metric would not carry that unit.
func ParseMetric(name string) (Metric, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if u, ok := metricUnits[name]; ok && name == u.metric.name {
		return u.metric.id, nil
	}
	return 0, fmt.Errorf("unknown metric %.64q: the metrics are %s", name, AllMetrics)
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

// CustomMetrics stands in a set for any metrics that a source declares itself.
// It is not part of [AllMetrics], and [Metrics.All] passes over it.
const CustomMetrics Metrics = 1 << 63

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

// Names returns the names of the built-in metrics in the set. It is never nil.
func (s Metrics) Names() []string {
	names := []string{}
	for m := range s.All() {
		names = append(names, m.String())
	}
	return names
}

// String lists the members' names, with commas.
func (s Metrics) String() string {
	names := s.Names()
	if s&CustomMetrics != 0 {
		names = append(names, "a source's own metrics")
	}
	return strings.Join(names, ", ")
}
