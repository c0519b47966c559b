package wakemcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/weatherwake/weatherwake/forecast/forecastmcp"
	"github.com/weatherwake/weatherwake/forecast/google"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/forecast/metnorway"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/internal/mcptool/tooltest"
	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakemcp"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

// withAllSources lists every source. Only the synthetic one is ever asked.
func withAllSources(t *testing.T) *world {
	return newWorld(t, memory.New(),
		must(nws.New(nws.Config{})), must(google.New(google.Config{})),
		must(openmeteo.New(openmeteo.Config{})), must(metnorway.New(metnorway.Config{})))
}

func TestTheListOfToolsIsShortAndPortable(t *testing.T) {
	w := withAllSources(t)
	forecastmcp.Add(w.Server, must(lookup.New(lookup.Config{Forecast: w.forecast})))
	for name, tool := range w.Tools() {
		schema := string(must(json.Marshal(tool.RawInputSchema)))
		if !strings.HasPrefix(schema, `{"type":"object"`) || strings.Contains(schema, `Of"`) {
			t.Errorf("%s has a schema that some models refuse: %s", name, schema)
		}
		var arguments struct {
			Properties map[string]struct{ Type string }
		}
		if err := json.Unmarshal(tool.RawInputSchema, &arguments); err != nil {
			t.Fatal(err)
		}
		for argument, property := range arguments.Properties {
			if property.Type == "" {
				t.Errorf("%s's %s has no type, so some models refuse every tool", name, argument)
			}
		}
	}
	size := len(must(json.Marshal(w.Server.HandleMessage(t.Context(), []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)))))
	t.Logf("%d bytes", size)
	if n := len(w.Tools()); n != 17 || size >= 45_000 || size < 10_000 {
		t.Errorf("%d tools take %d bytes", n, size)
	}
}

func TestHints(t *testing.T) {
	type hints struct{ ReadOnly, Destructive, Idempotent, OpenWorld bool }
	got := map[string]hints{}
	for name, tool := range newWorld(t, memory.New()).Tools() {
		a := tool.Annotations
		got[name] = hints{*a.ReadOnlyHint, *a.DestructiveHint, *a.IdempotentHint, *a.OpenWorldHint}
	}
	reading := hints{ReadOnly: true, Idempotent: true}
	if diff := cmp.Diff(map[string]hints{
		"register_wake": {OpenWorld: true},
		"preview_wake":  {ReadOnly: true, Idempotent: true, OpenWorld: true},
		"find_windows":  {ReadOnly: true, Idempotent: true, OpenWorld: true},
		"update_wake":   {Destructive: true, OpenWorld: true},
		"cancel_wake":   {Destructive: true, Idempotent: true},
		"wake_status":   reading, "list_wakes": reading, "list_wake_metrics": reading,
		"wait_for_wake": reading, "wake_track_record": reading,
	}, got); diff != "" {
		t.Errorf("hints (-want +got):\n%s", diff)
	}
}

func TestTheReferenceIsWholeAndItsExamplesWork(t *testing.T) {
	w := withAllSources(t)
	r := w.OK(t, "list_wake_metrics", `{}`)
	if !cmp.Equal(tooltest.Decode[any](t, r), tooltest.Decode[any](t, tooltest.Result{JSON: []byte(r.Text)})) {
		t.Error("the reference no longer fits in the text")
	}
	r.Says(t, recipes.Caution, `"wind_gust_mph"`, `"name":"delta_t_c"`, "non-commercial", `"name":"google"`, `"unavailable"`, `"horizon_hours":240`)

	reference := tooltest.Decode[struct {
		Grammar struct{ Examples []string }
		Recipes []map[string]json.RawMessage
	}](t, r)
	if _, err := rule.ParseSet(reference.Grammar.Examples); err != nil {
		t.Error(err)
	}
	if len(reference.Recipes) < 13 {
		t.Errorf("got %d recipes", len(reference.Recipes))
	}
	for _, recipe := range reference.Recipes {
		delete(recipe, "name")
		delete(recipe, "purpose")
		delete(recipe, "imperial_rules")
		w.OK(t, "register_wake", fmt.Sprintf("{%s,%s", site, must(json.Marshal(recipe))[1:]))
	}

	w.OK(t, "list_wake_metrics", `{"topic":"sources"}`).Has(t, want{"sources.0.name": `"nws"`, "recipes": "", "grammar": ""})
}

func TestARecipeIsAnArgument(t *testing.T) {
	w := newWorld(t, memory.New())
	w.OK(t, "register_wake", `{`+site+`,"recipe":"Roofing","for_hours":4}`).Has(t, want{"condition.for_hours": "4", "condition.watch": "true"})
	w.OK(t, "preview_wake", `{`+site+`,"recipe":"frost"}`).Says(t, "temperature")
	w.OK(t, "find_windows", `{"locations":[`+yard+`],"recipe":"crane"}`).Says(t, "sites")
	w.Fail(t, "register_wake", `{`+site+`,"recipe":"juggling"}`, "crane-lift")
}

func TestASearchTakesButDoesNotListWhatItIgnores(t *testing.T) {
	w := newWorld(t, memory.New())
	schema := tooltest.Result{JSON: w.Tools()["find_windows"].RawInputSchema}
	schema.Has(t, want{"properties.for_hours.type": `"integer"`, "properties.notify": "", "properties.lead_hours": ""})
	w.OK(t, "find_windows", `{"locations":[`+yard+`],"rules":["precip_mm < 2"],"lead_hours":9,"watch":true,"resume":1}`)
}

func TestTheReferenceNamesTheCallersTargets(t *testing.T) {
	w := waketest.New(t, waketest.Config{Engine: wake.Config{
		Targets: map[string]wake.Notifier{"office": nil, "phone": nil}, TargetOwners: map[string][]string{"phone": {"ann"}},
	}})
	for owner, names := range map[string]string{"ann": `["phone"]`, "bob": `[]`} {
		cfg := wakemcp.Config{Engine: w.Engine, Owner: func(context.Context, mcp.CallToolRequest) (string, error) { return owner, nil }}
		overHTTP(t, cfg)("tools/call", "list_wake_metrics", `{"topic":"targets"}`, withoutTasks).
			Has(t, want{"result.structuredContent.targets": names})
	}
}
