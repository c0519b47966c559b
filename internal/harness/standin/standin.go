// Package standin answers as each weather service would if its forecast were the
// given hours, which are consecutive and at least one. It follows each service's
// own conventions of units, periods and codes, so that tests can put the same
// weather through every source.
package standin

import (
	"encoding/json"
	"net/http"

	"github.com/weatherwake/weatherwake/rule"
)

// Zone is the time zone of every site.
const Zone = "America/New_York"

// object is a JSON object whose keys are a service's.
type object = map[string]any

func reply(body object) http.HandlerFunc {
	encoded, err := json.Marshal(body)
	if err != nil {
		panic(err) // the bodies hold only numbers and text
	}
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(encoded) }
}

// number returns a value times a factor, or nil if the value is missing.
func number(h *rule.Hour, m rule.Metric, factor float64) *float64 {
	if v, ok := h.Value(m); ok {
		return new(v * factor)
	}
	return nil
}

// weather is the kinds of weather that the stand-ins can name, from best to worst.
type weather int

const (
	dry weather = iota
	rain
	thunder
)

func weatherOf(h *rule.Hour) weather {
	switch condition, _ := h.Category(rule.Condition); condition {
	case "THUNDERSTORM":
		return thunder
	case "RAIN":
		return rain
	default:
		return dry
	}
}
