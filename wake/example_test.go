package wake_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// exampleConfig stands in for a real store, source and clock. It is 06:00, and
// the wind drops at 09:00.
func exampleConfig() wake.Config {
	clock := clockwork.NewFakeClockAt(time.Date(2027, 3, 1, 6, 0, 0, 0, time.UTC))
	var hours []rule.Hour
	for i, gust := range []float64{55, 48, 36, 24, 22, 27, 41, 44} {
		h := rule.Hour{Start: clock.Now().Add(time.Duration(i) * time.Hour)}
		h.Set(rule.WindGust, gust)
		hours = append(hours, h)
	}
	db, source := memory.New(), synthetic.New(synthetic.Issuance{IssuedAt: clock.Now(), Hours: hours})
	client := must(forecast.New(forecast.Config{Sources: []forecast.Source{source}, Auto: []string{"synthetic"}, Store: db, Clock: clock}))
	return wake.Config{Store: db, Forecast: client, Clock: clock}
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// A service runs the engine for as long as it runs, and takes events in process.
func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	cfg := exampleConfig()
	cfg.Notifier = wake.NotifierFunc(func(_ context.Context, msg webhook.Message) error {
		event, err := msg.Event()
		if err != nil {
			return err
		}
		fmt.Println(event.Type, string(event.Resume), event.Window.Start)
		stop()
		return nil
	})
	engine := must(wake.New(cfg))

	must(engine.Register(ctx, wake.Spec{
		Site:     forecast.Site{Lat: 35.7796, Lng: -78.6382},
		Rules:    []string{"wind_gust_kmh < 30"},
		ForHours: 3,
		Resume:   json.RawMessage(`{"job": 42}`),
	}))
	if err := engine.Run(ctx); err != nil {
		fmt.Println(err)
	}
	// Output: wake.met {"job":42} 2027-03-01 09:00:00 +0000 UTC
}

// A host with a scheduler of its own calls Tick. Here the event goes out as a
// signed webhook.
func ExampleEngine_Tick() {
	ctx := context.Background()
	secrets := must(webhook.ParseSecrets(webhook.NewSecret()))
	receiver := httptest.NewServer(must(webhook.NewHandler(webhook.HandlerConfig{
		Secrets: secrets,
		Guard: webhook.GuardFunc(func(_ context.Context, _ webhook.Message, event webhook.Event) error {
			fmt.Println("received", event.Type)
			return nil
		}),
	})))
	defer receiver.Close()

	cfg := exampleConfig()
	cfg.Notifier = must(webhook.NewSender(webhook.SenderConfig{URL: receiver.URL, Secrets: secrets}))
	engine := must(wake.New(cfg))
	w := must(engine.Register(ctx, wake.Spec{Site: forecast.Site{Lat: 35.7796, Lng: -78.6382}, Rules: []string{"wind_gust_kmh < 30"}}))
	if err := engine.Tick(ctx); err != nil {
		fmt.Println(err)
	}

	w = must(engine.Get(ctx, w.ID))
	fmt.Println(w.Status, w.Delivery.Status)
	// Output:
	// received wake.met
	// met delivered
}

// An engine that only registers needs no notifier. With a key, a request can be
// repeated safely.
func ExampleEngine_Register() {
	ctx := context.Background()
	engine := must(wake.New(exampleConfig()))
	spec := wake.Spec{Site: forecast.Site{Lat: 35.7796, Lng: -78.6382}, Rules: []string{"wind_gust_kmh < 30"}, Key: "lift-42"}

	first, again := must(engine.Register(ctx, spec)), must(engine.Register(ctx, spec))
	fmt.Println(first.ID == again.ID)

	spec.Key, spec.ForHours = "lift-43", 200
	_, err := engine.Register(ctx, spec)
	fmt.Println(err)
	// Output:
	// true
	// for_hours: is 200; it must be from 1 to 168
}

func ExampleEngine_Preview() {
	engine := must(wake.New(exampleConfig()))
	preview := must(engine.Preview(context.Background(), wake.Spec{
		Site:     forecast.Site{Lat: 35.7796, Lng: -78.6382},
		Rules:    []string{"wind_gust_kmh < 25"},
		ForHours: 3,
	}))
	fmt.Println(preview.Window == nil)
	fmt.Println(preview.Closest.Start, preview.Closest.Suggestion.Rule)
	// Output:
	// true
	// 2027-03-01 09:00:00 +0000 UTC wind_gust_kmh <= 27
}
