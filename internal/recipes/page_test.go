package recipes_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/internal/recipes"
)

var update = flag.Bool("update", false, "rewrite the recipes in docs/recipes.md")

func TestThePageShowsEveryRecipe(t *testing.T) {
	const path = "../../docs/recipes.md"
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := strings.ReplaceAll(string(data), "\r\n", "\n")
	want, _, _ := strings.Cut(page, "\n## ")
	if !strings.Contains(want, recipes.Caution) {
		t.Errorf("the introduction lacks %q", recipes.Caution)
	}
	for _, r := range recipes.All() {
		want += section(r)
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, page); diff != "" {
		t.Errorf("run go test ./internal/recipes -update\n%s", diff)
	}
}

func section(r recipes.Recipe) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n## %s\n\n%s\n\n```sh\nweatherwake register --lat \"$LAT\" --lng \"$LNG\" \\\n", r.Name, r.Purpose)
	for _, text := range r.Rules {
		fmt.Fprintf(&b, "  --rule '%s' \\\n", text)
	}
	fmt.Fprintf(&b, "  --for-hours %d --within-hours %d --lead-hours %d", r.ForHours, r.WithinHours, r.LeadHours)
	if r.MinNoticeHours > 0 {
		fmt.Fprintf(&b, " --min-notice-hours %d", r.MinNoticeHours)
	}
	if r.Confirmations > 0 {
		fmt.Fprintf(&b, " --confirmations %d", r.Confirmations)
	}
	if r.Timezone != "" {
		b.WriteString(" --timezone " + r.Timezone)
	}
	if r.Watch {
		b.WriteString(" --watch")
	}
	if r.Repeat {
		b.WriteString(" --repeat")
	}
	return b.String() + "\n```\n"
}
