package webhook_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestInteropWithTheJavaScriptLibrary(t *testing.T) {
	dir := testenv.NodeProject(t, "webhook/testdata/interop")
	old, fresh, stranger := webhook.NewSecret(), secretOf(64), secretOf(24)
	m, now := encode(t, fullEvent()), time.Now() // the library's clock cannot be set
	header := sign(t, parse(t, fresh+" "+old), m, now)

	type request struct {
		Secret  string            `json:"secret"`
		Headers map[string]string `json:"headers"`
		Body    string            `json:"body"`
	}
	sent := map[string]string{}
	for _, name := range []string{"webhook-id", "webhook-timestamp", "webhook-signature"} {
		sent[name] = header.Get(name)
	}
	body := string(m.Body)
	requests := []request{{old, sent, body}, {fresh, sent, body}, {stranger, sent, body}, {old, sent, body + " "}}
	accepted := []bool{true, true, false, false}

	input, err := json.Marshal(requests)
	if err != nil {
		t.Fatal(err)
	}
	node := exec.CommandContext(t.Context(), "node", "peer.js")
	node.Dir, node.Stdin, node.Stderr = dir, bytes.NewReader(input), t.Output()
	output, err := node.Output()
	if err != nil {
		t.Fatal(err)
	}
	var answers []struct{ Signature, Error string }
	if err := json.Unmarshal(output, &answers); err != nil || len(answers) != len(requests) {
		t.Fatalf("the peer printed %s: %v", output, err)
	}

	for i, r := range requests {
		if (answers[i].Error == "") != accepted[i] {
			t.Errorf("request %d: the peer said %q, want accepted = %v", i, answers[i].Error, accepted[i])
		}
		header.Set("webhook-signature", answers[i].Signature)
		if _, err := parse(t, r.Secret).Verify(header, []byte(r.Body), now); err != nil {
			t.Errorf("request %d: the peer's signature: %v", i, err)
		}
	}
}
