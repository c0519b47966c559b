package lookup_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
)

func Example() {
	// A made-up day stands in for a real source, such as package openmeteo.
	clock := clockwork.NewFakeClockAt(time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC))
	hours := make([]rule.Hour, 24)
	for i := range hours {
		hours[i].Start = clock.Now().Add(time.Duration(i) * time.Hour)
		hours[i].Set(rule.Temperature, 5+float64(i)/2)
	}
	source := synthetic.New(synthetic.Issuance{IssuedAt: clock.Now(), Hours: hours})

	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{source}, Store: memory.New(), Clock: clock})
	if err != nil {
		log.Fatal(err)
	}
	svc, err := lookup.New(lookup.Config{Forecast: client, Clock: clock})
	if err != nil {
		log.Fatal(err)
	}

	reykjavik := forecast.Place{Site: forecast.Site{Lat: 64.15, Lng: -21.94}, Zone: "Atlantic/Reykjavik"}
	daily, err := svc.Daily(context.Background(), lookup.Query{Place: reykjavik, Source: "synthetic"}, 1)
	if err != nil {
		log.Fatal(err)
	}
	today := daily.Days[0]
	fmt.Printf("%s: %v to %v °C; rain known: %t\n", today.Date, *today.Low, *today.High, today.Precip != nil)
	// Output: 2026-05-01: 5 to 16.5 °C; rain known: false
}
