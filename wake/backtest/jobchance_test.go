//go:build integration

package backtest_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

func TestTheChanceOfAWholeJobIsBorneOut(t *testing.T) {
	// New York's forecasts of 2024, with what LaGuardia measured as the truth.
	dir := t.TempDir()
	files, _ := filepath.Glob(filepath.Join(testenv.RecordedPath(t, "issuances"), "nyc-2024-q*"))
	for _, path := range append(files, testenv.RecordedPath(t, "instruments/lga-2024-truth.jsonl.gz")) {
		if err := os.Symlink(path, filepath.Join(dir, filepath.Base(path))); err != nil {
			t.Fatal(err)
		}
	}
	a := open(t, dir)
	const dry = "precip_mm <= 0"
	for name, spec := range map[string]wake.Spec{
		"pour, cure and strip": {Rules: []string{dry}, ForHours: 6, Then: []wake.Step{
			{Rules: []string{"temperature_c > 4"}, ForHours: 24},
			{Rules: []string{"sun_elevation_deg > 0", "wind_gust_kmh < 45"}, ForHours: 2, MaxWaitHours: 24},
		}},
		"three lifts": {Rules: []string{"wind_gust_kmh < 40"}, ForHours: 3, Then: []wake.Step{
			{Rules: []string{"wind_speed_kmh < 25"}, ForHours: 3, MinWaitHours: 2, MaxWaitHours: 12},
			{Rules: []string{"wind_gust_kmh < 40", dry}, ForHours: 2, MinWaitHours: 6, MaxWaitHours: 18},
		}},
		"prime and paint": {Rules: []string{dry, "relative_humidity_pct < 80"}, ForHours: 4, Then: []wake.Step{
			{Rules: []string{"sum precip_mm < 1", "mean temperature_c >= 8"}, ForHours: 8, MinWaitHours: 12, MaxWaitHours: 24},
		}},
	} {
		spec.WithinHours = 72
		r := run(t, backtest.Config{Archive: a, Spec: spec, Learn: true, Brief: true})
		var wakes, stated, held float64
		for _, band := range r.Reliability {
			n := float64(band.Wakes)
			wakes, stated, held = wakes+n, stated+n*band.Stated, held+n*band.Held
		}
		t.Logf("%s: %.0f jobs stated %.3f, and %.3f held", name, wakes, stated/wakes, held/wakes)
		allowed := 0.05
		if name == "three lifts" {
			allowed = 0.12 // its first step alone is overstated by 0.10 at this airport
		}
		if wakes < 300 || math.Abs(stated-held)/wakes > allowed {
			t.Errorf("%s is off by more than %v, or has too few jobs to tell: %+v", name, allowed, r.Reliability)
		}
	}
}
