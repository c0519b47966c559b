package google_test

import (
	"fmt"
	"log"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/google"
	"github.com/weatherwake/weatherwake/store/memory"
)

func Example() {
	source, err := google.New(google.Config{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{source}, Store: memory.New(), Contact: "ops@example.com",
	})
	if err != nil {
		log.Fatal(err)
	}
	_, err = client.Candidates("google", forecast.Site{Lat: 59.9139, Lng: 10.7522})
	fmt.Println(err)
	// Output: google: needs an API key (GOOGLE_MAPS_API_KEY)
}
