package archive_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weatherwake/weatherwake/rule"
)

func TestAnUnreportedGustIsALowerBound(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a.jsonl": `{"issued_at":"2025-03-01T00:00:00Z","lat":1,"lng":2,"hours":[{"start":"2025-03-01T00:00:00Z","wind_gust_kmh":9}]}`,
		"a-truth.jsonl": `{"start":"2025-03-01T00:00:00Z","wind_speed_kmh":10,"wind_gust_kmh":11,"gust_reported":false}
{"start":"2025-03-01T01:00:00Z","wind_speed_kmh":2,"wind_gust_kmh":15,"gust_reported":false}
{"start":"2025-03-01T02:00:00Z","wind_speed_kmh":20,"wind_gust_kmh":28}`,
		"rain-truth.jsonl": `{"start":"2025-03-01T00:00:00Z","precip_mm":0}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	a := open(t, dir)
	truth, _ := a.Truth(0)
	var estimated, measured []float64
	for i, o := range a.Observations() {
		estimate, _ := truth[i].Value(rule.WindGust)
		bound, _ := o.Hour.Value(rule.WindGust)
		estimated, measured = append(estimated, estimate), append(measured, bound)
	}
	if !slices.Equal(estimated, []float64{19, 15, 28}) || !slices.Equal(measured, []float64{11, 15, 28}) {
		t.Errorf("the truth has %v, and the observations %v", estimated, measured)
	}
}
