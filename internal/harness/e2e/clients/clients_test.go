//go:build integration

// Package clients_test drives the built MCP server with other people's clients.
package clients_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

const token = "not-a-real-token"

// bench is the clients and the program that they drive.
type bench struct{ clients, program string }

func TestClients(t *testing.T) {
	clients := testenv.NodeProject(t, "internal/harness/e2e/clients")
	release := string(programs.Output(t, programs.Command(t, nil, "node", "--print", "parseInt(process.versions.node).toString()")))
	if major, _ := strconv.Atoi(strings.TrimSpace(release)); major < 22 {
		testenv.Missing(t, "Node 22 or later on PATH")
	}
	b := bench{clients, filepath.Join(programs.Build(t, "weatherwake"), "weatherwake")}
	for name, test := range map[string]func(*testing.T){
		"SDK over stdio":       b.sdkOverStdio,
		"SDK over HTTP":        b.sdkOverHTTP,
		"Inspector over stdio": b.inspectorOverStdio,
		"Inspector over HTTP":  b.inspectorOverHTTP,
		"tasks over stdio":     b.tasksOverStdio,
		"tasks over HTTP":      b.tasksOverHTTP,
		"conformance":          b.conformance,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func environ(t *testing.T, more ...string) []string {
	url := upstream(t)
	return programs.Environ(t, url, append(more,
		"HOME="+t.TempDir(), "NO_COLOR=1", "WEATHERWAKE_WEBHOOK_URL="+url, "WEATHERWAKE_WEBHOOK_SECRET="+webhook.NewSecret())...)
}

func (b bench) serve(t *testing.T, env []string) string {
	return programs.Serve(t, programs.Command(t, env, b.program, "serve", "--http", "127.0.0.1:0")).URL + "/mcp"
}

func (b bench) node(t *testing.T, env []string, script string, args ...string) []byte {
	t.Helper()
	return programs.Output(t, programs.Command(t, env, "node", append([]string{filepath.Join(b.clients, script)}, args...)...))
}

func (b bench) sdkOverStdio(t *testing.T) { b.node(t, environ(t), "sdk.js", b.program) }

func (b bench) sdkOverHTTP(t *testing.T) {
	env := environ(t, "WEATHERWAKE_HTTP_TOKEN="+token)
	b.node(t, env, "sdk.js", b.program, b.serve(t, env))
}

// Waking an agent takes no target and no secret.
func (b bench) tasksOverStdio(t *testing.T) {
	b.node(t, programs.Environ(t, upstream(t)), "tasks.js", b.program)
}

func (b bench) tasksOverHTTP(t *testing.T) {
	env := programs.Environ(t, upstream(t))
	b.node(t, env, "tasks.js", b.program, b.serve(t, env), b.serve(t, env))
}

func (b bench) inspectorOverStdio(t *testing.T) {
	env, target := environ(t), []string{b.program, "serve"}
	for _, setting := range env { // the Inspector hands on only those that it is given
		if strings.HasPrefix(setting, "WEATHERWAKE_") {
			target = append(target, "-e", setting)
		}
	}
	b.inspect(t, env, target...)
}

func (b bench) inspectorOverHTTP(t *testing.T) {
	env := environ(t, "WEATHERWAKE_HTTP_TOKEN="+token)
	b.inspect(t, env, b.serve(t, env), "--transport", "http", "--header", "Authorization: Bearer "+token)
}

func (b bench) inspect(t *testing.T, env []string, target ...string) {
	var reply struct {
		Tools             []struct{ Name string }
		StructuredContent wake.Wake
	}
	for _, args := range [][]string{
		{"--method", "tools/list", "--strict"}, // also checks that the schemas are portable
		{
			"--method", "tools/call", "--tool-name", "register_wake", "--tool-arg", `location={"latitude":35.7796,"longitude":-78.6382}`,
			`rules=["wind_gust_kmh < 30"]`, "for_hours=3", "source=synthetic", `resume={"run":42}`,
		},
	} {
		out := b.node(t, env, "node_modules/.bin/mcp-inspector", slices.Concat([]string{"--cli"}, target, args)...)
		if err := json.Unmarshal(out, &reply); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	if len(reply.Tools) != 17 {
		t.Errorf("the tools are %v, want 17", reply.Tools)
	}
	var stored wake.Wake
	if err := json.Unmarshal(programs.Output(t, programs.Command(t, env, b.program, "status", reply.StructuredContent.ID, "--json")), &stored); err != nil {
		t.Fatal(err)
	}
	if stored.Condition.ForHours != 3 || strings.Join(strings.Fields(string(stored.Resume)), "") != `{"run":42}` {
		t.Errorf("the Inspector registered %+v with the resume value %s", stored.Condition, stored.Resume)
	}
}

// conformance runs the whole suite, which fails if a result differs from the baseline.
func (b bench) conformance(t *testing.T) {
	env := environ(t)
	url := b.serve(t, env)
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		baseline := filepath.Join(b.clients, "conformance-"+revision+".yml")
		out := b.node(t, env, "node_modules/.bin/conformance", "server", "--url", url,
			"--suite", "all", "--spec-version", revision, "--expected-failures", baseline)
		if !strings.Contains(string(out), "✓ tools-list") {
			t.Errorf("%s:\n%s", revision, out)
		}
	}
}
