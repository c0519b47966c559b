package wakehttp

import (
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/version"
	"github.com/weatherwake/weatherwake/webhook"
)

// document is the part of OpenAPI 3.1 that the API needs.
type document struct {
	OpenAPI string `json:"openapi"`
	Info    struct {
		Title       string `json:"title"`
		Version     string `json:"version"`
		Description string `json:"description"`
	} `json:"info"`
	Servers    []map[string]string            `json:"servers"`
	Security   []map[string][]string          `json:"security"`
	Paths      map[string]map[string]endpoint `json:"paths"` // by path and method
	Components struct {
		Schemas         map[string]*jsonschema.Schema `json:"schemas"`
		SecuritySchemes map[string]map[string]string  `json:"securitySchemes"`
	} `json:"components"`

	references map[reflect.Type]*jsonschema.Schema
}

type endpoint struct {
	ID          string          `json:"operationId"`
	Summary     string          `json:"summary"`
	Parameters  []parameter     `json:"parameters,omitempty"`
	RequestBody *body           `json:"requestBody,omitempty"`
	Responses   map[string]body `json:"responses"`
}

type parameter struct {
	Name        string             `json:"name"`
	In          string             `json:"in"`
	Description string             `json:"description,omitempty"`
	Required    bool               `json:"required,omitempty"`
	Schema      *jsonschema.Schema `json:"schema"`
}

type body struct {
	Description string           `json:"description,omitempty"`
	Required    bool             `json:"required,omitempty"`
	Content     map[string]media `json:"content"`
}

type media struct {
	Schema *jsonschema.Schema `json:"schema"`
}

func newDocument() *document {
	d := &document{
		OpenAPI:    "3.1.0",
		Servers:    []map[string]string{{"url": ".."}}, // relative to this document, so it holds under any prefix
		Security:   []map[string][]string{{"token": {}}},
		Paths:      map[string]map[string]endpoint{},
		references: encodedByHand(),
	}
	d.Info.Title, d.Info.Version = "WeatherWake", version.String()
	d.Info.Description = "Park a condition on the weather, and get an event when the forecast meets it. " + webhook.Notice
	d.Components.Schemas = map[string]*jsonschema.Schema{}
	d.Components.SecuritySchemes = map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}}
	return d
}

// describe adds the route to the document. arguments is the schema that its
// requests are decoded by.
func (rt route[In, Out]) describe(d *document, arguments *jsonschema.Schema) {
	result := map[string]media{jsonType: {d.result(reflect.TypeFor[Out]())}}
	problem := map[string]media{api.ContentType: {d.result(reflect.TypeFor[api.Details]())}}
	e := endpoint{ID: rt.name, Summary: rt.summary, Responses: map[string]body{
		"200":     {Description: "Done.", Content: result},
		"default": {Description: "A failure, which its code names.", Content: problem},
	}}
	if rt.created != nil {
		e.Responses["200"] = body{Description: "The request repeats an earlier one with the same idempotency_key.", Content: result}
		e.Responses["201"] = body{Description: "Created.", Content: result}
	}

	rest := published(arguments)
	if strings.Contains(rt.path, "{id}") {
		e.Parameters = []parameter{{Name: "id", In: "path", Required: true, Schema: &jsonschema.Schema{Type: "string"}}}
		isID := func(name string) bool { return name == idField }
		rest.Required, rest.PropertyOrder = slices.DeleteFunc(rest.Required, isID), slices.DeleteFunc(rest.PropertyOrder, isID)
		delete(rest.Properties, idField)
	}
	if rt.method == http.MethodPatch {
		asPatch(rest)
	}
	if hasBody(rt.method) {
		e.RequestBody = &body{Required: true, Content: map[string]media{jsonType: {d.name(camelCase(rt.name)+"Request", rest)}}}
	} else {
		for _, name := range rest.PropertyOrder {
			property := rest.Properties[name]
			e.Parameters = append(e.Parameters, parameter{Name: name, In: "query", Description: property.Description, Schema: property})
		}
	}
	if d.Paths[rt.path] == nil {
		d.Paths[rt.path] = map[string]endpoint{}
	}
	d.Paths[rt.path][strings.ToLower(rt.method)] = e
}

// published returns a copy of the schema of arguments. A default goes into the
// description, because generators take a field that has a default for required.
func published(arguments *jsonschema.Schema) *jsonschema.Schema {
	root := arguments.CloneSchemas()
	root.Required, root.PropertyOrder = slices.Clone(root.Required), slices.Clone(root.PropertyOrder)
	api.Walk(root, "", func(s *jsonschema.Schema, _ string) {
		if s.Default != nil {
			s.Description, s.Default = strings.TrimSpace(s.Description+" Default "+string(s.Default)+"."), nil
		}
	})
	return root
}

func asPatch(s *jsonschema.Schema) {
	s.Description = "The fields to change. A null, or a name in clear, restores a field's default."
	for _, property := range s.Properties {
		if property.Type != "" {
			property.Type, property.Types = "", []string{property.Type, "null"}
		}
		if property.Enum != nil {
			property.Enum = append(slices.Clone(property.Enum), nil)
		}
	}
}

func camelCase(snake string) (camel string) {
	for word := range strings.SplitSeq(snake, "_") {
		camel += strings.ToUpper(word[:1]) + word[1:]
	}
	return camel
}
