package resume_test

import (
	"net/http"
	"testing"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

func TestTriggerDevNamesItsBranchInEveryRequest(t *testing.T) {
	for branch, want := range map[string][]string{"": nil, "\tfeature/x\n": {"feature/x"}} {
		engine := triggerDevServer(new(log))
		url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			equal(t, "the branch of "+req.URL.Path, req.Header.Values("x-trigger-branch"), want)
			engine.ServeHTTP(w, req)
		}))
		adapter := must(resume.NewTriggerDev(resume.TriggerDevConfig{URL: url, APIKey: apiKey, Branch: branch}))
		if _, err := adapter.Resume(t.Context(), delivery(event(webhook.Met, "a", 1, "waitpoint_open"))); err != nil {
			t.Error(err)
		}
	}
	if _, err := resume.NewTriggerDev(resume.TriggerDevConfig{APIKey: apiKey, Branch: "a\nb"}); err == nil {
		t.Error("a branch of two lines was accepted")
	}
}
