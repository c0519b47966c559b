package thunder_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/internal/thunder"
	"github.com/weatherwake/weatherwake/rule"
)

func TestIsVeto(t *testing.T) {
	for text, want := range map[string]bool{
		"condition not_in THUNDERSTORM":                                    true,
		"Condition not_in thundershower, snowstorm":                        true,
		"condition not_in THUNDERSTORM during start-1h..end+1h missing ok": true,
		"condition in THUNDERSTORM":                                        false,
		"condition not_in THUNDERSTORM,RAIN":                               false,
		"condition not_in THUNDERSTORM or cloud_cover_pct < 10":            false,
	} {
		set, err := rule.ParseSet([]string{text})
		if err != nil {
			t.Fatal(err)
		}
		if got := thunder.IsVeto(set.Rules()[0]); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
