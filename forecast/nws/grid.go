package nws

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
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

// interval is an ISO 8601 time interval, with its end excluded. The service
// writes start/duration; its schema also allows start/end and duration/end.
type interval struct{ start, end time.Time }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (i *interval) UnmarshalText(text []byte) error {
	first, second, _ := strings.Cut(string(text), "/")
	start, hasStart := parseTime(first)
	end, hasEnd := parseTime(second)
	switch {
	case hasStart && !hasEnd:
		length, ok := parseDuration(second)
		end, hasEnd = start.Add(length), ok
	case hasEnd && !hasStart:
		length, ok := parseDuration(first)
		start, hasStart = end.Add(-length), ok
	}
	if !hasStart || !hasEnd || end.Before(start) {
		return fmt.Errorf("%.60q is not a time interval", text)
	}
	*i = interval{start, end}
	return nil
}

func parseTime(text string) (time.Time, bool) {
	t, err := time.Parse(time.RFC3339, text)
	return t.UTC(), err == nil
}

// The limits on digits keep the sum inside a time.Duration. Years and months
// have no fixed length, so they pass only as zero.
var (
	durationPattern = regexp.MustCompile(
		`^P(?:0Y)?(?:0M)?(?:(\d{1,3})W)?(?:(\d{1,4})D)?(?:T(?:(\d{1,5})H)?(?:(\d{1,6})M)?(?:(\d{1,8})S)?)?$`)
	durationUnits = [...]time.Duration{7 * feed.Day, feed.Day, time.Hour, time.Minute, time.Second}
)

func parseDuration(text string) (length time.Duration, ok bool) {
	parts := durationPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	for i, unit := range durationUnits {
		if n, err := strconv.Atoi(parts[i+1]); err == nil {
			length, ok = length+time.Duration(n)*unit, true
		}
	}
	return length, ok
}
