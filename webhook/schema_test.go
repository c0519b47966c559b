package webhook_test

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/webhook"
)

var update = flag.Bool("update", false, "rewrite event.schema.json from the Go types")

func eventSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.For[webhook.Event](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
		reflect.TypeFor[json.RawMessage](): {},
		reflect.TypeFor[webhook.Hour](): {
			Type: "object", Required: []string{"start"},
			Properties:           map[string]*jsonschema.Schema{"start": {Type: "string", Format: "date-time"}},
			AdditionalProperties: &jsonschema.Schema{Types: []string{"number", "string"}},
		},
	}})
	if err != nil {
		t.Fatal(err)
	}
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "WeatherWake event"
	eachField(schema, func(name string, parent *jsonschema.Schema) {
		if name != "start" {
			parent.AdditionalProperties = nil // a newer sender may add fields
		}
		if field := parent.Properties[name]; len(field.Types) == 2 && name != "window" {
			field.Type, field.Types = field.Types[1], nil // omitted or empty, never null
		}
	})
	return schema
}

func eachField(s *jsonschema.Schema, visit func(name string, parent *jsonschema.Schema)) {
	if s.Items != nil {
		eachField(s.Items, visit)
	}
	for name, field := range s.Properties {
		visit(name, s)
		eachField(field, visit)
	}
}

func TestSchemaFileMatchesTheTypes(t *testing.T) {
	const file = "event.schema.json"
	want, err := json.MarshalIndent(eventSchema(t), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(file, append(want, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(file)
	if diff := cmp.Diff(strings.Fields(string(want)), strings.Fields(string(got))); err != nil || diff != "" {
		t.Errorf("run go test ./webhook -update: %v\n%s", err, diff)
	}
}

func TestEventsFitTheSchema(t *testing.T) {
	schema, err := eventSchema(t).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	full := string(encode(t, fullEvent()).Body)
	for body, fits := range map[string]bool{
		full: true,
		string(encode(t, webhook.Event{Type: webhook.Test}).Body): true,
		strings.Replace(full, `"label"`, `"new":1,"label"`, 1):    true,
		strings.Replace(full, `"wake_id"`, `"id"`, 1):             false,
		strings.Replace(full, `21.5`, `null`, 1):                  false,
	} {
		var value any
		if err := json.Unmarshal([]byte(body), &value); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(value); (err == nil) != fits {
			t.Errorf("%s: got %v, want fitting = %v", body, err, fits)
		}
	}
}

func TestTheReferenceNamesEveryField(t *testing.T) {
	page, err := os.ReadFile("../docs/receiving.md")
	if err != nil {
		t.Fatal(err)
	}
	eachField(eventSchema(t), func(name string, _ *jsonschema.Schema) {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("docs/receiving.md does not describe %s", name)
		}
	})
}
