package wake_test

import (
	"context"
	"encoding/json"
	"errors"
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

var yard = forecast.Site{Lat: 35.7796, Lng: -78.6382}

// A hazard warns of each spell of bad weather, with its worst value.
func Example_warning() {
	ctx, cfg := context.Background(), exampleConfig()
	cfg.Notifier = wake.NotifierFunc(func(_ context.Context, msg webhook.Message) error {
		event, err := msg.Event()
		if err == nil {
			fmt.Println(event.Type, event.Worst.Text, "at", event.Worst.At.Format("15:04"))
		}
		return err
	})
	engine := must(wake.New(cfg))
	must(engine.Register(ctx, wake.Spec{Site: yard, Rules: []string{"wind_gust_kmh > 45"}, Hazard: true}))
	if err := engine.Tick(ctx); err != nil {
		fmt.Println(err)
	}
	// Output: wake.met gusts 55 km/h at 06:00
}

// Each customer gets a handle that sees only its own wakes.
func ExampleEngine_For() {
	ctx, engine := context.Background(), must(wake.New(exampleConfig()))
	w := must(engine.For("acme").Register(ctx, wake.Spec{Site: yard, Rules: []string{"wind_gust_kmh < 30"}}))
	_, err := engine.For("birch").Get(ctx, w.ID)
	fmt.Println(w.Owner, errors.Is(err, wake.ErrNotFound))
	// Output: acme true
}

func ExampleEngine_Update() {
	ctx, engine := context.Background(), must(wake.New(exampleConfig()))
	w := must(engine.Register(ctx, wake.Spec{Site: yard, Rules: []string{"wind_gust_kmh < 30"}, ForHours: 4}))
	w = must(engine.Update(ctx, w.ID, func(s *wake.Spec) { s.ForHours = 3 }))
	fmt.Println("revision", w.Revision, "needs", w.Condition.ForHours, "hours")
	// Output: revision 2 needs 3 hours
}

// This cancels a batch of wakes by its tag.
func ExampleEngine_All() {
	ctx, engine := context.Background(), must(wake.New(exampleConfig()))
	for _, label := range []string{"North crane", "South crane"} {
		must(engine.Register(ctx, wake.Spec{Site: yard, Rules: []string{"wind_gust_kmh < 30"}, Label: label, Tags: []string{"cranes"}}))
	}
	for w, err := range engine.All(ctx, wake.Query{Tag: "cranes"}) {
		w = must(engine.Cancel(ctx, must(w, err).ID))
		fmt.Println(w.Label, w.Status)
	}
	// Output:
	// South crane cancelled
	// North crane cancelled
}

func ExampleEngine_FindWindows() {
	engine := must(wake.New(exampleConfig()))
	found := must(engine.FindWindows(context.Background(), wake.WindowQuery{Specs: []wake.Spec{
		{Site: yard, Label: "Lift", Rules: []string{"wind_gust_kmh < 30"}, ForHours: 3},
		{Site: yard, Label: "Scaffold", Rules: []string{"wind_gust_kmh < 40"}, ForHours: 2},
	}}))
	for _, w := range found.Items {
		fmt.Println(w.Label, w.Start.Format("15:04"))
	}
	// Output:
	// Scaffold 08:00
	// Lift 09:00
}

// A form reads its fields by the table of options, and shows every fault at once.
func ExampleOptions() {
	form := map[string]string{"latitude": "35.78", "longitude": "-78.64", "rules": "wind_gust_kmh < 30", "for_hours": "500", "units": "si"}
	var request wake.Request
	for _, option := range wake.Options() {
		if text, given := form[option.Name]; given {
			if err := option.Set(&request, text); err != nil {
				fmt.Println(option.Name, err)
			}
		}
	}
	err := must(wake.New(exampleConfig())).Validate(context.Background(), must(request.Spec()))
	for _, bad := range wake.FieldErrors(err) {
		fmt.Println(bad)
	}
	// Output:
	// for_hours: is 500; it must be from 1 to 168
	// units: is "si"; it must be metric or imperial
}
