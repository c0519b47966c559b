package forecastmcp

import (
	"math"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
)

// system is a choice of units.
type system string

const (
	metric   system = "metric"
	imperial system = "imperial"
)

// metricFormat is a metric as a reply shows it.
type metricFormat struct {
	metric   rule.Metric
	kind     rule.Kind
	name     string // in JSON, such as "wind_gust_mph"
	word     string
	from, to units.Unit
}

// formatOf shows a metric in its own unit or, under imperial, in its first other.
func (s system) formatOf(m rule.Metric) metricFormat {
	if others := m.Info().Spellings; s == imperial && len(others) > 0 {
		return formatNamed(m, others[0])
	}
	return formatNamed(m, m.String())
}

// formatNamed shows a metric in the unit that one of its names ends in.
func formatNamed(m rule.Metric, name string) metricFormat {
	unitOf := func(name string) units.Unit { return units.WithSuffix(name[max(0, strings.LastIndex(name, "_")):]) }
	info := m.Info()
	f := metricFormat{m, info.Kind, name, strings.ToUpper(info.Word[:1]) + info.Word[1:], unitOf(info.Name), unitOf(name)}
	if (m == rule.DewSpread || m == rule.DeltaT) && f.to == units.Fahrenheit {
		f.from, f.to = units.CelsiusDelta, units.FahrenheitDelta
	}
	return f
}

// pair returns v for a pair of fields, one in each system, of which only the
// chosen one is set.
func (s system) pair(m rule.Metric, v *float64) (inMetric, inImperial *float64) {
	switch {
	case v == nil:
		return nil, nil
	case s == imperial:
		return nil, new(s.formatOf(m).number(*v))
	default:
		return new(s.formatOf(m).number(*v)), nil
	}
}

// number returns v in the metricFormat's unit, without the noise of converting.
func (f metricFormat) number(v float64) float64 { return round(units.Convert(v, f.from, f.to), 4) }

// text returns v for reading, with its unit.
func (f metricFormat) text(v *float64) string {
	if v == nil {
		return unknown
	}
	if f.kind == rule.Direction {
		return compass(v) + " " + decimal(*v, 0) + "°"
	}
	decimals, space := 1, " "
	switch f.to {
	case units.MM, units.CM:
		decimals = 2
	case units.Inches:
		decimals = 3
	case units.Percent, units.None:
		space = ""
	}
	figure := decimal(units.Convert(*v, f.from, f.to), decimals)
	if f.kind == rule.Amount && *v > 0 && figure == "0" {
		return "trace"
	}
	return figure + space + f.to.String()
}

// cell returns the hour's value for reading.
func (f metricFormat) cell(h *rule.Hour) string {
	if f.kind == rule.Category {
		name, _ := h.Category(f.metric)
		return inWords(name)
	}
	return f.text(value(h, f.metric))
}

func value(h *rule.Hour, m rule.Metric) *float64 {
	if v, ok := h.Value(m); ok {
		return &v
	}
	return nil
}

// inWords turns "LIGHT_RAIN" into "light rain".
func inWords(category string) string {
	if category == "" {
		return unknown
	}
	return strings.ToLower(strings.ReplaceAll(category, "_", " "))
}

// compass returns the nearest of the sixteen points, or "" if there is no direction.
func compass(degrees *float64) string {
	if degrees == nil {
		return ""
	}
	points := [...]string{"N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"}
	return points[int(math.Round(*degrees/22.5))%len(points)]
}

func round(v float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(v*scale)/scale + 0 // adding zero turns -0 into 0
}

func decimal(v float64, decimals int) string {
	return strconv.FormatFloat(round(v, decimals), 'f', -1, 64)
}
