package confidence_test

import (
	"math"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
)

func TestChancesAreThoseOfEachWindow(t *testing.T) {
	first := time.Date(2027, 3, 1, 0, 30, 0, 0, time.UTC)
	hours := make([]rule.Hour, 80)
	for i := range hours {
		hours[i].Start = first.Add(time.Duration(i) * time.Hour)
		hours[i].Set(rule.WindGust, 25+15*math.Sin(float64(i)/4))
	}
	outcomes := confidence.Default().Outcomes(rule.NewSeries(hours, rule.Place{}), first)
	q := rule.Search{ForHours: 3, Earliest: first.Add(time.Minute), Deadline: first.Add(70 * time.Hour)}
	for _, text := range []string{"wind_gust_kmh < 30 during start..end+12h", "wind_gust_kmh < 30", "local_time in 7..17"} {
		rules, err := rule.ParseSet([]string{text})
		if err != nil {
			t.Fatal(err)
		}
		chances := outcomes.Chances(rules, q)
		for start, got := range chances {
			if want := outcomes.Chance(rules, q.ForHours, start); got != want || len(chances) != 67 {
				t.Fatalf("%s at %v: %v, want %v; %d starts, want 67", text, start, got, want, len(chances))
			}
		}
	}
}
