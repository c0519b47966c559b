package mcptool

import (
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/internal/api"
)

// inputSchema returns the schema to publish, without the unlisted arguments.
func inputSchema(schema *jsonschema.Schema, unlisted []string) *jsonschema.Schema {
	published := schema.CloneSchemas()
	for _, name := range unlisted {
		delete(published.Properties, name)
		published.AdditionalProperties = nil // a client that checks must let them through
	}
	published.PropertyOrder = slices.DeleteFunc(slices.Clone(published.PropertyOrder), func(name string) bool {
		return slices.Contains(unlisted, name)
	})
	api.Walk(published, "", func(s *jsonschema.Schema, _ string) {
		// Some model APIs refuse every tool if one argument has no type.
		if s.Type == "" && len(s.Types) == 0 {
			s.Type = "object"
		}
	})
	return published
}

// outputSchema describes the members of a reply and of its items, but nothing
// deeper, since clients may put every schema into a model's context.
func outputSchema[Out any](terse bool) *jsonschema.Schema {
	root := api.Infer[Out](nil)
	if terse {
		maps.DeleteFunc(root.Properties, func(name string, _ *jsonschema.Schema) bool { return !slices.Contains(root.Required, name) })
		root.PropertyOrder = root.Required
	}
	api.Walk(root, "", func(s *jsonschema.Schema, path string) {
		s.AdditionalProperties = nil // a client with an older schema must accept a new member
		if path != "" && path != "items[]" {
			s.Properties, s.PropertyOrder, s.Required = nil, nil, nil
		}
		if path == "items[]" && len(s.Types) == 0 {
			s.Type = "object" // also where items encode themselves
		}
		for name, member := range s.Properties {
			if len(member.Types) == 2 && !slices.Contains(s.Required, name) { // it is left out, and never null
				member.Type, member.Types = member.Types[1], nil
			}
		}
	})
	return root
}
