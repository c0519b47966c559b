package textutil_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

func TestNearest(t *testing.T) {
	names := []string{"wake_id", "for_hours", "wind_gust_kmh", "limit", "uv_index"}
	for word, want := range map[string]string{
		"limt":           "limit",
		"lmiit":          "limit",
		"gusts":          "wind_gust_kmh",
		"hours_for":      "for_hours",
		"duration_hours": "for_hours",
		"id":             "wake_id",
		"uv":             "uv_index",
		"wi":             "",
		"x":              "",
		"":               "",
		"barometer":      "",
	} {
		if got := textutil.Nearest(word, names); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
