package operation

import (
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
)

// RequestFields describes a wake's fields. The engine holds the defaults and
// checks the limits, so here they are only told. Every agent pays for these
// words in context, so only one of the tools that take a wake is explained.
func RequestFields(engine *wake.Engine, explained bool) api.Fields {
	sources := []string{forecast.Auto}
	for _, info := range engine.Sources() {
		sources = append(sources, info.Name)
	}
	fields := api.LocationFields()
	for _, o := range wake.Options() {
		if explained && o.Field() == o.Name {
			fields[o.Name] = api.Field{Doc: o.Help}
		}
	}
	return fields.With(api.Fields{
		"source": api.Choice("", sources...),
		"rules": {Doc: `All must hold, such as ` +
			`["wind_gust_kmh < 30", "precip_mm <= 0 during start..end+6h", "local_time in 07:00..18:00"]. ` +
			"A missing value fails. list_wake_metrics has the grammar, metrics and recipes."},
	})
}
