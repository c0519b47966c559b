package nws

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// Only this much of a grid is read, whatever its intervals claim. Real ones run
// from 7 hours before they are issued to 8 days after.
const (
	hoursBefore = 3 * 24
	gridHours   = hoursBefore + 16*24
)

// grid is the raw forecast for a cell. Each layer has its own intervals, and may
// be absent, short or full of holes.
type grid struct {
	UpdateTime time.Time
	Elevation  reading

	WindGust, WindSpeed, WindDirection                                  layer
	Temperature, ApparentTemperature, Dewpoint, WetBulbGlobeTemperature layer
	QuantitativePrecipitation, SnowfallAmount                           layer
	ProbabilityOfPrecipitation, ProbabilityOfThunder                    layer
	SkyCover, RelativeHumidity, Visibility, CeilingHeight, MixingHeight layer
	MinTemperature, MaxTemperature                                      layer
	WaveHeight, WavePeriod                                              layer

	Weather struct {
		Values feed.List[struct {
			ValidTime interval
			Value     feed.List[weather]
		}]
	}
}

type layer struct {
	UOM    string
	Values feed.List[struct {
		ValidTime interval
		Value     *float64
	}]
}

// combining says how an hour's value follows from the intervals that overlap it.
type combining int

const (
	atStart combining = iota // the value in force as the hour begins
	highest
	share // each value is a total, spread evenly over its interval
)

type metricLayer struct {
	metric    rule.Metric
	combining combining
	layer
}

func (g *grid) layers() []metricLayer {
	thunder := g.ProbabilityOfThunder
	thunder.UOM = cmp.Or(thunder.UOM, "percent") // the one layer that declares no unit

	return []metricLayer{
		{rule.WindGust, highest, g.WindGust},
		{rule.WindSpeed, atStart, g.WindSpeed},
		{rule.WindDirection, atStart, g.WindDirection},
		{rule.Temperature, atStart, g.Temperature},
		{rule.FeelsLike, atStart, g.ApparentTemperature},
		{rule.DewPoint, atStart, g.Dewpoint},
		{rule.WBGT, atStart, g.WetBulbGlobeTemperature},
		{rule.Precip, share, g.QuantitativePrecipitation},
		{rule.Snow, share, g.SnowfallAmount},
		{rule.PrecipProbability, highest, g.ProbabilityOfPrecipitation},
		{rule.ThunderProbability, highest, thunder},
		{rule.CloudCover, atStart, g.SkyCover},
		{rule.Humidity, atStart, g.RelativeHumidity},
		{rule.Visibility, atStart, g.Visibility},
		{rule.Ceiling, atStart, g.CeilingHeight}, // its marker, -30.48, is implausible and so missing
		{rule.MixingHeight, atStart, g.MixingHeight},
		{rule.WaveHeight, atStart, g.WaveHeight.atSea()},
		{rule.WavePeriod, atStart, g.WavePeriod.atSea()},
	}
}

// atSea drops the one long zero with which some offices fill their land, and
// which is not a calm sea.
func (l layer) atSea() layer {
	if v := l.Values; len(v) == 1 && v[0].Value != nil && *v[0].Value == 0 &&
		v[0].ValidTime.end.Sub(v[0].ValidTime.start) > feed.Day {
		l.Values = nil
	}
	return l
}

// hours returns every hour for which the grid has some value.
func (g *grid) hours() ([]rule.Hour, error) {
	if g.UpdateTime.IsZero() {
		return nil, feed.Malformed("the grid has no updateTime")
	}
	first := g.UpdateTime.UTC().Truncate(time.Hour).Add(-hoursBefore * time.Hour)
	hours := make([]rule.Hour, gridHours)
	for i := range hours {
		hours[i].Start = first.Add(time.Duration(i) * time.Hour)
	}
	for _, l := range g.layers() {
		if err := l.fill(hours); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(g.MinTemperature.reach(hours, colder), g.MaxTemperature.reach(hours, warmer)); err != nil {
		return nil, err
	}
	for _, v := range g.Weather.Values {
		if v.Value == nil {
			continue // null is unknown; "nothing expected" is an item of nulls
		}
		expected := categorize(v.Value)
		for i := range v.ValidTime.overlaps(first) {
			expected.fill(&hours[i])
		}
	}
	return slices.Clone(slices.DeleteFunc(hours, func(h rule.Hour) bool { return h.Metrics() == 0 })), nil
}

// fill sets the layer's metric in each hour that its values cover entirely.
func (l metricLayer) fill(hours []rule.Hour) error {
	var (
		values  [gridHours]float64
		covered [gridHours]time.Duration
	)
	for _, v := range l.Values {
		value, err := feed.Convert(l.metric, v.Value, unitOf(l.UOM))
		if err != nil {
			return err
		}
		if math.IsNaN(value) || value < 0 && l.combining != atStart {
			continue // a marker must not be blended into something plausible
		}
		for i, overlap := range v.ValidTime.overlaps(hours[0].Start) {
			switch l.combining {
			case atStart:
				if !v.ValidTime.start.After(hours[i].Start) {
					values[i] = value
				}
			case highest:
				values[i] = max(values[i], value)
			case share:
				values[i] += value * overlap.Hours() / v.ValidTime.end.Sub(v.ValidTime.start).Hours()
			}
			covered[i] += overlap
		}
	}
	for i := range hours {
		if covered[i] >= time.Hour {
			hours[i].Set(l.metric, values[i])
		}
	}
	return nil
}

// overlaps yields the index of each hour of the grid that the interval touches,
// and how much of that hour it covers.
func (i interval) overlaps(first time.Time) iter.Seq2[int, time.Duration] {
	return func(yield func(int, time.Duration) bool) {
		from, until := max(i.start.Sub(first), 0), min(i.end.Sub(first), gridHours*time.Hour)
		for from < until {
			next := min(from.Truncate(time.Hour)+time.Hour, until)
			if !yield(int(from/time.Hour), next-from) {
				return
			}
			from = next
		}
	}
}

// unitOf drops the namespace from a unit, such as "wmoUnit:" or the older "unit:".
func unitOf(code string) string { return code[strings.IndexByte(code, ':')+1:] }
