package sqlite_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/openmeteo"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "wakes")
	check(err)
	defer os.RemoveAll(dir)

	db, err := sqlite.Open(ctx, filepath.Join(dir, "wakes.db"))
	check(err)
	defer db.Close()
	engine := newEngine(db)

	// One key makes one wake, however often it is registered.
	first, err := engine.Register(ctx, lift)
	check(err)
	again, err := engine.Register(ctx, lift)
	check(err)
	fmt.Println(first.Status, first.ID == again.ID)
	// Output: pending true
}

// The host's own row and the wake commit together, or not at all.
func ExampleStore_InTx() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "wakes")
	check(err)
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "app.db")

	db, err := sqlite.Open(ctx, path)
	check(err)
	defer db.Close()
	engine := newEngine(db)
	app, err := sql.Open("sqlite", path+"?_txlock=immediate&_busy_timeout=10000")
	check(err)
	defer app.Close()
	_, err = app.ExecContext(ctx, `CREATE TABLE parked_runs (run TEXT, wake_id TEXT)`)
	check(err)

	tx, err := app.BeginTx(ctx, nil)
	check(err)
	w, err := engine.RegisterIn(ctx, db.InTx(tx), lift)
	check(err)
	_, err = tx.ExecContext(ctx, `INSERT INTO parked_runs VALUES ('run-42', ?)`, w.ID)
	check(err)
	check(tx.Commit())

	w, err = engine.Get(ctx, w.ID)
	check(err)
	fmt.Println(w.Key, w.Status)
	// Output: run-42 pending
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
