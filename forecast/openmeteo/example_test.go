package openmeteo_test

import (
	"fmt"
	"log"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/store/memory"
)

func Example() {
	source, err := openmeteo.New(openmeteo.Config{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{source}, Store: memory.New(), Contact: "ops@example.com",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(client.Sources()[0].Info().Attribution)
	// Output: Weather data by Open-Meteo.com, CC BY 4.0, https://open-meteo.com/
}
