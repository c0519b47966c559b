package forecastmcp_test

import (
	"fmt"
	"log"

	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/forecastmcp"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/store/memory"
)

func Example() {
	source, err := openmeteo.New(openmeteo.Config{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{source}, Store: memory.New()})
	if err != nil {
		log.Fatal(err)
	}
	svc, err := lookup.New(lookup.Config{Forecast: client})
	if err != nil {
		log.Fatal(err)
	}

	s := server.NewMCPServer("my-server", "1.0.0") // then server.ServeStdio(s), or any other transport
	forecastmcp.Add(s, svc)
	fmt.Println(len(s.ListTools()), "tools")
	// Output: 7 tools
}
