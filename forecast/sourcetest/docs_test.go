package sourcetest_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/google"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/forecast/metnorway"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
)

func TestDocsAgreeWithTheSources(t *testing.T) {
	n, errN := nws.New(nws.Config{})
	g, errG := google.New(google.Config{})
	o, errO := openmeteo.New(openmeteo.Config{})
	m, errM := metnorway.New(metnorway.Config{})
	page, errPage := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "sources.md"))
	rig.OrFatal(t, errors.Join(errN, errG, errO, errM, errPage))
	sources := []forecast.Source{n, g, o, m}
	yes := map[bool]string{true: "yes", false: "no"}

	var terms, metrics string
	for _, s := range sources {
		info := s.Info()
		terms += fmt.Sprintf("| `%s` | %.0f | %s | %s | %s |\n", info.Name, info.Horizon.Hours()/24, yes[info.Zones], lookups(s), info.Terms)
	}
	var groups []string
	byGroup := map[string][]string{}
	for metric := range rule.AllMetrics.All() {
		var names []string
		for _, s := range sources {
			if _, hasAlerts := s.(lookup.AlertSource); s.Info().Metrics.Has(metric) || metric == rule.Warning && hasAlerts {
				names = append(names, "`"+s.Info().Name+"`")
			}
		}
		if group := strings.Join(names, ", "); !metric.Info().Computed {
			if byGroup[group] == nil {
				groups = append(groups, group)
			}
			byGroup[group] = append(byGroup[group], "`"+metric.String()+"`")
		}
	}
	for _, group := range groups {
		metrics += fmt.Sprintf("| %s | %s |\n", group, strings.Join(byGroup[group], ", "))
	}
	for _, rows := range []string{terms, metrics} {
		if !strings.Contains(strings.ReplaceAll(string(page), "\r", ""), "---|\n"+rows+"\n") {
			t.Errorf("docs/sources.md needs a table of these rows:\n%s", rows)
		}
	}
}

func lookups(s forecast.Source) string {
	list := ability[lookup.PlaceSource](s, "places") + ability[lookup.CurrentSource](s, "current") +
		ability[lookup.DailySource](s, "daily") + ability[lookup.AlertSource](s, "alerts") +
		ability[lookup.HistorySource](s, "history") + ability[lookup.AirQualitySource](s, "air quality")
	if list == "" {
		return "none"
	}
	return strings.TrimSuffix(list, ", ")
}

func ability[I any](s forecast.Source, name string) string {
	if _, ok := s.(I); ok {
		return name + ", "
	}
	return ""
}
