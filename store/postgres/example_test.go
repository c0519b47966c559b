package postgres_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/postgres"
)

// The host's own row and the wake commit together, or not at all.
func Example() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	check(err)
	defer pool.Close()

	db, err := postgres.Open(ctx, postgres.Config{Pool: pool})
	check(err)

	check(pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		w, err := db.InTx(tx).Create(ctx, store.Wake{ID: "lift", Key: "run-42", State: "pending"})
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE runs SET parked_on = $1 WHERE id = 'run-42'`, w.ID)
		return err
	}))

	w, err := db.Get(ctx, "lift")
	check(err)
	fmt.Println(w.ID, w.State)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
