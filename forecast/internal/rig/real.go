package rig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/store/memory"
)

// Live checks a forecast from the real service, if tests may call it.
func Live(tb testing.TB, source forecast.Source, site forecast.Site) {
	tb.Helper()
	testenv.Live(tb)
	info := source.Info()
	if info.Unavailable != "" {
		tb.Skip("skipped: " + info.Unavailable)
	}
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{source}, Store: memory.New(), Contact: os.Getenv("WEATHERWAKE_CONTACT"),
	})
	OrFatal(tb, err)
	now := time.Now()
	f, err := client.Fetch(tb.Context(), source, forecast.Request{Site: site, Scope: forecast.Scope{
		Metrics: info.Metrics, From: now, Until: now.Add(48 * time.Hour),
	}})
	if err != nil && strings.Contains(err.Error(), "SERVICE_DISABLED") {
		tb.Skip("skipped: the key's project has not enabled the service")
	}
	OrFatal(tb, err)
	CheckForecast(tb, info, f, now)
}

// EachRecorded runs a subtest for each recorded file that matches pattern, such as
// "nws/gridpoint-*.json". There must be one.
func EachRecorded(t *testing.T, pattern string, test func(t *testing.T, body []byte)) {
	t.Helper()
	paths, err := filepath.Glob(testenv.RecordedPath(t, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recording matches %s", pattern)
	}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		OrFatal(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, body) })
	}
}
