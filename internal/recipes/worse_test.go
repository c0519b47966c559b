//go:build integration

package recipes_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
)

// ladders make the weather worse than fair in one way, step by step.
var ladders = []struct {
	metric rule.Metric
	steps  []float64
	suits  string // the recipes for which that way is better, at first
}{
	{rule.WindGust, []float64{25, 36, 60, 120}, ""},
	{rule.WindSpeed, []float64{13, 26, 39, 70}, ""},
	{rule.WindSpeed80m, []float64{31, 60}, ""},
	{rule.WindSpeed120m, []float64{29, 60}, ""},
	{rule.Precip, []float64{0.1, 1, 12}, ""},
	{rule.ThunderProbability, []float64{9, 60}, ""},
	{rule.Temperature, []float64{8, 5, -10}, "Crop"},
	{rule.Temperature, []float64{27, 31, 45}, "Exterior"},
	{rule.Humidity, []float64{80, 99}, ""},
	{rule.CloudCover, []float64{14, 49, 100}, ""},
	{rule.Visibility, []float64{5, 1, 0.03}, ""},
	{rule.WaveHeight, []float64{1.49, 4}, ""},
	{rule.MixingHeight, []float64{530, 100}, ""},
	{rule.Condition, []float64{condition("RAIN"), condition("THUNDERSTORM")}, ""},
}

// noise is 4 draws, rounded up. The errors of one metric depend a little on the others.
const noise = 0.011

// Each step falls on a seeded choice of days, and leaves the others fair.
func TestWorseWeatherNeverOpensAWindowOrRaisesItsChance(t *testing.T) {
	for source := range services {
		best := windowsOf(t, source, week(nil, ""))
		if len(best) < 10 {
			t.Fatalf("%s has only these windows in fair weather: %v", source, best)
		}
		for seed, ladder := range ladders {
			before, days := best, rand.New(rand.NewPCG(uint64(seed), 1)).Uint64()|1<<1
			for _, v := range ladder.steps {
				hours := week(nil, "")
				for i := range hours {
					if days>>(i/24)&1 != 0 {
						hours[i].Set(ladder.metric, v)
					}
				}
				after := windowsOf(t, source, hours)
				for window, chance := range after {
					if ladder.suits != "" && strings.HasPrefix(window, ladder.suits) {
						continue
					}
					if was, open := before[window]; !open || chance > was+noise {
						t.Errorf("%s, %s %v: %s has the chance %.2f. Before, it was open: %t, with %.2f", source, ladder.metric, v, window, chance, open, was)
					}
				}
				before = after
			}
		}
	}
}

// windowsOf returns the chance of each work recipe's window on each day that has one.
func windowsOf(t *testing.T, source string, hours []rule.Hour) map[string]float64 {
	world, _ := serve(t, source, hours)
	starts := map[string]int{"Asphalt paving": 22, "Astrophotography": 23}
	chances := map[string]float64{}
	for _, recipe := range recipes.All() {
		for day := 1; day <= 2 && recipe.Watch && !named(recipe, services[source].cannot); day++ {
			spec := specOf(t, recipe)
			spec.NotBefore = world.Hour(float64(24*day + cmp.Or(starts[recipe.Name], 10)))
			spec.WithinHours, spec.ExpiresAt = 0, spec.NotBefore.Add(time.Duration(recipe.ForHours)*time.Hour)
			preview, err := world.Preview(t.Context(), spec)
			switch {
			case err != nil:
				t.Fatalf("%s on %s: %v", recipe.Name, source, err)
			case preview.Window != nil && preview.Confidence == nil:
				t.Fatalf("%s on %s has no chance", recipe.Name, source)
			case preview.Window != nil:
				chances[fmt.Sprint(recipe.Name, " on day ", day)] = *preview.Confidence
			}
		}
	}
	return chances
}
