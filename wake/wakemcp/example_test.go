package wakemcp_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"net/http"
	"os"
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
	// Output: [cancel_wake find_windows list_wake_metrics list_wakes preview_wake register_wake update_wake wait_for_wake wake_status wake_track_record]
}

// With tasks, wait_for_wake wakes the agent itself.
func ExampleWithTasks() {
	var engine *wake.Engine // as in the package's example
	s := server.NewMCPServer("my-server", "1.0.0", wakemcp.WithTasks(), server.WithInstructions(wakemcp.Instructions))
	wakemcp.Add(s, engine)

	http.Handle("/mcp", wakemcp.TasksOverHTTP(server.NewStreamableHTTPServer(s)))

	// Or, over stdio:
	in, out := wakemcp.TasksOverStdio(os.Stdin, os.Stdout)
	if err := server.NewStdioServer(s).Listen(context.Background(), in, out); err != nil {
		log.Fatal(err)
	}
}
