package wakehttp

import (
	"maps"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/casing"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/version"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
	"github.com/weatherwake/weatherwake/webhook"
)

const schemaPrefix = "#/components/schemas/"

func newDocument() *huma.OpenAPI {
	schemas := huma.NewMapRegistry(schemaPrefix, newSchemaNamer())
	schemas.RegisterTypeAlias(reflect.TypeFor[webhook.Hour](), reflect.TypeFor[hour]())
	schemas.Schema(reflect.TypeFor[wake.Wake](), false, "").Properties["status"].Enum = choices(operation.Statuses())
	schemas.Schema(reflect.TypeFor[api.Details](), false, "").Properties["code"].Enum = choices(slices.Sorted(maps.Keys(api.Statuses)))
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "WeatherWake", Version: version.String(),
			Description: "Park a condition on the weather, and get an event when the forecast meets it. " + webhook.Notice,
		},
		Servers:  []*huma.Server{{URL: ".."}}, // relative to this document, so it holds under any prefix
		Security: []map[string][]string{{"token": {}}},
		Components: &huma.Components{
			Schemas:         schemas,
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}
}

func choices[T ~string](values []T) (enum []any) {
	for _, v := range values {
		enum = append(enum, string(v))
	}
	return enum
}

// newSchemaNamer names a schema after its Go type. If another type already has
// that name, the name of the package goes first.
func newSchemaNamer() func(reflect.Type, string) string {
	holders := map[string]reflect.Type{}
	return func(t reflect.Type, hint string) string {
		name := huma.DefaultSchemaNamer(t, hint)
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		switch holder, taken := holders[name]; {
		case t == reflect.TypeFor[api.Details]():
			return "Problem"
		case taken && holder != t:
			return casing.Camel(path.Base(t.PkgPath())) + name
		case t.Kind() == reflect.Struct:
			holders[name] = t
		}
		return name
	}
}

// hour stands in for [webhook.Hour], whose keys depend on what is known.
type hour struct{}

func (hour) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Type:                 huma.TypeObject,
		Description:          "The hour from start, with each known value under its metric's name, such as wind_gust_kmh.",
		Properties:           map[string]*huma.Schema{"start": {Type: huma.TypeString, Format: "date-time"}},
		Required:             []string{"start"},
		AdditionalProperties: &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeNumber}, {Type: huma.TypeString}}},
	}
}

// tidySchemas makes the schemas of results true to encoding/json, where a field
// can be null only if it is never omitted. It also opens every object, so that an
// older client accepts a result that has gained a field.
func tidySchemas(schemas huma.Registry) {
	for name, s := range schemas.Map() {
		t := schemas.TypeFromRef(schemaPrefix + name)
		if t == nil {
			continue // a request
		}
		s.AdditionalProperties = nil
		for _, field := range reflect.VisibleFields(t) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch property := s.Properties[key]; {
			case property == nil:
			case !slices.Contains(s.Required, key), key == "items", key == "rules":
				property.Nullable = false
			case field.Type.Kind() == reflect.Pointer && property.Ref != "":
				s.Properties[key] = &huma.Schema{OneOf: []*huma.Schema{property, {Type: "null"}}}
			}
		}
	}
}

// describe returns the route's part of the document. arguments is the schema
// that its requests are decoded by.
func (rt route[In, Out]) describe(schemas huma.Registry, arguments *jsonschema.Schema) *huma.Operation {
	content := func(media string, t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{media: {Schema: schemas.Schema(t, true, "")}}
	}
	result := content(jsonType, reflect.TypeFor[Out]())
	op := &huma.Operation{
		Method: rt.method, Path: rt.path, OperationID: rt.name, Summary: rt.summary,
		Responses: map[string]*huma.Response{
			"200":     {Description: "Done.", Content: result},
			"default": {Description: "A failure, which its code names.", Content: content(api.ContentType, reflect.TypeFor[api.Details]())},
		},
	}
	if rt.created != nil {
		op.Responses["200"].Description = "The request repeats an earlier one with the same idempotency_key."
		op.Responses["201"] = &huma.Response{Description: "Created.", Content: result}
	}

	rest := published(arguments)
	if strings.Contains(rt.path, "{id}") {
		op.Parameters = []*huma.Param{{Name: "id", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
		delete(rest.Properties, idField)
		rest.Required = slices.DeleteFunc(rest.Required, func(name string) bool { return name == idField })
	}
	if !hasBody(rt.method) {
		for _, name := range arguments.PropertyOrder {
			if property, ok := rest.Properties[name]; ok {
				op.Parameters = append(op.Parameters, &huma.Param{Name: name, In: "query", Description: property.Description, Schema: property})
			}
		}
		return op
	}
	if rt.method == http.MethodPatch {
		rest.Description = "The fields to change. A null, or a name in clear, restores a field's default."
		for _, property := range rest.Properties {
			property.Nullable = property.Type != ""
			if property.Enum != nil {
				property.Enum = append(property.Enum, nil)
			}
		}
	}
	name := casing.Camel(rt.name) + "Request"
	schemas.Map()[name] = rest
	op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{jsonType: {Schema: &huma.Schema{Ref: schemaPrefix + name}}}}
	return op
}

// published converts the schema of arguments. A default goes into the
// description, because generators take a field that has a default for required.
func published(s *jsonschema.Schema) *huma.Schema {
	if s == nil {
		return nil
	}
	out := &huma.Schema{
		Type: s.Type, Description: s.Description, Enum: slices.Clone(s.Enum), Required: slices.Clone(s.Required), Items: published(s.Items),
		Minimum: s.Minimum, Maximum: s.Maximum, MinLength: s.MinLength, MaxLength: s.MaxLength,
	}
	if s.Default != nil {
		out.Description = strings.TrimSpace(s.Description + " Default " + string(s.Default) + ".")
	}
	if s.Properties != nil {
		out.Properties, out.AdditionalProperties = map[string]*huma.Schema{}, false
		for name, property := range s.Properties {
			out.Properties[name] = published(property)
		}
	} else if s.Type == huma.TypeObject {
		out.AdditionalProperties = true
	}
	return out
}
