//go:build integration

// Package openapi_test drives the built HTTP API with a TypeScript client that
// is generated from its OpenAPI document.
package openapi_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

const token = "not-a-real-token"

func TestAGeneratedClientRegistersUpdatesAndLists(t *testing.T) {
	project := testenv.NodeProject(t, "internal/harness/e2e/openapi")
	sources := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(sources.Close)
	env := programs.Environ(t, sources.URL, "WEATHERWAKE_OWNER_TOKENS=acme:"+token)
	program := filepath.Join(programs.Build(t, "weatherwake"), "weatherwake")
	url := programs.Serve(t, programs.Command(t, env, program, "serve", "--http", "127.0.0.1:0")).URL

	dir := t.TempDir()
	client, err := os.ReadFile(filepath.Join(project, "client.ts"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "client.mts"), client, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "openapi.json"), document(t, url), 0o600))
	must(t, os.Symlink(filepath.Join(project, "node_modules"), filepath.Join(dir, "node_modules")))

	for _, args := range [][]string{
		{"node_modules/.bin/openapi-typescript", "openapi.json", "--output", "api.d.ts"},
		{"node_modules/.bin/tsc", "--strict", "--skipLibCheck", "--target", "es2022", "--module", "nodenext", "client.mts"},
		{"client.mjs", url, token},
	} {
		node := programs.Command(t, env, "node", args...)
		node.Dir = dir
		programs.Output(t, node)
	}
}

func document(t *testing.T, url string) []byte {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/v1/openapi.json", nil)
	must(t, err)
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := http.DefaultClient.Do(req)
	must(t, err)
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	must(t, err)
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
