package metnorway_test

import (
	"fmt"
	"log"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/metnorway"
	"github.com/weatherwake/weatherwake/store/memory"
)

func Example() {
	source, err := metnorway.New(metnorway.Config{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{source}, Store: memory.New(), Contact: "ops@example.com",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(client.Sources()[0].Info().Terms)
	// Output: Free for any use with credit (CC BY 4.0). The service requires a contact in the User-Agent.
}
