package mcptool

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/internal/unescaped"
)

// Field describes one argument. What it declares is both published in the
// schema and enforced before the tool runs.
type Field struct {
	Doc string

	// Min and Max bound a number, or the characters in a string. Both are
	// included. Nil is no bound.
	Min, Max *float64

	Enum []string // the choices for a string, or for each string in a list

	// Default is the JSON that stands in for an absent argument, if any.
	Default string
}

// Count describes a whole number from least to most that has a default.
func Count(doc string, least, most, otherwise int) Field {
	return Field{Doc: doc, Min: new(float64(least)), Max: new(float64(most)), Default: fmt.Sprint(otherwise)}
}

// Choice describes a string that is one of choices, by default the first.
func Choice(doc string, choices ...string) Field {
	return Field{Doc: doc, Enum: choices, Default: string(must(unescaped.JSON(choices[0])))}
}

// Fields describes arguments by their JSON names. A nested one is written as
// "location.latitude".
type Fields map[string]Field

// With returns the fields of both f and more.
func (f Fields) With(more Fields) Fields {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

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

func infer[T any](shapes Shapes) *jsonschema.Schema {
	all := Shapes{reflect.TypeFor[json.RawMessage](): {Description: "Any JSON value."}}
	maps.Copy(all, shapes)
	return must(jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: all}))
}

func inputSchema[In any](fields Fields) *jsonschema.Schema {
	unused := maps.Clone(fields)
	root := infer[In](nil)
	walk(root, "", func(s *jsonschema.Schema, path string) {
		// Null is taken as absent without being advertised: several model APIs
		// refuse a list of types.
		if types := slices.DeleteFunc(s.Types, func(t string) bool { return t == "null" }); len(types) == 1 {
			s.Type, s.Types = types[0], nil
		}
		if f, ok := fields[path]; ok {
			f.describe(s)
			delete(unused, path)
		}
	})
	for name := range unused {
		panic(fmt.Sprintf("mcptool: %v has no argument %q", reflect.TypeFor[In](), name))
	}
	if root.Properties == nil {
		root.Properties = map[string]*jsonschema.Schema{}
	}
	return root
}

func (f Field) describe(s *jsonschema.Schema) {
	s.Description = f.Doc
	if f.Default != "" {
		s.Default = json.RawMessage(f.Default)
	}
	if s.Type == "string" && f.Min != nil && f.Max != nil {
		s.MinLength, s.MaxLength = new(int(*f.Min)), new(int(*f.Max))
	} else {
		s.Minimum, s.Maximum = f.Min, f.Max
	}
	if s.Items != nil {
		s = s.Items
	}
	for _, choice := range f.Enum {
		s.Enum = append(s.Enum, choice)
	}
}

// outputSchema leaves objects open, so that a client holding an older schema
// still accepts a reply that has gained a field.
func outputSchema[Out any](shapes Shapes) *jsonschema.Schema {
	root := infer[Out](shapes)
	walk(root, "", func(s *jsonschema.Schema, _ string) {
		if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
			s.AdditionalProperties = nil
		}
	})
	return root
}

func walk(s *jsonschema.Schema, path string, visit func(*jsonschema.Schema, string)) {
	visit(s, path)
	for name, property := range s.Properties {
		walk(property, join(path, name), visit)
	}
	if s.Items != nil {
		walk(s.Items, path+"[]", visit)
	}
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
