// Command worker is an engine whose clock the benchmark moves. It uses only names
// that the last release has too, so that the two can be built from one source.
//
// It reads lines of the form "UNIX-TIME SITES WAKES-EACH". For each it sets the
// clock, registers that many standing wakes or else ticks, and prints how many checks it
// has made and how many events it has delivered.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/metar"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

const unlimited = 1 << 30

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// The arguments are the store's path or URL, the URL of the weather service and the
// target, and optionally "learn". BENCH_PROFILE starts the name of a CPU profile.
func main() {
	ctx, clock, service := context.Background(), clockwork.NewFakeClockAt(time.Unix(0, 0)), os.Args[2]
	if prefix := os.Getenv("BENCH_PROFILE"); prefix != "" {
		must(0, pprof.StartCPUProfile(must(os.Create(fmt.Sprint(prefix, os.Getpid())))))
		defer pprof.StopCPUProfile()
	}
	var db store.Store
	if strings.Contains(os.Args[1], "://") {
		db = must(postgres.Open(ctx, postgres.Config{Pool: must(pgxpool.New(ctx, os.Args[1]))}))
	} else {
		db = must(sqlite.Open(ctx, os.Args[1]))
	}
	client := forecast.Config{
		Sources: []forecast.Source{must(openmeteo.New(openmeteo.Config{BaseURL: service}))},
		Store:   db, Clock: clock, MaxCallsPerDay: unlimited, MaxLookupsPerDay: unlimited, RetryWait: -1,
	}
	if len(os.Args) > 3 {
		client.Observers = []forecast.Observer{must(metar.New(metar.Config{BaseURL: service}))}
	}
	var checks, delivered atomic.Int64
	secrets := must(webhook.ParseSecrets(webhook.NewSecret()))
	engine := must(wake.New(wake.Config{
		Store: db, Forecast: must(forecast.New(client)), Clock: clock, MaxLive: unlimited,
		Notifier: must(webhook.NewSender(webhook.SenderConfig{URL: service + "/events", Secrets: secrets})),
		Hooks: wake.Hooks{
			CheckedContext: func(_ context.Context, r wake.CheckReport) {
				checks.Add(1)
				if r.Error != nil {
					log.Fatal(r.Error.Message)
				}
			},
			AttemptedContext: func(context.Context, wake.AttemptReport) { delivered.Add(1) },
		},
	}))
	for {
		var now int64
		var sites, each int
		if _, err := fmt.Scanln(&now, &sites, &each); err != nil {
			return
		}
		clock.Advance(time.Unix(now, 0).Sub(clock.Now()))
		for n := range sites * each {
			site := n % sites
			must(engine.Register(ctx, wake.Spec{
				Site:  forecast.Site{Lat: 32 + float64(site/400)/20, Lng: -100 + float64(site%400)/20},
				Rules: []string{fmt.Sprint("wind_gust_kmh < ", 20+n/sites), "precip_mm < 0.2"},
				Label: "Lift the roof beams", ForHours: 3, WithinHours: 12 * 24, Repeat: true,
			}))
		}
		if sites == 0 {
			must(0, engine.Tick(ctx))
		}
		fmt.Println(checks.Load(), delivered.Load())
	}
}
