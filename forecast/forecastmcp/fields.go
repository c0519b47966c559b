package forecastmcp

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/rule"
)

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
