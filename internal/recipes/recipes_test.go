package recipes_test

import (
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
)

type weather = map[rule.Metric]float64

// fair suits most trades. foul suits none that wants good weather.
var (
	fair = weather{
		rule.WindGust: 15, rule.WindSpeed: 9, rule.WindSpeed80m: 18, rule.WindSpeed120m: 20, rule.WindDirection: 225,
		rule.Temperature: 18, rule.FeelsLike: 18, rule.WBGT: 15, rule.DewPoint: 6, rule.Humidity: 45,
		rule.Precip: 0, rule.Snow: 0, rule.ThunderProbability: 0, rule.CloudCover: 5, rule.Visibility: 20,
		rule.Ceiling: 3000, rule.MixingHeight: 1200, rule.WaveHeight: 0.8, rule.Condition: condition("CLEAR"),
	}
	foul = weather{rule.WindGust: 90, rule.WindSpeed: 60, rule.Precip: 9, rule.CloudCover: 100, rule.Humidity: 99, rule.WaveHeight: 5, rule.Temperature: 3}
)

func condition(name string) float64 {
	return float64(slices.Index(rule.Condition.Info().Categories, name))
}

var (
	thunder       = at(0, rule.Condition, condition("SCATTERED_THUNDERSTORMS"))
	likelyThunder = at(0, rule.ThunderProbability, 10)
	windy         = at(0, rule.WindSpeed, 41)
	warned        = at(0, rule.Warning, float64(slices.Index(rule.Warning.Info().Categories, "EXTREME")))
)

// nearMiss spoils a trade's one window for one rule: it changes the weather in
// an hour counted from the window's start, or moves the whole spell by hours.
type nearMiss struct {
	hour    int
	weather weather
	moved   int
}

func at(hour int, m rule.Metric, v float64) nearMiss {
	return nearMiss{hour: hour, weather: weather{m: v}}
}

// Each trade's forecast is for Raleigh, from midnight on Thursday 11 June 2026,
// three days before a new moon. It has one spell of the wanted weather, which
// just covers a window and its spans.
var trades = map[string]struct {
	start          int     // of the window, in hours from that midnight
	before, after  int     // how far the spell reaches past the window
	wanted, others weather // over fair; others is foul unless given
	showers        []int   // hours from the start that each bring 1/16 in
	misses         []nearMiss
}{
	"Crane lift": {start: 31, misses: []nearMiss{
		at(1, rule.WindGust, 32.2), at(2, rule.WindSpeed80m, 33), at(0, rule.Visibility, 0.03), {moved: -1}, thunder, warned,
	}},
	"Concrete pour": {start: 44, after: 48, misses: []nearMiss{
		at(51, rule.Temperature, 4.4), at(3, rule.Temperature, 32.3), at(9, rule.Precip, 0.1), {moved: 1}, windy, thunder, warned,
	}},
	"Crop spraying": {start: 31, after: 4, misses: []nearMiss{
		at(0, rule.WindSpeed, 4), at(0, rule.WindGust, 30), at(1, rule.Humidity, 90),
		{hour: 2, weather: weather{rule.Temperature: 28.5, rule.Humidity: 70}},
		at(1, rule.WindDirection, 40), {moved: -1}, at(6, rule.Precip, 0.2), thunder, warned,
	}},
	"Hay making": {start: 11, misses: []nearMiss{at(71, rule.Precip, 1.3), at(29, rule.Humidity, 61), {moved: 1}, windy, thunder, warned}},
	"Exterior coating": {start: 34, before: 6, after: 24, misses: []nearMiss{
		at(4, rule.Humidity, 85), at(8, rule.DewPoint, 15.5), at(28, rule.Temperature, 9.9), at(-6, rule.Precip, 0.1), windy, thunder, warned,
	}},
	"Asphalt paving": {start: 47, before: 3, misses: []nearMiss{
		at(5, rule.Temperature, 6.9), at(-3, rule.Precip, 0.1), {moved: 1}, windy, thunder, warned,
	}},
	"Roofing": {start: 34, after: 12, misses: []nearMiss{
		at(0, rule.WindSpeed, 28), at(7, rule.WindGust, 38), at(19, rule.Precip, 0.1), at(0, rule.Temperature, 3.8), {moved: 1},
		likelyThunder, thunder, warned,
	}},
	"Drone survey": {start: 32, misses: []nearMiss{
		at(0, rule.Visibility, 4.8), at(1, rule.CloudCover, 51), {moved: -1}, at(1, rule.WindSpeed120m, 31), at(0, rule.WindGust, 41),
		at(0, rule.Precip, 0.1), thunder, warned,
	}},
	"Crew transfer": {start: 30, before: 2, after: 2, misses: []nearMiss{
		at(9, rule.WaveHeight, 1.6), at(3, rule.WindSpeed, 51), at(3, rule.WindGust, 70), at(7, rule.Visibility, 0.9),
		likelyThunder, thunder, warned,
	}},
	"Astrophotography": {start: 23, misses: []nearMiss{
		{moved: -1}, {moved: 2 - 3*24}, at(1, rule.CloudCover, 15), at(2, rule.DewPoint, 16.1), windy, thunder, warned,
	}},
	"Prescribed burn": {start: 34, after: 12, others: weather{rule.Humidity: 99, rule.WindDirection: 20, rule.WindSpeed: 60}, misses: []nearMiss{
		at(2, rule.Humidity, 29), at(0, rule.WindSpeed, 2), at(0, rule.WindGust, 41), at(4, rule.MixingHeight, 500),
		at(16, rule.WindDirection, 280), at(1, rule.Precip, 0.1), likelyThunder, thunder, warned,
	}},
	"Irrigation skip": {start: 29, after: 23, showers: []int{0, 23}, others: fair, misses: []nearMiss{{moved: 1}, at(23, rule.Precip, 1.3)}},
	"Frost warning":   {start: 29, wanted: weather{rule.Temperature: 3}, others: fair, misses: []nearMiss{at(0, rule.Humidity, 80)}},
	"Heat warning": {start: 41, wanted: weather{rule.FeelsLike: 32.3}, others: fair, misses: []nearMiss{
		at(0, rule.FeelsLike, 31.9), {moved: 1},
	}},
	"Gale warning":       {start: 30, wanted: weather{rule.WindGust: 76}, others: fair, misses: []nearMiss{at(0, rule.WindGust, 74)}},
	"Heavy rain warning": {start: 30, wanted: weather{rule.Precip: 2.2}, others: fair, misses: []nearMiss{at(0, rule.Precip, 0)}},
	"Snow warning":       {start: 30, wanted: weather{rule.Snow: 0.43}, others: fair, misses: []nearMiss{at(0, rule.Snow, 0)}},
	"Ice warning":        {start: 30, wanted: weather{rule.Condition: condition("SLEET")}, others: fair, misses: []nearMiss{thunder}},
}

// inBothUnits yields each recipe with its metric rules, and again with its imperial ones.
func inBothUnits(yield func(recipes.Recipe) bool) {
	for _, r := range recipes.All() {
		imperial := r
		if imperial.Rules = r.ImperialRules; !yield(r) || !yield(imperial) {
			return
		}
	}
}

func TestEachRecipeFindsItsWindowAndBlamesEachNearMiss(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	hour := func(n int) time.Time { return time.Date(2026, time.June, 11, n, 0, 0, 0, zone) }

	for recipe := range inBothUnits {
		t.Run(recipe.Name, func(t *testing.T) {
			trade := trades[recipe.Name]
			set, err := rule.ParseSet(recipe.Rules)
			if err != nil {
				t.Fatal(err)
			}
			if err := set.Contradiction(recipe.ForHours); err != nil || len(trade.misses) != len(recipe.Rules) {
				t.Fatalf("%d near misses for %d rules; %v", len(trade.misses), len(recipe.Rules), err)
			}
			if trade.others == nil {
				trade.others = foul
			}
			forecast := func(miss nearMiss) *rule.Series {
				var hours []rule.Hour
				for n := -30; n < 120; n++ {
					layers := []weather{fair, trade.others}
					if n >= -trade.before && n < recipe.ForHours+trade.after {
						layers[1] = trade.wanted
					}
					if slices.Contains(trade.showers, n) {
						layers = append(layers, weather{rule.Precip: 25.4 / 16})
					}
					if n == miss.hour {
						layers = append(layers, miss.weather)
					}
					h := rule.Hour{Start: hour(trade.start + miss.moved + n)}
					for _, layer := range layers {
						for m, v := range layer {
							h.Set(m, v)
						}
					}
					hours = append(hours, h)
				}
				return rule.NewSeries(hours, rule.Place{Lat: 35.78, Lng: -78.64, Zone: zone})
			}

			q := rule.Search{ForHours: recipe.ForHours}
			if w, _ := set.Find(forecast(nearMiss{}), q); !w.Start.Equal(hour(trade.start)) {
				miss, _ := set.Explain(forecast(nearMiss{}), q)
				t.Errorf("the window starts at %v, want %v. %s", w.Start.In(zone), hour(trade.start), miss.Summary)
			}
			for i, spoilt := range trade.misses {
				miss, _ := set.Explain(forecast(spoilt), q)
				blamed := func(f rule.Failure) bool { return f.Rule.String() == recipe.Rules[i] }
				if len(miss.Failures) != 1 || !slices.ContainsFunc(miss.Failures, blamed) {
					t.Errorf("%s is not the one rule blamed: %q", recipe.Rules[i], miss.Summary)
				}
			}
		})
	}
}

func TestNoWorkIsOfferedInDangerousWeatherByAnyName(t *testing.T) {
	for recipe := range inBothUnits {
		for _, name := range rule.Condition.Info().Categories {
			severity := rule.SeverityOf(name)
			if !recipe.Watch || (severity != rule.SeverityHeavyRain && severity < rule.SeverityHeavySnow) {
				continue
			}
			hours := week(nil, name)
			set, _ := rule.ParseSet(recipe.Rules)
			if w, ok := set.Find(rule.NewSeries(hours, rule.Place{Lat: raleigh.Lat, Lng: raleigh.Lng}), rule.Search{ForHours: recipe.ForHours}); ok {
				t.Errorf("%s in %s: %v", recipe.Name, name, w)
			}
		}
	}
}
