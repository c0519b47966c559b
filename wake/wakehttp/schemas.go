package wakehttp

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
	"github.com/weatherwake/weatherwake/webhook"
)

// encodedByHand returns the schemas that cannot be told from a type's fields.
func encodedByHand() map[reflect.Type]*jsonschema.Schema {
	instant := &jsonschema.Schema{Type: "string", Format: "date-time"}
	return map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():       instant,
		reflect.TypeFor[json.RawMessage](): {Description: "Any JSON value."},
		reflect.TypeFor[wake.Status]():     oneOf(operation.Statuses()),
		reflect.TypeFor[api.Code]():        oneOf(slices.Sorted(maps.Keys(api.Statuses))),
		reflect.TypeFor[webhook.Hour](): {
			Type:                 "object",
			Description:          "The hour from start, with each known value under its metric's name, such as wind_gust_kmh.",
			Properties:           map[string]*jsonschema.Schema{"start": instant.CloneSchemas()},
			Required:             []string{"start"},
			AdditionalProperties: &jsonschema.Schema{Types: []string{"number", "string"}},
		},
	}
}

func oneOf[T ~string](values []T) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string"}
	for _, v := range values {
		s.Enum = append(s.Enum, string(v))
	}
	return s
}

// name adds a schema to the components, and returns a reference to it.
func (d *document) name(name string, s *jsonschema.Schema) *jsonschema.Schema {
	d.Components.Schemas[name] = s
	return &jsonschema.Schema{Ref: "#/components/schemas/" + name}
}

// result makes a component of each struct that t holds, and returns the reference
// to t's own. A generated client knows a schema by its name.
func (d *document) result(t reflect.Type) *jsonschema.Schema {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || d.references[t] != nil {
		return d.references[t]
	}
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() && !field.Anonymous && field.Tag.Get("json") != "-" {
			d.result(field.Type)
		}
	}
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: d.references})
	if err != nil {
		panic(err) // no input can cause it
	}
	s.AdditionalProperties = nil // so that an older client accepts a result that has gained a field
	for key, property := range s.Properties {
		neverNull := !slices.Contains(s.Required, key) || key == "items" || key == "rules"
		s.Properties[key] = settleNull(property, neverNull)
	}
	name := t.Name()
	if t == reflect.TypeFor[api.Details]() {
		name = "Problem"
	} else if d.Components.Schemas[name] != nil {
		name = camelCase(path.Base(t.PkgPath())) + name
	}
	d.references[t] = d.name(name, s)
	return d.references[t]
}

// settleNull makes a field's schema true to encoding/json, where a pointer or a
// slice can be null only if it is never omitted.
func settleNull(s *jsonschema.Schema, neverNull bool) *jsonschema.Schema {
	if len(s.Types) == 0 || s.Types[0] != "null" {
		return s
	}
	if len(s.Types) > 1 {
		s.Type = s.Types[1]
	}
	s.Types = nil
	switch {
	case neverNull:
	case s.Ref != "":
		return &jsonschema.Schema{OneOf: []*jsonschema.Schema{s, {Type: "null"}}}
	default:
		s.Type, s.Types = "", []string{s.Type, "null"}
	}
	return s
}
