package postgres_test

import (
	"context"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/postgres"
)

func Example() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		fmt.Println(err)
		return
	}
	defer pool.Close()

	queue, err := postgres.Open(ctx, postgres.Config{Pool: pool})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(queue.List(ctx, resume.Query{State: resume.Failed}))
}
