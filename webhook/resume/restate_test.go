//go:build integration

package resume_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

// startRestate starts a real server with one workflow, and returns its ingress.
func startRestate(t *testing.T) string {
	dir := testenv.NodeProject(t, "webhook/resume/testdata/engines")
	// The binary itself, since killing its Node wrapper would leave it running.
	binaries := must(filepath.Glob(filepath.Join(dir, "node_modules/@restatedev/restate-server-*/bin/restate-server")))
	if len(binaries) == 0 {
		testenv.Missing(t, "a Restate server for this platform")
	}
	a := testenv.FreeAddresses(t, 4)
	node, admin, ingress, service := a[0], a[1], a[2], a[3]
	testenv.Start(t, []string{
		"RESTATE_DISABLE_TELEMETRY=true",
		"RESTATE_ADMIN__BIND_ADDRESS=" + admin,
		"RESTATE_INGRESS__BIND_ADDRESS=" + ingress,
	}, binaries[0], "--no-logo", "--listen-mode", "tcp", "--bind-ip", "127.0.0.1", "--advertised-host", "127.0.0.1",
		"--bind-address", node, "--default-num-partitions", "1")
	testenv.Start(t, nil, "node", filepath.Join(dir, "restate-service.js"), port(service))
	call(t, "POST", "http://"+admin+"/deployments", `{"uri":"http://`+service+`"}`)
	return "http://" + ingress
}

func TestRealRestate(t *testing.T) {
	ingress := startRestate(t)
	resumer := must(resume.NewRestate(resume.RestateConfig{URL: ingress}))
	for run, kind := range map[string]webhook.EventType{"met": webhook.Met, "expired": webhook.Expired} {
		call(t, "POST", ingress+"/lift/"+run+"/run/send", `{}`)
		id := json.RawMessage(call(t, "POST", ingress+"/lift/"+run+"/awakeable", `{}`))

		m := event(kind, "a", 1, object{"awakeable_id": id})
		r := newRig(t, resume.Config{Resumer: resumer}).accept(m, event(webhook.Revoked, "a", 2, id), event(kind, "b", 1, "malformed"))
		r.tick().shows("a1 sent", "a2 undeliverable", "b1 failed")

		result := webhook.Message{Body: call(t, "GET", ingress+"/restate/workflow/lift/"+run+"/attach", "")}
		equal(t, "the workflow's result", must(result.Event()), must(m.Event()))
		equal(t, "state of an event for a finished run", must(resumer.Resume(t.Context(), delivery(m))), resume.Sent)
	}
}
