package wake_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

// renamed is a source under another name.
type renamed struct {
	forecast.Source
	name string
}

func (n renamed) Info() forecast.Info {
	info := n.Source.Info()
	info.Name = n.name
	return info
}

// The second release registered the store's wakes in Berlin, each with its rule as its label.
func TestStoredRulesTakeTheCorrectedMeanings(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wakes.db")
	save(t, path, must(os.ReadFile("testdata/rules-f9190ee.sqlite")))
	db := must(sqlite.Open(t.Context(), path))
	defer db.Close()
	storm := &sites{weather: func(_ float64, _ int, h *rule.Hour) {
		h.SetCategory(rule.Condition, "HEAVY_THUNDERSTORM")
		h.SetCategory(rule.PrecipType, "FREEZING_RAIN")
	}}
	w := waketest.New(t, waketest.Config{
		Start: time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC), Engine: wake.Config{Store: db},
		Forecast: forecast.Config{Sources: []forecast.Source{renamed{storm, "synthetic"}}},
	})
	w.Advance(73 * time.Hour)
	got := map[string]string{}
	for _, e := range w.Events() {
		if got[e.Label] = string(e.Reason); e.Window != nil {
			got[e.Label] = e.Window.Start.Format("15:04")
		}
	}
	equal(t, "the ends", got, map[string]string{
		"condition not_in THUNDERSTORM": "no_window", "condition != RAIN": "no_window", "precip_type not_in RAIN": "no_window",
		"condition in CLEAR,HEAVY_THUNDERSTORM": "00:00",
		"sun_elevation_deg > 0":                 "08:00", // 09:00 in Berlin, where the sun rises at 08:17
	})
}

// Each figure that a message gives for a window satisfies a side of the rule, and each
// that it gives for taking one back breaks that side.
func TestTheFiguresInMessagesAreTrueOfTheirRules(t *testing.T) {
	sides := []struct {
		text, word string
		passes     func(float64) bool
	}{
		{"wind_gust_mph > 30", "gusts", func(v float64) bool { return v > 30 }},
		{"temperature_c <= 2", "temperature", func(v float64) bool { return v <= 2 }},
		{"sum precip_mm >= 4", "total precipitation", func(v float64) bool { return v >= 4 }},
		{"mean relative_humidity_pct < 45", "mean humidity", func(v float64) bool { return v < 45 }},
	}
	figures := map[webhook.EventType]int{}
	for seed := range uint64(80) {
		rng := rand.New(rand.NewPCG(seed, 3))
		w, source := withSites(t)
		reissue := func() {
			issue := rng.Uint64()
			source.weather = func(_ float64, hour int, h *rule.Hour) {
				draw := rand.New(rand.NewPCG(issue, uint64(hour/2)))
				h.Set(rule.WindGust, 46+4*draw.Float64())
				h.Set(rule.Temperature, 4*draw.Float64())
				h.Set(rule.Precip, 2*draw.Float64())
				h.Set(rule.Humidity, 43+5*draw.Float64())
			}
		}
		order := rng.Perm(len(sides))
		text := sides[order[0]].text + " or " + sides[order[1]].text + []string{"", " during start-1h..end+2h"}[rng.IntN(2)]
		w.MustRegister(asked(t, fmt.Sprintf(`"rules":[%q],"for_hours":3,"watch":true,"min_notice_hours":8,"within_hours":24`, text)))
		for range 3 {
			reissue()
			w.Advance(4 * time.Hour)
		}
		for _, e := range w.Events() {
			for _, side := range sides {
				found := regexp.MustCompile(side.word + `:? ([\d.]+)(?: to ([\d.]+))?`).FindStringSubmatch(e.Summary)
				for _, figure := range slices.DeleteFunc(found[min(1, len(found)):], func(s string) bool { return s == "" }) {
					v, _ := strconv.ParseFloat(strings.TrimSuffix(figure, "."), 64)
					if figures[e.Type]++; side.passes(v) != (e.Type == webhook.Met) || !strings.Contains(text, side.text) {
						t.Errorf("%s: %s: %s", text, e.Type, e.Summary)
					}
				}
			}
		}
	}
	if figures[webhook.Met] < 100 || figures[webhook.Revoked] < 20 {
		t.Errorf("too few figures were given: %v", figures)
	}
}
