package cli_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/readings"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

// deployment is the server, the worker's page and an embedded engine, on one store.
type deployment struct {
	*shell
	api, page string
	db        *sqlite.Store
	engine    *wake.Engine
}

// acmesWakes names a live wake, one that was met and whose event failed, and one
// whose window has passed and was measured by acme's own instrument.
type acmesWakes struct{ live, met, measured wake.Wake }

const calmJSON = `"location":{"latitude":35.7796,"longitude":-78.6382},"source":"synthetic","rules":["wind_gust_kmh < 30"]`

func orPanic[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// lookingBack is a rule that the mast's hours break, and the forecast's do not.
const lookingBack = "wind_gust_kmh < 30 during start-4h..end missing ok"

func atTheMast(text string) wake.Spec {
	return wake.Spec{Site: forecast.Site{Lat: 35.7796, Lng: -78.6382}, Rules: []string{text}, Source: "synthetic", Station: "mast"}
}

// gustsOf returns the last eight whole hours, each with the same gust.
func gustsOf(kmh float64, now time.Time) []forecast.Observation {
	hours := make([]forecast.Observation, 8)
	for i := range hours {
		hours[i].Hour.Start = now.Truncate(time.Hour).Add(time.Duration(i-len(hours)) * time.Hour)
		hours[i].Hour.Set(rule.WindGust, kmh)
	}
	return hours
}

// deploy starts a deployment, in which acme has wakes if filled is set.
func deploy(t *testing.T, filled bool) (d deployment, acme acmesWakes) {
	dir, target := t.TempDir(), httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(target.Close)
	d.shell = newShell(t, "WEATHERWAKE_DATA_DIR="+dir, "WEATHERWAKE_HTTP_TOKEN=sesame", "WEATHERWAKE_OWNER_TOKENS=acme:acme-token, bolt:bolt-token",
		"WEATHERWAKE_WEBHOOK_URL="+target.URL, "WEATHERWAKE_WEBHOOK_SECRET="+webhook.NewSecret())
	d.db = orPanic(sqlite.Open(t.Context(), filepath.Join(dir, "weatherwake.db")))
	t.Cleanup(func() { _ = d.db.Close() })
	const earlier = 8 * time.Hour
	calm := synthetic.Issuance{IssuedAt: d.clock.Now().Add(-earlier), Hours: make([]rule.Hour, 72)}
	for i := range calm.Hours {
		calm.Hours[i].Start = calm.IssuedAt.Truncate(time.Hour).Add(time.Duration(i) * time.Hour)
		calm.Hours[i].Set(rule.WindGust, 10)
	}
	world := waketest.New(t, waketest.Config{
		Start: calm.IssuedAt, Engine: wake.Config{Store: d.db}, Forecast: forecast.Config{Sources: []forecast.Source{synthetic.New(calm)}},
	})
	d.engine = world.Engine
	if filled {
		acme.measured = orPanic(d.engine.For("acme").Register(t.Context(), atTheMast("wind_gust_kmh < 30")))
	}
	world.Advance(earlier)
	if filled {
		orPanic(d.engine.For("acme").Observe(t.Context(), "mast", gustsOf(45, d.clock.Now())))
		acme.live = value[wake.Wake](d.shell, "register --owner acme --key k1 --tag crane --label Tower "+lift)
		acme.met = value[wake.Wake](d.shell, "register --owner acme --key k2 --tag crane --label Tower --lead-hours 12 "+lift)
		for i := range 4 {
			d.expect(fmt.Sprintf("register --owner acme --key k%d %s", 3+i, lift), 0)
		}
	}
	d.expect("worker --once", map[bool]int{true: 1}[filled]) // the target refuses
	d.api, d.page = d.serve("serve --http 127.0.0.1:0"), d.serve("worker --http 127.0.0.1:0")
	if filled {
		acme.live = orPanic(d.engine.Get(t.Context(), acme.live.ID))
	}
	return d, acme
}

// probe uses one way in, as an owner, and returns all that the owner is told.
type probe struct {
	way string // such as "method Get", "tool list_wakes" or "route GET /v1/wakes"
	try func(d deployment, owner string) string

	// blind is set if even acme is told nothing of its wakes this way.
	blind bool
}

func (p probe) orBlind() probe { p.blind = true; return p }

func probesOf(t *testing.T, acme acmesWakes) []probe {
	ctx, live, met := t.Context(), acme.live.ID, acme.met.ID
	method := func(name string, call func(d deployment, e *wake.Engine) (any, error)) probe {
		return probe{way: "method " + name, try: func(d deployment, owner string) string {
			result, err := call(d, d.engine.For(owner))
			return fmt.Sprintf("%s %T %[2]v", orPanic(json.Marshal(result)), err)
		}}
	}
	overHTTP := func(way string, onPage bool, line, body string) probe {
		return probe{way: way, try: func(d deployment, owner string) string {
			method, path, _ := strings.Cut(line, " ")
			return fmt.Sprint(request(t, method, map[bool]string{false: d.api, true: d.page}[onPage]+path, body, "Authorization: Bearer "+owner+"-token"))
		}}
	}
	tool := func(name, args string) probe {
		return overHTTP("tool "+name, false, "POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+name+`","arguments":{`+args+`}}}`)
	}
	route := func(pattern, id, query, args string) probe {
		return overHTTP("route "+pattern, false, strings.Replace(pattern, "{id}", id, 1)+query, "{"+args+"}")
	}
	page := func(pattern, path string) probe { return overHTTP("path "+pattern, true, "GET "+path, "") }
	command := func(line string) probe {
		return probe{way: "command " + strings.Fields(line)[0], try: func(d deployment, owner string) string { return fmt.Sprint(d.run(line + " --owner " + owner)) }}
	}
	spec := func(key string) wake.Spec {
		return wake.Spec{Site: forecast.Site{Lat: 35.7796, Lng: -78.6382}, Rules: []string{"wind_gust_kmh < 30"}, Source: "synthetic", Key: key}
	}
	relabel := func(s *wake.Spec) { s.Label += "!" }
	const (
		site      = `{"latitude":35.7796,"longitude":-78.6382}`
		mastJSON  = `"source":"synthetic","station":"mast","rules":["` + lookingBack + `"]`
		preview   = `"location":` + site + `,` + mastJSON
		windows   = `"locations":[` + site + `],` + mastJSON
		mastFlags = " --lat 35.7796 --lng -78.6382 --source synthetic --station mast --rule '" + lookingBack + "'"
		mastHours = `{"start":"2027-03-01T02:00:00Z","wind_gust_kmh":5}`
	)
	hoursFile := filepath.Join(t.TempDir(), "mast.jsonl")
	orPanic(0, os.WriteFile(hoursFile, []byte(mastHours), 0o600))

	return []probe{
		method("Get", func(_ deployment, e *wake.Engine) (any, error) { return e.Get(ctx, live) }),
		method("For", func(_ deployment, e *wake.Engine) (any, error) { return e.For("acme").Get(ctx, live) }),
		method("For", func(_ deployment, e *wake.Engine) (any, error) { return e.For("").List(ctx, wake.Query{}) }).orBlind(),
		method("List", func(_ deployment, e *wake.Engine) (any, error) { return e.List(ctx, wake.Query{}) }),
		method("List", func(_ deployment, e *wake.Engine) (any, error) { return e.List(ctx, wake.Query{Cursor: met}) }),
		method("List", func(_ deployment, e *wake.Engine) (any, error) { return e.List(ctx, wake.Query{Key: "k1\x1facme"}) }).orBlind(),
		method("Chart", func(d deployment, e *wake.Engine) (any, error) {
			chart, err := e.Chart(ctx, acme.live, d.clock.Now(), d.clock.Now().Add(time.Hour))
			return chart.FetchedAt, err
		}),
		method("Health", func(_ deployment, e *wake.Engine) (any, error) { return e.Health(ctx) }).orBlind(),
		method("Targets", func(_ deployment, e *wake.Engine) (any, error) { return e.Targets(ctx) }).orBlind(),
		method("SendTest", func(_ deployment, e *wake.Engine) (any, error) { return nil, e.SendTest(ctx, "acme_phone") }).orBlind(),
		method("MissingTargets", func(_ deployment, e *wake.Engine) (any, error) { return e.MissingTargets(ctx) }).orBlind(),
		method("Digest", func(_ deployment, e *wake.Engine) (any, error) { return e.Digest(ctx, "") }),
		method("SendDigest", func(_ deployment, e *wake.Engine) (any, error) { return nil, e.SendDigest(ctx, "acme_phone", "") }).orBlind(),
		command("digest --tag crane"),
		method("Sources", func(_ deployment, e *wake.Engine) (any, error) { return len(e.Sources()), nil }).orBlind(),
		method("Validate", func(_ deployment, e *wake.Engine) (any, error) { return nil, e.Validate(ctx, spec("k1")) }),
		tool("wake_status", `"wake_id":"`+met+`"`),
		tool("wait_for_wake", `"wake_id":"`+met+`"`),
		tool("wake_track_record", ``),
		method("NextEvent", func(_ deployment, e *wake.Engine) (any, error) { return e.NextEvent(ctx, met, 0) }),
		method("CustomMetrics", func(_ deployment, e *wake.Engine) (any, error) { return e.CustomMetrics(), nil }).orBlind(),
		tool("list_wakes", `"tag":"crane"`),
		tool("list_wakes", `"key":"k1"`),
		tool("list_wake_metrics", ``).orBlind(),
		route("GET /v1/wakes/{id}", live, "", ""),
		route("GET /v1/wakes", "", "?search=tower", ""),
		route("GET /v1/wakes", "", "?order=soonest", ""),
		page("GET /{$}", "/"),
		page("GET /{$}", "/?wake="+live),
		page("GET /{$}", "/?state=met"),
		page("GET /{$}", "/?wake="+acme.measured.ID),
		page("GET /{$}", "/?view=record"),
		page("GET /{$}", "/?view=stations"),
		page("GET /{$}", "/?attention=failed"),
		page("GET /{$}", "/?search=tower&tag=crane"),
		page("GET /metrics", "/metrics").orBlind(),
		command("status " + live),
		command("list --tag crane"),
		command("list --csv"),
		page("GET /calendar.ics", "/calendar.ics"),
		page("GET /calendar.ics", "/calendar.ics?owner=acme&tag=crane"),
		method("Count", func(_ deployment, e *wake.Engine) (any, error) { return e.Count(ctx, wake.Query{}) }),
		method("Count", func(_ deployment, e *wake.Engine) (any, error) { return e.Count(ctx, wake.Query{Attention: "failed"}) }),
		method("All", func(_ deployment, e *wake.Engine) (any, error) {
			var labels []string
			for w := range e.All(ctx, wake.Query{}) {
				labels = append(labels, w.Label)
			}
			return labels, nil
		}),
		method("TrackRecord", func(_ deployment, e *wake.Engine) (any, error) { return e.TrackRecord(ctx, "", nil) }),
		method("Measured", func(d deployment, e *wake.Engine) (any, error) {
			measured, err := e.Measured(ctx, acme.measured.ID, d.clock.Now().Add(-24*time.Hour), d.clock.Now())
			return measured.Hours, err
		}),
		command("outcomes"),

		// Each of these names acme's instrument.
		method("Stations", func(_ deployment, e *wake.Engine) (any, error) { return e.Stations(ctx) }),
		method("Station", func(_ deployment, e *wake.Engine) (any, error) { return e.Station(ctx, "mast") }),
		method("StationHours", func(d deployment, e *wake.Engine) (any, error) {
			return e.StationHours(ctx, "mast", time.Time{}, d.clock.Now())
		}),
		method("ConfirmStation", func(_ deployment, e *wake.Engine) (any, error) { return nil, e.ConfirmStation(ctx, "mast") }),
		method("ForgetStation", func(_ deployment, e *wake.Engine) (any, error) { return nil, e.ForgetStation(ctx, "mast") }),
		method("LearnStation", func(_ deployment, e *wake.Engine) (any, error) {
			return nil, e.LearnStation(ctx, "mast", orPanic(archive.Open(ctx, "../../../fixtures/archive")), nil)
		}),
		command("stations"),
		tool("preview_wake", preview),
		tool("find_windows", windows),
		route("POST /v1/previews", "", "", preview),
		route("POST /v1/windows", "", "", windows),
		command("preview" + mastFlags),
		command("windows" + mastFlags),
		method("Preview", func(_ deployment, e *wake.Engine) (any, error) { return e.Preview(ctx, atTheMast(lookingBack)) }),
		method("FindWindows", func(_ deployment, e *wake.Engine) (any, error) {
			return e.FindWindows(ctx, wake.WindowQuery{Specs: []wake.Spec{atTheMast(lookingBack)}})
		}),
		method("Observe", func(d deployment, e *wake.Engine) (any, error) {
			return e.Observe(ctx, "mast", gustsOf(5, d.clock.Now()))
		}).orBlind(),
		route("POST /v1/observations", "", "", `"station":"mast","hours":[`+mastHours+`]`).orBlind(),
		command("observe --station mast " + hoursFile).orBlind(),
		method("Upload", func(d deployment, e *wake.Engine) (any, error) {
			return nil, e.Upload(ctx, "mast", readings.Reading{Values: gustsOf(5, d.clock.Now())[7].Hour})
		}).orBlind(),

		// Each of these uses a key of acme's with another request.
		method("Register", func(_ deployment, e *wake.Engine) (any, error) { return e.Register(ctx, spec("k1")) }),
		method("RegisterIn", func(d deployment, e *wake.Engine) (any, error) { return e.RegisterIn(ctx, d.db, spec("k2")) }),
		tool("register_wake", calmJSON+`,"idempotency_key":"k3"`),
		route("POST /v1/wakes", "", "", calmJSON+`,"idempotency_key":"k4"`),
		command("register --key k5 --label other " + lift),

		method("Update", func(_ deployment, e *wake.Engine) (any, error) { return e.Update(ctx, live, relabel) }),
		method("UpdateIn", func(d deployment, e *wake.Engine) (any, error) { return e.UpdateIn(ctx, d.db, met, relabel) }),
		method("Patch", func(_ deployment, e *wake.Engine) (any, error) { return e.Patch(ctx, live, []byte(`{"for_hours":99}`)) }),
		method("Replace", func(_ deployment, e *wake.Engine) (any, error) { return e.Replace(ctx, live, 0, spec("")) }),
		method("CheckNow", func(_ deployment, e *wake.Engine) (any, error) { return e.CheckNow(ctx, live) }),
		tool("update_wake", `"wake_id":"`+live+`","for_hours":2`),
		route("PATCH /v1/wakes/{id}", live, "", `"label":"x"`),
		command("update " + live + " --label y"),

		method("RedeliverFailed", func(_ deployment, e *wake.Engine) (any, error) { return e.RedeliverFailed(ctx) }),
		method("Redeliver", func(_ deployment, e *wake.Engine) (any, error) { return e.Redeliver(ctx, met) }),
		command("redeliver msg_" + strings.TrimPrefix(met, "wk_") + "_1"),

		method("Forward", func(_ deployment, e *wake.Engine) (any, error) {
			return e.Forward(ctx, wake.Undelivered{Target: "default"}, "default")
		}),
		command("discard " + met),
		route("POST /v1/discards", "", "", `"id":"`+met+`"`),
		method("Discard", func(_ deployment, e *wake.Engine) (any, error) {
			return e.Discard(ctx, wake.Undelivered{Target: "default"})
		}).orBlind(),

		method("Cancel", func(_ deployment, e *wake.Engine) (any, error) { return e.Cancel(ctx, met) }),
		method("CancelIn", func(d deployment, e *wake.Engine) (any, error) { return e.CancelIn(ctx, d.db, met) }),
		command("cancel --tag crane"),
		tool("cancel_wake", `"wake_id":"`+live+`"`),
		route("DELETE /v1/wakes/{id}", live, "", ""),
	}
}

// noWayToWakes lists the ways in that need no probe, each with the reason.
var noWayToWakes = map[string]string{
	"method Tick":               "does a worker's work, and returns only the store's error",
	"method Run":                "the same",
	"command receiver":          "has no engine",
	"command backtest":          "reads an instrument only through Station and StationHours",
	"command calibrate":         "the same",
	"path /upload/":             "takes a station's token, and tells nothing",
	"path GET /healthz":         "says ok",
	"path GET /readyz":          "says ok",
	"path POST /{$}":            "takes the forms, each of which package statuspage tries as the wrong owner",
	"path /mcp":                 "leads to the tools",
	"path /mcp/{$}":             "the same",
	"path GET /v1/openapi.json": "is the same for all",
	"path /":                    "says that there is no such route",
	"path /v1/":                 "leads to the routes",
}

// everyWayIn asks the program itself, so that nothing new can be left out.
func everyWayIn(t *testing.T, d deployment) (ways []string) {
	for method := range reflect.TypeFor[*wake.Engine]().Methods() {
		ways = append(ways, "method "+method.Name)
	}
	var listed struct {
		Result struct{ Tools []struct{ Name string } }
		Paths  map[string]map[string]json.RawMessage
	}
	_, tools := request(t, http.MethodPost, d.api+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, bearer)
	_, document := request(t, http.MethodGet, d.api+"/v1/openapi.json", "", bearer)
	if err := cmp.Or(json.Unmarshal([]byte(tools), &listed), json.Unmarshal([]byte(document), &listed)); err != nil {
		t.Fatal(err)
	}
	for _, tool := range listed.Result.Tools {
		if !strings.HasPrefix(tool.Name, "weather_") { // those have no engine
			ways = append(ways, "tool "+tool.Name)
		}
	}
	for path, methods := range listed.Paths {
		for method := range methods {
			ways = append(ways, "route "+strings.ToUpper(method)+" "+path)
		}
	}
	for _, file := range slices.Concat(orPanic(filepath.Glob("*.go")), orPanic(filepath.Glob("../../../wake/wakehttp/*.go"))) {
		for _, m := range regexp.MustCompile(`mux\.Handle(?:Func)?\("([^"]+)"`).FindAllSubmatch(orPanic(os.ReadFile(file)), -1) {
			if file != "receiver.go" && !strings.HasSuffix(file, "_test.go") { // the receiver has no engine
				ways = append(ways, "path "+string(m[1]))
			}
		}
	}
	eachCommand(cli.Commands(), func(cmd *cobra.Command) {
		if cmd.Flags().Lookup("owner") != nil {
			ways = append(ways, "command "+cmd.Name())
		}
	})
	return slices.Compact(slices.Sorted(slices.Values(ways)))
}

// Bolt tries every way in, on a store that holds acme's wakes and on a store that
// never did. Bolt has learned nothing if the two answers are the same to the byte.
func TestTheWrongOwnerLearnsNothing(t *testing.T) {
	shared, acme := deploy(t, true)
	alone, _ := deploy(t, false)
	probes := probesOf(t, acme)

	covered := slices.Collect(maps.Keys(noWayToWakes))
	for _, p := range probes {
		covered = append(covered, p.way)
	}
	for _, way := range everyWayIn(t, shared) {
		if !slices.Contains(covered, way) {
			t.Errorf("%s has no probe; add one to probesOf", way)
		}
	}

	acmesOwn := func() string {
		return shared.expect("list --json --owner acme", 0) + shared.expect("outcomes --json --owner acme", 0)
	}
	before := acmesOwn()
	ask := func(p probe, d deployment, owner string) string {
		return regexp.MustCompile(`wk_\w+`).ReplaceAllStringFunc(p.try(d, owner), func(id string) string {
			return map[string]string{acme.live.ID: "live", acme.met.ID: "met", acme.measured.ID: "measured"}[id] // new ids are random
		})
	}
	told := make([]string, len(probes))
	for i, p := range probes {
		if told[i] = ask(p, shared, "bolt"); told[i] != ask(p, alone, "bolt") {
			t.Errorf("%s told bolt something:\n%.3000s\nand without acme:\n%.3000s", p.way, told[i], ask(p, alone, "bolt"))
		}
	}
	if after := acmesOwn(); after != before {
		t.Errorf("bolt changed acme's wakes from %s to %s", before, after)
	}

	// A probe that gives the right owner the same answer has proved nothing.
	for i, p := range probes {
		if !p.blind && strings.ReplaceAll(ask(p, shared, "acme"), "acme", "bolt") == told[i] {
			t.Errorf("%s tells acme no more than bolt: %.500s", p.way, told[i])
		}
	}
}

func TestOwnerTokens(t *testing.T) {
	s := newShell(t, "WEATHERWAKE_OWNER_TOKENS= acme : one ,\r\nbolt:t:wo,", "WEATHERWAKE_MAX_PENDING_PER_OWNER=1")
	url := s.serve("serve --http 127.0.0.1:0") + "/v1/wakes"
	for _, tc := range []struct {
		token  string
		status int
		says   string
	}{
		{"one", 201, `"owner":"acme"`}, {"one", 429, "too_many_wakes"}, {"t:wo", 201, `"owner":"bolt"`},
		{"", 401, `"code":"unauthorized"`}, {"acme", 401, "token"}, // with no operator's token, nobody is the operator
	} {
		if status, reply := request(t, http.MethodPost, url, "{"+calmJSON+"}", "Authorization: Bearer "+tc.token); status != tc.status || !strings.Contains(reply, tc.says) {
			t.Errorf("%q: %d %s", tc.token, status, reply)
		}
	}
	for tokens, want := range map[string]string{
		"hunter2": "pair 1 is not owner:token", "a:x,b:": "pair 2 is not", "a:hunter2 b:y": "pair 1 is not", ",": "holds no",
		"a:hunter2,b:hunter2": "pair 2 has the token of an earlier", "a:sesame": "WEATHERWAKE_HTTP_TOKEN",
	} {
		status, _, said := newShell(t, "WEATHERWAKE_HTTP_TOKEN=sesame", "WEATHERWAKE_OWNER_TOKENS="+tokens).run("list")
		if status != 2 || !strings.Contains(said, want) || strings.Contains(said, "hunter2") {
			t.Errorf("%s: exit status %d, %s", tokens, status, said)
		}
	}
}

func TestUpdateCommand(t *testing.T) {
	s := newShell(t)
	id := value[wake.Wake](s, "register --watch --tag a --label Lift --not-before 2027-03-02T00:00Z --resume 9007199254740993 "+lift).ID
	w := value[wake.Wake](s, "update "+id+" --watch=false --clear not-before --tag b --tag c --min-notice-hours 10 --lat 1 --lng 2")
	c := w.Condition
	if got := fmt.Sprint(w.Revision, w.Label, string(w.Resume), w.Tags, c.Watch, c.NotBefore.IsZero(), c.LeadHours, c.ForHours, c.Location); got != "2Lift9007199254740993[b c] false true 16 3 {1 2}" {
		t.Errorf("the wake is %s", got)
	}
	for flags, want := range map[string]string{
		"": "nothing to change", "--for-hours 0": "--for-hours", "--key other": "cannot be changed", "--resume '{'": "not JSON",
		"--clear lable": "not a field", "--label x --clear label": "one or the other", "--lat 3": "--lng",
	} {
		s.expect("update "+id+" "+flags, 2, want)
	}
	s.expect("update "+id+" --recipe crane-lift --clear source --for-hours 2", 0, "Revision 3", "Tags b, c", "2 h at 1, 2")
	s.expect("list --tag b --search LIFT --order soonest", 0, id)
	s.expect("list --owner ''", 2, "is empty")
}
