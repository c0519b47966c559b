// Package api holds what the tools and the HTTP API share: schemas, the reading
// of arguments, coded errors, pages and limits on requests.
package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/internal/textutil"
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

	// Optional waives a top-level argument that its type would require.
	Optional bool
}

// Count describes a whole number from least to most that has a default.
func Count(doc string, least, most, otherwise int) Field {
	return Field{Doc: doc, Min: new(float64(least)), Max: new(float64(most)), Default: fmt.Sprint(otherwise)}
}

// Choice describes a string that is one of choices, by default the first.
func Choice(doc string, choices ...string) Field {
	return Field{Doc: doc, Enum: choices, Default: string(must(textutil.JSON(choices[0])))}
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

// Decode reads raw, which may be empty, into an In that schema describes.
func Decode[In any](schema *jsonschema.Schema, raw json.RawMessage) (in In, err error) {
	if len(raw) == 0 || isNull(raw) {
		raw = json.RawMessage("{}")
	}
	clean, err := conform(schema, raw, "")
	if err != nil {
		return in, err
	}
	if err := json.Unmarshal(clean, &in); err != nil {
		return in, Invalid("arguments", "%v", err)
	}
	return in, nil
}

// Infer returns the schema of T. It takes the schemas of types that encode
// themselves from shapes.
func Infer[T any](shapes map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	all := map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {Description: "Any JSON value."}}
	maps.Copy(all, shapes)
	return must(jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: all}))
}

// Schema returns the schema of the arguments In. It panics if fields names an
// argument that In lacks.
func Schema[In any](fields Fields) *jsonschema.Schema {
	unused := maps.Clone(fields)
	root := Infer[In](nil)
	Walk(root, "", func(s *jsonschema.Schema, path string) {
		// Null is taken as absent without being advertised: several model APIs
		// refuse a list of types.
		if types := slices.DeleteFunc(s.Types, func(t string) bool { return t == "null" }); len(types) == 1 {
			s.Type, s.Types = types[0], nil
		}
		if f, ok := fields[path]; ok {
			f.describe(s)
			root.Required = slices.DeleteFunc(root.Required, func(name string) bool { return f.Optional && name == path })
			delete(unused, path)
		}
	})
	for name := range unused {
		panic(fmt.Sprintf("input: %v has no argument %q", reflect.TypeFor[In](), name))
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

// Walk visits s and every schema inside it, each with its path.
func Walk(s *jsonschema.Schema, path string, visit func(*jsonschema.Schema, string)) {
	visit(s, path)
	for name, property := range s.Properties {
		Walk(property, join(path, name), visit)
	}
	if s.Items != nil {
		Walk(s.Items, path+"[]", visit)
	}
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("input: %v", err))
	}
	return v
}

// LocationFields describes a forecast.Location that is named "location". That
// it holds coordinates or an id, and not both, is left for its Place method to
// check, because a schema would need oneOf to say so.
func LocationFields() Fields {
	return Fields{
		"location":           {Doc: "Either latitude and longitude, or a location_id from weather_search_locations. Never a place name."},
		"location.latitude":  {Min: new(-90.0), Max: new(90.0)},
		"location.longitude": {Min: new(-180.0), Max: new(180.0)},
	}
}
