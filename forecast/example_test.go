package forecast_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
)

// The second request for a site is served from the first.
func ExampleClient_Forecast() {
	now := time.Now()
	hour := rule.Hour{Start: now.Add(time.Hour).Truncate(time.Hour)}
	hour.Set(rule.WindGust, 24)
	source := synthetic.New(synthetic.Issuance{IssuedAt: now, Hours: []rule.Hour{hour}})

	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{source}, Store: memory.New()})
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		f, calls, err := client.Forecast(context.Background(), forecast.Query{
			Sources: client.Sources(),
			Site:    forecast.Site{Lat: 35.7796, Lng: -78.6382},
			Scope:   forecast.Scope{Metrics: rule.MetricsOf(rule.WindGust), From: now, Until: now.Add(6 * time.Hour)},
		})
		if err != nil {
			log.Fatal(err)
		}
		gust, _ := f.Hours[0].Value(rule.WindGust)
		fmt.Println("gust:", gust, "calls:", calls)
	}
	// Output:
	// gust: 24 calls: 1
	// gust: 24 calls: 0
}
