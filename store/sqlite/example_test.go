package sqlite_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/sqlite"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "wakes")
	check(err)
	defer os.RemoveAll(dir)

	db, err := sqlite.Open(ctx, filepath.Join(dir, "wakes.db"))
	check(err)
	defer db.Close()

	// One key makes one wake, however often it is registered.
	for _, id := range []string{"first", "second"} {
		w, err := db.Create(ctx, store.Wake{ID: id, Key: "lift-42", State: "pending"})
		check(err)
		fmt.Println(w.ID)
	}
	// Output:
	// first
	// first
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
	app, err := sql.Open("sqlite", path+"?_txlock=immediate&_busy_timeout=10000")
	check(err)
	defer app.Close()
	_, err = app.ExecContext(ctx, `CREATE TABLE parked_runs (run TEXT, wake_id TEXT)`)
	check(err)

	tx, err := app.BeginTx(ctx, nil)
	check(err)
	w, err := db.InTx(tx).Create(ctx, store.Wake{ID: "lift", Key: "run-42", State: "pending"})
	check(err)
	_, err = tx.ExecContext(ctx, `INSERT INTO parked_runs VALUES ('run-42', ?)`, w.ID)
	check(err)
	check(tx.Commit())

	w, err = db.Get(ctx, w.ID)
	check(err)
	fmt.Println(w.ID, w.State)
	// Output: lift pending
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
