package rule_test

import (
	"fmt"
	"log"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// morning is a forecast of gusts from 08:00 on a Tuesday.
func morning(gusts ...float64) *rule.Series {
	hours := make([]rule.Hour, len(gusts))
	for i, kmh := range gusts {
		hours[i].Start = time.Date(2026, time.June, 2, 8+i, 0, 0, 0, time.UTC)
		hours[i].Set(rule.WindGust, kmh)
	}
	return rule.NewSeries(hours, rule.Place{Lat: 51.5, Lng: -0.1})
}

func Example() {
	set, err := rule.ParseSet([]string{"wind_gust_mph <= 20", "sun_elevation_deg > 0"})
	if err != nil {
		log.Fatal(err)
	}
	if w, ok := set.Find(morning(45, 31, 28, 25, 22, 40), rule.Search{ForHours: 3}); ok {
		fmt.Println(w.Start.Format("15:04"), "to", w.End.Format("15:04"), "and clear until", w.ClearUntil.Format("15:04"))
	}
	// Output: 09:00 to 12:00 and clear until 13:00
}

func ExampleSet_Explain() {
	set, err := rule.ParseSet([]string{"wind_gust_kmh < 30"})
	if err != nil {
		log.Fatal(err)
	}
	if miss, ok := set.Explain(morning(45, 28, 33, 25, 50), rule.Search{ForHours: 3}); ok {
		fmt.Println(miss.Summary)
	}
	// Output: Tue 2 Jun 09:00-12:00 UTC fails only on gusts: 33 km/h at 10:00, limit 30. With wind_gust_kmh <= 33, a window opens Tue 2 Jun 09:00 UTC
}

func ExampleParse() {
	r, _ := rule.Parse("Temperature_F≥40 during start .. end+48h")
	fmt.Println(r)
	_, err := rule.Parse("wind_gusts_kmh < 30")
	fmt.Println(err)
	// Output:
	// temperature_f >= 40 during start..end+48h
	// position 1: expected a metric, found "wind_gusts_kmh"; did you mean wind_gust_kmh?
}
