package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/cmd/internal/demo"
)

func TestDemoReadsNoSettingsAndLeavesNoStore(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if err := os.WriteFile(".env", []byte("not 'a setting"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := newShell(t, "WEATHERWAKE_DATA_DIR="+filepath.Join(dir, "data"), "WEATHERWAKE_MAX_CALLS_PER_DAY=many")
	got := value[struct{ Scenarios []demo.Result }](s, "demo ' Budget_Cap'").Scenarios
	if len(got) != 1 || got[0].Name != "budget-cap" || got[0].ToNextDay != 3 || got[0].BusiestDay != 6 {
		t.Errorf("got %+v, want budget-cap alone, with 3 checks put off and 6 calls in a day", got)
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the folder holds %v, want only .env", left)
	}
}

func TestDemoRefusesBadInputBeforeItPlays(t *testing.T) {
	s := newShell(t)
	for line, want := range map[string]string{
		"demo standby":              "there are frost-warning, two-steps, storm-clears, flapping, shared-site, budget-cap",
		"demo flapping shared-site": "at most 1",
		"demo --http 0.0.0.0:0":     "WEATHERWAKE_HTTP_TOKEN",
		"demo --http 8080":          "missing port",
	} {
		if stdout := s.expect(line, 2, want); stdout != "" {
			t.Errorf("%s printed %q", line, stdout)
		}
	}
}

func TestStatusPageIsBehindTheGuard(t *testing.T) {
	const asBrowser = "Authorization: Basic dXNlcjpzZXNhbWU=" // user:sesame
	for line, wants := range map[string][]string{
		"worker":        {"Yard lift"},
		"demo flapping": {"Hasty drone", "state pending", "state watching", "state met", "state expired", "Closest:", "delivery pending"},
	} {
		s := newShell(t, "WEATHERWAKE_HTTP_TOKEN=sesame")
		s.expect("register "+lift+"--label 'Yard lift'", 0)
		url := s.serve(line + " --http 127.0.0.1:0")
		if status, _ := request(t, http.MethodGet, url, ""); status != http.StatusUnauthorized {
			t.Errorf("%s: the page without the token gave %d", line, status)
		}
		_, list := request(t, http.MethodGet, url, "", asBrowser)
		for _, want := range wants {
			if !strings.Contains(list, want) {
				t.Fatalf("%s: the list lacks %q", line, want)
			}
		}
		if line == "worker" {
			continue
		}
		_, crane := request(t, http.MethodGet, url+"/"+regexp.MustCompile(`(\?wake=\w+)"><bdi>Tower crane`).FindStringSubmatch(list)[1], "", asBrowser)
		if plots := strings.Count(crane, "<figure>"); plots != 3 || strings.Contains(list, "Yard lift") {
			t.Errorf("the demo's crane has %d plots, want 3, and none of the user's wakes may show", plots)
		}
	}
}

func TestTheDemosPageHasTheOutcomesThatItTold(t *testing.T) {
	url := newShell(t).serve("demo windy-site --http 127.0.0.1:0")
	if _, record := request(t, http.MethodGet, url+"/?view=record", ""); !regexp.MustCompile(`[1-9]&nbsp;held, [1-9]&nbsp;failed`).MatchString(record) {
		t.Errorf("the record has no outcomes: %s", record)
	}
	if _, list := request(t, http.MethodGet, url, ""); !strings.Contains(list, `#outcome">failed`) {
		t.Error("the list has no window that failed")
	}
}
