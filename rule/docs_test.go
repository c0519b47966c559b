package rule_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/rule"
)

// A rule in a page stands in quotes, in a code span or on a line of its own. It
// is known by the shape of its metric, so that a misspelt one is found too.
var quotedRule = regexp.MustCompile("(?m)(?:^ *|[`\"'])" +
	`((?:(?:sum|mean|min|max|change) )?(?:\w+_(?:kmh|mph|kt|ms|[cfm]|[cmk]m|in|mi|ft|pct|deg|index|type|time)|condition|weekday|date|warning)` +
	`(?: ?[<>≤≥]| in | not_in )` + "[^`\"'\r\n]+)")

func rulesIn(page string) (rules []string) {
	for _, match := range quotedRule.FindAllStringSubmatch(page, -1) {
		text, _, _ := strings.Cut(match[1], "  ") // what follows is a comment or a drawing
		rules = append(rules, text)
	}
	return rules
}

func readPage(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestEveryRuleInTheDocsParses(t *testing.T) {
	sample := "--rule 'gust_kmh<3' and `weekday in SAT`, not `for_hours`\n  sum snow_cm > 1  # deep\n"
	if got := rulesIn(sample); !slices.Equal(got, []string{"gust_kmh<3", "weekday in SAT", "sum snow_cm > 1"}) {
		t.Fatalf("found %q in the sample", got)
	}
	top, _ := filepath.Glob("../*.md")
	docs, _ := filepath.Glob("../docs/*.md")
	count := 0
	for _, path := range slices.Concat(top, docs) {
		for _, text := range rulesIn(readPage(t, path)) {
			count++
			if _, err := rule.ParseSetWith([]string{text}, []rule.Info{lightning}); err != nil {
				t.Errorf("%s: %q: %v", path, text, err)
			}
		}
	}
	if count < 30 {
		t.Errorf("found only %d rules", count)
	}
}

func TestTheRulesPageListsEveryMetricAndCategory(t *testing.T) {
	page := readPage(t, "../docs/rules.md")
	for m := range rule.AllMetrics.All() {
		lines := []string{fmt.Sprintf("- `%s`: %s", m, m.Info().Meaning)}
		if names := m.Info().Categories; names != nil {
			lines = append(lines, fmt.Sprintf("- `%s`: `%s`", m, strings.Join(names, " ")))
		}
		for _, line := range lines {
			if !strings.Contains(page, line) {
				t.Errorf("the page lacks\n%s", line)
			}
		}
	}
}
