package postgres_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/wake"
)

// The host's own row and the wake commit together, or not at all.
func Example() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	check(err)
	defer pool.Close()

	db, err := postgres.Open(ctx, postgres.Config{Pool: pool})
	check(err)
	engine := newEngine(db)

	check(pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		w, err := engine.RegisterIn(ctx, db.InTx(tx), lift)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE runs SET parked_on = $1 WHERE id = 'run-42'`, w.ID)
		return err
	}))
}

// A host's own migration tool can make the tables, so that the role that opens
// the store needs no right to alter them.
func ExampleMigrations() {
	scripts, err := postgres.Migrations("weather")
	check(err)
	for i, script := range scripts {
		fmt.Printf("%03d_weatherwake.up.sql %t\n", i+1, strings.Contains(script, `"weather".weatherwake_migrations`))
	}
	// Output:
	// 001_weatherwake.up.sql true
	// 002_weatherwake.up.sql true
	// 003_weatherwake.up.sql true
}

var lift = wake.Spec{Site: forecast.Site{Lat: 35.7796, Lng: -78.6382}, Rules: []string{"wind_gust_kmh < 30"}, Key: "run-42"}

// newEngine returns an engine that only registers, and so asks its source nothing.
func newEngine(db store.Store) *wake.Engine {
	source, err := openmeteo.New(openmeteo.Config{})
	check(err)
	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{source}, Store: db})
	check(err)
	engine, err := wake.New(wake.Config{Store: db, Forecast: client})
	check(err)
	return engine
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
