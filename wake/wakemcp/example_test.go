package wakemcp_test

import (
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/nws"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakemcp"
)

func Example() {
	db := memory.New() // in earnest, a durable store that a worker shares
	source, err := nws.New(nws.Config{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{source}, Store: db})
	if err != nil {
		log.Fatal(err)
	}
	engine, err := wake.New(wake.Config{Store: db, Forecast: client})
	if err != nil {
		log.Fatal(err)
	}

	s := server.NewMCPServer("my-server", "1.0.0") // then server.ServeStdio(s), or any other transport
	wakemcp.Add(s, engine)
	fmt.Println(slices.Sorted(maps.Keys(s.ListTools())))
	// Output: [cancel_wake find_windows list_wake_metrics list_wakes preview_wake register_wake update_wake wake_status]
}
