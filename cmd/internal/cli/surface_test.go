package cli_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
)

var record = flag.Bool("record", false, "add what is new to .ci/surface.txt")

// surface is what programs outside may rely on, as one fact to a line. Facts
// are worded so that a compatible change only ever adds to them.
type surface []string

func (s *surface) add(format string, args ...any) { *s = append(*s, fmt.Sprintf(format, args...)) }

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}

func (s *surface) addSchema(path string, schema, root *jsonschema.Schema, input bool) {
	if name, ok := strings.CutPrefix(schema.Ref, "#/$defs/"); ok {
		schema = root.Defs[name]
	}
	s.add("%s is %s", path, strings.Join(append(schema.Types, schema.Type), " "))
	for _, choice := range schema.Enum {
		s.add("%s may be %v", path, choice)
	}
	if input {
		if schema.Properties != nil {
			s.add("%s requires only %v", path, slices.Sorted(slices.Values(schema.Required)))
		}
		if schema.Default != nil {
			s.add("%s defaults to %s", path, schema.Default)
		}
		for _, bound := range []*float64{schema.Minimum, schema.Maximum} {
			if bound != nil {
				s.add("%s has the bound %v", path, *bound)
			}
		}
	}
	for name, property := range schema.Properties {
		if s.addSchema(path+"."+name, property, root, input); !input && slices.Contains(schema.Required, name) {
			s.add("%s.%s is always there", path, name)
		}
	}
	if schema.Items != nil {
		s.addSchema(path+"[]", schema.Items, root, input)
	}
	for _, alternative := range slices.Concat(schema.AnyOf, schema.OneOf) {
		s.addSchema(path, alternative, root, input)
	}
}

// openAPI is the part of an OpenAPI document that a client depends on.
type openAPI struct {
	Paths map[string]map[string]struct {
		OperationID string
		Parameters  []struct {
			Name, In string
			Required bool
			Schema   *jsonschema.Schema
		}
		RequestBody openAPIBody
		Responses   map[string]openAPIBody
	}
	Components struct{ Schemas map[string]*jsonschema.Schema }
}

type openAPIBody struct {
	Content map[string]struct{ Schema *jsonschema.Schema }
}

// addRoutes adds each route, and each named schema once: a generated client knows
// a schema by its name.
func (s *surface) addRoutes(doc openAPI) {
	for name, schema := range doc.Components.Schemas {
		s.addSchema("schema "+name, withoutReferences(schema), nil, strings.HasSuffix(name, "Request"))
	}
	for path, methods := range doc.Paths {
		for method, op := range methods {
			route := "route " + strings.ToUpper(method) + " " + path
			s.add("%s is named %s", route, op.OperationID)
			var required []string
			for _, p := range op.Parameters {
				if s.addSchema(route+" "+p.In+" "+p.Name, p.Schema, nil, true); p.Required {
					required = append(required, p.Name)
				}
			}
			s.add("%s requires only the parameters %v", route, required)
			for media, content := range op.RequestBody.Content {
				s.addSchema(route+" body as "+media, withoutReferences(content.Schema), nil, true)
			}
			for status, response := range op.Responses {
				for media, content := range response.Content {
					s.addSchema(route+" answer "+status+" as "+media, withoutReferences(content.Schema), nil, false)
				}
			}
		}
	}
}

// withoutReferences returns a copy of a schema in which each reference has become
// a type of that name.
func withoutReferences(schema *jsonschema.Schema) *jsonschema.Schema {
	if schema == nil {
		return nil
	}
	if schema.Ref != "" {
		return &jsonschema.Schema{Type: filepath.Base(schema.Ref)}
	}
	flat := schema.CloneSchemas()
	flat.Items = withoutReferences(flat.Items)
	for name, property := range flat.Properties {
		flat.Properties[name] = withoutReferences(property)
	}
	for i, alternative := range flat.OneOf {
		flat.OneOf[i] = withoutReferences(alternative)
	}
	return flat
}

func currentSurface(t *testing.T) (s surface) {
	eachCommand(cli.Commands(), func(cmd *cobra.Command) {
		s.add("command %s", cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			kind := "takes a value"
			if f.NoOptDefVal != "" {
				kind = "is a switch"
			}
			if slices.Contains([]string{"false", "[]"}, f.DefValue) {
				f.DefValue = ""
			}
			s.add("flag %s --%s %s and defaults to %q", cmd.CommandPath(), f.Name, kind, f.DefValue)
		})
	})
	for _, name := range settings.Names() {
		s.add("setting %s", name)
	}
	for m := range rule.AllMetrics.All() {
		for _, name := range append(m.Info().Spellings, m.String()) {
			s.add("metric %s", name)
		}
	}

	sh := newShell(t)
	sh.stdin = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	var listed struct {
		Result struct {
			Tools []struct {
				Name                      string
				InputSchema, OutputSchema *jsonschema.Schema
			}
		}
	}
	var event jsonschema.Schema
	var api openAPI
	_, document := request(t, http.MethodGet, sh.serve("serve --http 127.0.0.1:0")+"/v1/openapi.json", "")
	data, err := os.ReadFile(filepath.Join(testenv.Root(t), "webhook", "event.schema.json"))
	for _, err := range []error{
		err, json.Unmarshal(data, &event), json.Unmarshal([]byte(sh.expect("serve", 0)), &listed), json.Unmarshal([]byte(document), &api),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	s.addRoutes(api)
	s.addSchema("event", &event, &event, false)
	for _, tool := range listed.Result.Tools {
		s.addSchema("tool "+tool.Name+" input", tool.InputSchema, tool.InputSchema, true)
		s.addSchema("tool "+tool.Name+" output", tool.OutputSchema, tool.OutputSchema, false)
	}
	for i := range s {
		s[i] = strings.TrimSpace(s[i])
	}
	return slices.Compact(slices.Sorted(slices.Values(s)))
}

func TestTheSurfaceOnlyGrows(t *testing.T) {
	path := filepath.Join(testenv.Root(t), ".ci", "surface.txt")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded, current := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' }), currentSurface(t)
	for _, fact := range recorded {
		if !slices.Contains(current, fact) {
			t.Errorf("incompatible: it is no longer true that %s", fact)
		}
	}
	switch {
	case t.Failed():
	case *record:
		if err := os.WriteFile(path, []byte(strings.Join(current, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	case len(current) > len(recorded):
		t.Errorf("%d facts are new; keep them for good with: go test ./cmd/internal/cli -run Surface -record", len(current)-len(recorded))
	}
}
