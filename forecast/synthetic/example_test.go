package synthetic_test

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

func Example() {
	hour := rule.Hour{Start: time.Now().Truncate(time.Hour).Add(time.Hour)}
	hour.Set(rule.WindGust, 24)
	source := synthetic.New(synthetic.Issuance{IssuedAt: time.Now(), Hours: []rule.Hour{hour}})

	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{source}, Store: memory.New()})
	if err != nil {
		log.Fatal(err)
	}
	f, err := client.Fetch(context.Background(), source, forecast.Request{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Hours[0].Value(rule.WindGust))
	// Output: 24 true
}
