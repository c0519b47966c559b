package postgres_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/store/storetest"
)

func TestStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		pool, schema := postgrestest.New(t)
		return open(t, pool, schema)
	})
}

func open(tb testing.TB, pool *pgxpool.Pool, schema string) *postgres.Store {
	tb.Helper()
	db, err := postgres.Open(tb.Context(), postgres.Config{Pool: pool, Schema: schema})
	ok(tb, err)
	return db
}

func ok(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
