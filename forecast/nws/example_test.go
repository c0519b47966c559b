package nws_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/store/memory"
)

func Example() {
	source, err := nws.New(nws.Config{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{source}, Store: memory.New(), Contact: "ops@example.com",
	})
	if err != nil {
		log.Fatal(err)
	}
	_, err = client.Candidates("nws", forecast.Site{Lat: 59.9139, Lng: 10.7522}) // Oslo
	if failure, ok := errors.AsType[*forecast.Error](err); ok {
		fmt.Println(failure.Kind)
	}
	// Output: no_coverage
}
