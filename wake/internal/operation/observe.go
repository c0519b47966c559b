package operation

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/readings"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

// ObserveArgs is what an instrument measured. The keys of an hour depend on the instrument.
type ObserveArgs struct {
	Station string            `json:"station"`
	Hours   []json.RawMessage `json:"hours"`
}

// ObserveFields describes [ObserveArgs].
func ObserveFields() api.Fields {
	return api.Fields{
		"station": {Doc: "The instrument's name, which the same owner's wakes give as their station."},
		"hours":   {Doc: "Up to 20,000 hours. A value that is sent again replaces the old one."},
		"hours[]": {Doc: `An object with a start on a whole UTC hour and a number for each metric, ` +
			`such as {"start":"2027-03-01T09:00:00Z","wind_speed_ms":4.1}.`},
	}
}

// Observe stores the hours of the caller's own instrument.
func Observe(ctx context.Context, engine *wake.Engine, in ObserveArgs) (wake.Observed, error) {
	keys := hourKeys()
	hours := make([]forecast.Observation, len(in.Hours))
	fahrenheit := 0
	for i, raw := range in.Hours {
		field := fmt.Sprintf("hours[%d]", i)
		var given map[string]json.RawMessage
		if json.Unmarshal(raw, &given) != nil || given == nil {
			return wake.Observed{}, api.Invalid(field, "must be an object with a start and a number for each metric")
		}
		// An hour ignores keys that it does not know, which would lose a mistyped metric.
		for _, key := range slices.Sorted(maps.Keys(given)) {
			if !keys[key] {
				return wake.Observed{}, api.Invalid(field, "has the key %.60q; "+
					"it takes start, gust_reported and metrics with their units, such as wind_speed_kmh or precip_in", key)
			}
		}
		if err := hours[i].UnmarshalJSON(raw); err != nil {
			return wake.Observed{}, api.Invalid(field, "%v", err)
		}
		if celsius, _ := strconv.ParseFloat(string(given["temperature_c"]), 64); readings.LooksLikeFahrenheit(celsius) {
			fahrenheit++
		}
	}
	if 4*fahrenheit > len(hours) {
		return wake.Observed{}, api.Invalid("hours", "has temperatures over 65 °C; if they are in °F, send them as temperature_f")
	}
	return engine.Observe(ctx, in.Station, hours)
}

// hourKeys returns the keys that a measured hour may have.
func hourKeys() map[string]bool {
	keys := map[string]bool{"start": true, "gust_reported": true}
	for m := range rule.AllMetrics.All() {
		if info := m.Info(); !info.Computed {
			for _, name := range append(info.Spellings, info.Name) {
				keys[name] = true
			}
		}
	}
	return keys
}
