package wakehttp_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/mcptool/tooltest"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakehttp"
	"github.com/weatherwake/weatherwake/wake/wakemcp"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

const (
	site = `"location":{"latitude":35.78,"longitude":-78.64}`
	calm = site + `,"rules":["wind_gust_kmh < 30"]`
)

type want = tooltest.Want

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// api is the handler over a real engine, with gusts until hour 10.
type api struct {
	*testing.T
	world    *waketest.World
	handler  http.Handler
	document tooltest.Result
	log      strings.Builder
}

func newAPI(t *testing.T, cfg waketest.Config) *api {
	a := &api{T: t, world: waketest.New(t, cfg)}
	a.world.SetDuring(0, 10, rule.WindGust, 50)
	a.handler = must(wakehttp.New(wakehttp.Config{Engine: a.world.Engine, Logger: slog.New(slog.NewTextHandler(&a.log, nil))}))
	a.document.JSON = a.send("GET /v1/openapi.json", "").Body.Bytes()
	return a
}

func (a *api) send(line, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	req, reply := httptest.NewRequestWithContext(a.Context(), method, path, strings.NewReader(body)), httptest.NewRecorder()
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	a.handler.ServeHTTP(reply, req)
	return reply
}

// call checks a reply's status, and that its body fits the OpenAPI document.
func (a *api) call(line, body string, status int, headers ...string) tooltest.Result {
	a.Helper()
	reply := a.send(line, body, headers...)
	if reply.Code != status {
		a.Fatalf("%s %.200s: %d %s, want %d", line, body, reply.Code, reply.Body, status)
	}
	method, path, _ := strings.Cut(line, " ")
	if path, _, _ = strings.Cut(path, "?"); strings.HasPrefix(path, "/v1/wakes/") {
		path = "/v1/wakes/{id}"
	}
	at := "paths." + path + "." + strings.ToLower(method) + ".responses." + strconv.Itoa(status)
	if status >= 400 {
		at = "paths./v1/wakes.get.responses.default"
	}
	ref := a.document.At(at + ".content." + reply.Header().Get("Content-Type") + ".schema.$ref")
	var schema jsonschema.Schema
	var value any
	err := errors.Join(
		json.Unmarshal([]byte(strings.ReplaceAll(`{"$ref":`+ref+`,"$defs":`+a.document.At("components.schemas")+`}`, "#/components/schemas/", "#/$defs/")), &schema),
		json.Unmarshal(reply.Body.Bytes(), &value))
	if err == nil {
		err = must(schema.Resolve(nil)).Validate(value)
	}
	if err != nil {
		a.Errorf("%s does not fit the document: %v\n%s", line, err, reply.Body)
	}
	return tooltest.Result{Text: reply.Body.String(), JSON: reply.Body.Bytes()}
}

func path(r tooltest.Result) string { return "/v1/wakes/" + strings.Trim(r.At("wake_id"), `"`) }

func TestAWakesLife(t *testing.T) {
	a := newAPI(t, waketest.Config{})
	const request = `{` + calm + `,"idempotency_key":"k","label":"Tower <crane>","tags":["b"," a"],"watch":true,"min_notice_hours":"1","resume":{"n":9007199254740993}}`
	created := a.call("POST /v1/wakes", request, 201)
	created.Has(t, want{"created": "true", "revision": "1", "tags": `["a","b"]`, "resume.n": "9007199254740993", "label": `"Tower <crane>"`})
	a.call("POST /v1/wakes", "\ufeff"+request+"\r\n", 200).Has(t, want{"created": "", "wake_id": created.At("wake_id")})
	if location := a.send("POST /v1/wakes", `{`+calm+`,"for_hours":40}`).Header().Get("Location"); !strings.HasPrefix(location, "wakes/wk_") {
		t.Errorf("the new wake is at %q", location)
	}
	a.world.Advance(5 * time.Hour)

	a.call("GET "+path(created), "", 200).Has(t, want{"status": `"watching"`, "delivery.status": `"delivered"`})
	a.call("PATCH "+path(created), `{"label":"Moved","min_notice_hours":null,"clear":["tags"]}`, 200).
		Has(t, want{"revision": "2", "label": `"Moved"`, "tags": "", "condition.min_notice_hours": "", "condition.watch": "true", "resume.n": "9007199254740993"})
	a.call("GET /v1/wakes?search=MOVED&key=k&order=soonest&limit=1&tag=&status=Watching", "", 200).Has(t, want{"items.0.wake_id": created.At("wake_id"), "next_cursor": `""`})
	a.call("GET /v1/wakes?tag=a", "", 200).Has(t, want{"items": "[]"})
	a.call("GET /v1/wakes", "", 200).Has(t, want{"items.0.window": "null"})
	a.call("DELETE "+path(created), "", 200).Has(t, want{"status": `"cancelled"`})

	a.call("POST /v1/previews", `{`+calm+`}`, 200).Has(t, want{"window.start": `"2027-03-01T10:00:00Z"`})
	a.call("POST /v1/previews", `{`+calm+`,"within_hours":3}`, 200).Has(t, want{"window": "null"})
	a.call("POST /v1/windows", `{"locations":[{"latitude":1,"longitude":2,"label":"A"}],"rules":["wind_gust_kmh < 30"]}`, 200).Has(t, want{"items.0.label": `"A"`})
	a.call("POST /v1/windows", `{"locations":[{"latitude":1,"longitude":2}],"rules":["wind_gust_kmh < 3"]}`, 200).Has(t, want{"items": "[]"})
}

func TestRoutesAndToolsGiveTheSameCodes(t *testing.T) {
	a := newAPI(t, waketest.Config{Engine: wake.Config{MaxLive: 1}, Forecast: forecast.Config{MaxLookupsPerDay: -1}})
	tools := tooltest.Connect(t, func(s *server.MCPServer) { wakemcp.Add(s, a.world.Engine) })
	cancelled := a.call("POST /v1/wakes", `{`+calm+`}`, 201)
	a.call("DELETE "+path(cancelled), "", 200)
	live := a.call("POST /v1/wakes", `{`+calm+`,"idempotency_key":"k"}`, 201)
	id := func(r tooltest.Result) string { return `"wake_id":` + r.At("wake_id") }

	for _, tc := range []struct {
		route, tool, args string
		status            int
		code, field       string
	}{
		{"POST /v1/wakes", "register_wake", site, 422, "invalid_input", "rules"},
		{"POST /v1/wakes", "register_wake", calm + `,"for_hours":0`, 422, "invalid_input", "for_hours"},
		{"POST /v1/wakes", "register_wake", calm + `,"owner":"acme"`, 422, "invalid_input", "owner"},
		{"POST /v1/wakes", "register_wake", `"location":{"latitude":91,"longitude":0},"rules":["x"]`, 422, "invalid_input", "location.latitude"},
		{"POST /v1/wakes", "register_wake", calm + `,"idempotency_key":"k","for_hours":2`, 409, "key_conflict", "for_hours"},
		{"POST /v1/wakes", "register_wake", calm, 429, "too_many_wakes", ""},
		{"POST /v1/previews", "preview_wake", calm, 429, "over_budget", ""},
		{"GET /v1/wakes/wk_0", "wake_status", `"wake_id":"wk_0"`, 404, "not_found", ""},
		{"DELETE /v1/wakes/x%00", "cancel_wake", `"wake_id":"x\u0000"`, 404, "not_found", ""},
		{"GET /v1/wakes?order=best", "list_wakes", `"order":"best"`, 422, "invalid_input", "order"},
		{"GET /v1/wakes?owner=acme", "list_wakes", `"owner":"acme"`, 422, "invalid_input", "owner"},
		{"GET /v1/wakes?cursor=x", "list_wakes", `"cursor":"x"`, 422, "invalid_input", "cursor"},
		{"PATCH " + path(cancelled), "update_wake", id(cancelled) + `,"label":"x"`, 409, "already_settled", ""},
		{"PATCH " + path(live), "update_wake", id(live), 422, "invalid_input", "changes"},
		{"PATCH " + path(live), "update_wake", id(live) + `,"label":"x","clear":["label"]`, 422, "invalid_input", "clear"},
		{"PATCH " + path(live), "update_wake", id(live) + `,"clear":["lable"]`, 422, "invalid_input", "lable"},
	} {
		problem := tooltest.Decode[struct{ Code, Field, Detail string }](t, a.call(tc.route, "{"+tc.args+"}", tc.status))
		if problem.Code != tc.code || problem.Field != tc.field {
			t.Errorf("%s %s: got %+v, want %s in %q", tc.route, tc.args, problem, tc.code, tc.field)
		}
		tools.Fail(t, tc.tool, "{"+tc.args+"}", problem.Detail, "code: "+tc.code)
		meta := must(tools.CallTool(t.Context(), tooltest.Request(tc.tool, "{"+tc.args+"}"))).Meta.AdditionalFields
		if field, _ := meta["field"].(string); field != tc.field || string(must(json.Marshal(meta["code"]))) != strconv.Quote(tc.code) {
			t.Errorf("%s %s: its _meta is %v", tc.tool, tc.args, meta)
		}
	}
	// A model sends null for what it leaves alone.
	tools.OK(t, "update_wake", `{`+id(live)+`,"label":"x","for_hours":2}`)
	tools.OK(t, "update_wake", `{`+id(live)+`,"label":null,"for_hours":3}`).Has(t, want{"label": `"x"`, "revision": "3"})
}

func TestMalformedRequests(t *testing.T) {
	a := newAPI(t, waketest.Config{})
	for _, tc := range []struct {
		line, body string
		headers    []string
		status     int
		says       string
	}{
		{"POST /v1/wakes", "", nil, 400, "not JSON"},
		{"POST /v1/wakes", `{` + calm + `,}`, nil, 400, "at byte"},
		{"POST /v1/wakes", `[]`, nil, 400, "JSON object"},
		{"POST /v1/wakes", `null`, nil, 400, "JSON object"},
		{"POST /v1/wakes?label=x", `{` + calm + `}`, nil, 400, "no query"},
		{"POST /v1/wakes", `{` + calm + `}`, []string{"Origin: https://other.example", "Content-Type: text/plain"}, 400, "application/json"},
		{"POST /v1/wakes", `{` + calm + `}` + strings.Repeat(" ", 1<<20), nil, 413, "too_large"},
		{"POST /v1/wakes", `{` + site + `,"rules":[` + strings.Repeat(`"a",`, 60_000) + `"a"]}`, nil, 422, "60001 items"},
		{"PATCH /v1/wakes/wk_1", `{"wake_id":"wk_2","label":"x"}`, nil, 422, "differs"},
		{"GET /v1/wakes?tag=a&tag=b", "", nil, 422, "give it once"},
		{"GET /v1/wakes?search=%zz", "", nil, 400, "percent-encode"},
		{"GET /v1/wakes?search=%00", "", nil, 422, "NUL"},
		{"PUT /v1/wakes/wk_1", "", nil, 405, "GET, PATCH, DELETE"},
		{"GET /v1/wake", "", nil, 404, "openapi.json"},
	} {
		a.call(tc.line, tc.body, tc.status, tc.headers...).Says(t, tc.says)
	}
	a.call("GET /v1/wakes", "", 200).Has(t, want{"items": "[]"})
}

type brokenStore struct{ store.Store }

func (brokenStore) Get(context.Context, string) (store.Wake, error) {
	return store.Wake{}, errors.New("no route to db.internal")
}

func TestOnlyTheLogTellsOfAStoresError(t *testing.T) {
	a := newAPI(t, waketest.Config{Engine: wake.Config{Store: brokenStore{memory.New()}}})
	if reply := a.call("GET /v1/wakes/wk_1", "", 500); strings.Contains(reply.Text, "db.internal") || !strings.Contains(a.log.String(), "db.internal") {
		t.Errorf("the reply is %s, and the log %s", reply.Text, &a.log)
	}
}
