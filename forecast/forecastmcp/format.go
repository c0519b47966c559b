package forecastmcp

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/textutil"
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
	return f.text(feed.Value(h, f.metric))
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

// fields is the values that a caller wants of each hour. Nil means all.
type fields []metricFormat

func fieldsField() api.Field {
	return api.Field{Doc: `Only these metrics, named as in rules, such as ["temperature_c", "precip_mm", "wind_gust_kt", "condition"].`}
}

// metricsByName holds every name that a rule can use.
var metricsByName = func() map[string]rule.Metric {
	all := map[string]rule.Metric{}
	for m := range rule.AllMetrics.All() {
		for _, name := range append(m.Info().Spellings, m.String()) {
			all[name] = m
		}
	}
	return all
}()

// inEveryHour holds the metrics that an hour's local start already tells.
const inEveryHour rule.Metrics = 1<<rule.LocalTime | 1<<rule.Weekday | 1<<rule.Date

// parseFields reads the names of metrics. A metric's own name follows the choice
// of units, and a name in another unit is shown in that unit.
func parseFields(names []string, u system) (fields, error) {
	if len(names) == 0 {
		return nil, nil
	}
	chosen := fields{}
	for _, typed := range names {
		name := api.Fold(typed)
		m, ok := metricsByName[name]
		if !ok {
			return nil, unknownMetric(name)
		}
		f := u.formatOf(m)
		if name != m.String() {
			f = formatNamed(m, name)
		}
		if !inEveryHour.Has(m) && !slices.Contains(chosen, f) {
			chosen = append(chosen, f)
		}
	}
	slices.SortStableFunc(chosen, func(a, b metricFormat) int { return cmp.Compare(a.metric, b.metric) })
	return chosen, nil
}

func unknownMetric(name string) error {
	name, hint := textutil.Clip(name, 60), ""
	if nearest := textutil.Nearest(name, slices.Sorted(maps.Keys(metricsByName))); nearest != "" {
		hint = " the nearest is " + nearest + ", and"
	}
	return api.Invalid("fields", "%q is not a metric;%s the metrics are %s", name, hint, rule.AllMetrics)
}

// fromSource returns those of the fields that a source supplies with its hours.
func (chosen fields) fromSource() rule.Metrics {
	var metrics rule.Metrics
	for _, f := range chosen {
		if !f.metric.Info().Computed && f.metric != rule.Warning {
			metrics |= rule.MetricsOf(f.metric)
		}
	}
	return metrics
}

// noteLacking tells of the chosen metrics that none of the hours has.
func (a *about) noteLacking(chosen fields, hours []rule.Hour) {
	if lacking := chosen.fromSource() &^ rule.MetricsIn(hours); lacking != 0 {
		a.note("This source has no %s for these hours. Another source may.", lacking)
	}
	if slices.ContainsFunc(chosen, func(f metricFormat) bool { return f.metric == rule.Warning }) {
		a.note("Official warnings were not looked up, and some may be in force. Call weather_get_alerts for them.")
	}
}
