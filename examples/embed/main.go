// Embed runs the engine inside a program, and takes its event in process. The
// forecast is made up, so it needs no network; for a real one, use a source
// such as forecast/nws in place of stormThenCalm.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "weatherwake-embed")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	db, err := sqlite.Open(ctx, filepath.Join(dir, "wakes.db"))
	if err != nil {
		return err
	}
	defer db.Close()

	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{stormThenCalm(time.Now())}, Store: db})
	if err != nil {
		return err
	}
	engine, err := wake.New(wake.Config{Store: db, Forecast: client, Notifier: wake.NotifierFunc(resume)})
	if err != nil {
		return err
	}

	w, err := engine.Register(ctx, wake.Spec{
		Site:     forecast.Site{Lat: 35.7796, Lng: -78.6382},
		Rules:    []string{"wind_gust_kmh < 30", "precip_mm <= 0"},
		ForHours: 3, WithinHours: 48, Source: "synthetic",
		Key: "lift-42", Resume: json.RawMessage(`{"job":42}`),
	})
	if err != nil {
		return err
	}
	fmt.Println("parked:", w.Status)

	// A service would call Run, which keeps going until its context ends.
	return engine.Tick(ctx)
}

// resume may be called more than once for an event, so real work would be made
// idempotent on msg.ID.
func resume(_ context.Context, msg webhook.Message) error {
	event, err := msg.Event()
	if err != nil {
		return err
	}
	switch {
	case event.Type != webhook.Met:
		fmt.Printf("%s: no lift for %s (%s)\n", event.Type, event.Resume, event.Reason)
	case event.Window.Start.Before(time.Now()):
		fmt.Printf("%s came late for %s: look at the forecast again\n", event.Type, event.Resume)
	default:
		fmt.Printf("%s: plan %s for %s\n", event.Type, event.Resume, event.Window.Start.Format(time.RFC3339))
	}
	return nil
}

func stormThenCalm(now time.Time) forecast.Source {
	hours := make([]rule.Hour, 48)
	for i := range hours {
		gust, rain := 18.0, 0.0
		if i < 4 {
			gust, rain = 55, 2
		}
		hours[i].Start = now.Truncate(time.Hour).Add(time.Duration(i) * time.Hour)
		hours[i].Set(rule.WindGust, gust)
		hours[i].Set(rule.Precip, rain)
	}
	return synthetic.New(synthetic.Issuance{IssuedAt: now, Hours: hours})
}
