// Temporal is a Temporal worker whose workflow, Lift, parks on a wake.
package main

import (
	"context"
	"flag"
	"log"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake"
)

func main() {
	address := flag.String("temporal", "127.0.0.1:7233", "the `address` of Temporal's gRPC API")
	path := flag.String("store", "weatherwake.db", "the `file` that weatherwake worker uses")
	flag.Parse()
	if err := run(context.Background(), *address, *path); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, address, path string) error {
	db, err := sqlite.Open(ctx, path)
	if err != nil {
		return err
	}
	defer db.Close()

	// This engine only registers, so it asks its sources what they can judge and
	// never for a forecast.
	worldwide, err := openmeteo.New(openmeteo.Config{})
	if err != nil {
		return err
	}
	forecasts, err := forecast.New(forecast.Config{Sources: []forecast.Source{worldwide, synthetic.New()}, Store: db})
	if err != nil {
		return err
	}
	engine, err := wake.New(wake.Config{Store: db, Forecast: forecasts})
	if err != nil {
		return err
	}

	server, err := client.DialContext(ctx, client.Options{HostPort: address})
	if err != nil {
		return err
	}
	defer server.Close()
	w := worker.New(server, "lifts", worker.Options{})
	w.RegisterWorkflow(Lift)
	w.RegisterActivity(&Wakes{engine})
	return w.Run(worker.InterruptCh())
}
