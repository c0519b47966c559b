package confidence_test

import (
	"fmt"
	"log"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
)

func Example() {
	now := time.Date(2027, 3, 1, 6, 0, 0, 0, time.UTC)
	hours := make([]rule.Hour, 24)
	for i := range hours {
		hours[i].Start = now.Add(time.Duration(i) * time.Hour)
		hours[i].Set(rule.WindGust, 29-float64(i)) // the wind drops all day
	}
	rules, err := rule.ParseSet([]string{"wind_gust_kmh < 30"})
	if err != nil {
		log.Fatal(err)
	}

	// The forecast shows both windows, but they are not equally likely.
	f := &forecast.Forecast{Hours: hours, Site: forecast.Site{Lat: 40.7, Lng: -74}, FetchedAt: now}
	prediction := confidence.Default().Predict(f, time.UTC)
	fmt.Printf("now: %.1f\n", prediction.Chance(rules, 3, now))
	fmt.Printf("in 15 hours: %.1f\n", prediction.Chance(rules, 3, now.Add(15*time.Hour)))
	// Output:
	// now: 0.5
	// in 15 hours: 0.9
}
