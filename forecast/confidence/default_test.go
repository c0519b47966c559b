//go:build integration

package confidence_test

import (
	"os"
	"testing"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/internal/testenv"
)

func TestDefaultIsRebuiltExactly(t *testing.T) {
	a, err := archive.Open(t.Context(), testenv.RecordedPath(t, "issuances"))
	if err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile("default.json")
	if err != nil {
		t.Fatal(err)
	}
	if written(t, fit(t, confidence.FitConfig{Archive: a, Basis: confidence.Default().Basis()})) != string(want) {
		t.Error("default.json is not what the archive gives; rebuild it with the command in docs/confidence.md")
	}
}
