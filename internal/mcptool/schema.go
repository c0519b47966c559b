package mcptool

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/internal/api"
)

// Shapes holds schemas by the type that they describe.
type Shapes = map[reflect.Type]*jsonschema.Schema

// HourSchema describes a forecast hour, whose keys depend on what is known.
func HourSchema() *jsonschema.Schema {
	return &jsonschema.Schema{
		Type:        "object",
		Description: "The hour from start, with each known value under its metric's name, such as wind_gust_kmh.",
		Properties: map[string]*jsonschema.Schema{
			"start": {Type: "string"}, "condition": {Type: "string"}, "precip_type": {Type: "string"}, "weekday": {Type: "string"},
			"warning": {Type: "string"},
		},
		Required:             []string{"start"},
		AdditionalProperties: &jsonschema.Schema{Type: "number"},
	}
}

// outputSchema leaves objects open, so that a client holding an older schema
// still accepts a reply that has gained a field.
func outputSchema[Out any](shapes Shapes) *jsonschema.Schema {
	root := api.Infer[Out](shapes)
	api.Walk(root, "", func(s *jsonschema.Schema, _ string) {
		if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
			s.AdditionalProperties = nil
		}
	})
	return root
}
