//go:build integration

package engines_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

func TestVercelWorkflow(t *testing.T) {
	t.Parallel()
	example, bin := testenv.NodeProject(t, "examples/vercel-workflow"), programs.Build(t, "weatherwake")
	build := programs.Command(t, nil, "node", "build.js")
	build.Dir = example
	programs.Output(t, build)

	for name, s := range scenarios() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, bin)
			tools := programs.Serve(t, r.command("serve", "--http", "127.0.0.1:0"))
			env := slices.Concat(r.env, []string{"PORT=0", "MCP_URL=" + tools.URL + "/mcp", "WORKFLOW_LOCAL_DATA_DIR=" + t.TempDir()})
			app := programs.Serve(t, programs.Command(t, env, "node", filepath.Join(example, "server.js")))
			route := app.URL + "/api/weatherwake"

			run := string(request(t, http.MethodPost, app.URL+"/lifts", s.request, http.StatusOK))
			id := r.parked()
			// Were the route to take this unsigned event, the run would give up for no reason.
			request(t, http.MethodPost, route, `{"type":"wake.expired","resume":{"token":"weatherwake:`+run+`"}}`, http.StatusUnauthorized)

			r.startReceiver("vercel-hook", route)
			w := r.deliver(id)
			r.deliverAgain(w)
			r.awaitResumed()
			r.expect(decode[outcome](t, request(t, http.MethodGet, app.URL+"/lifts/"+run, "", http.StatusOK)), s.action, w)
		})
	}
}
