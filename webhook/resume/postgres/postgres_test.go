package postgres_test

import (
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/internal/durabletest"
	"github.com/weatherwake/weatherwake/webhook/resume/postgres"
	"github.com/weatherwake/weatherwake/webhook/resume/queuetest"
)

func open(tb testing.TB, pool *pgxpool.Pool, schema string) *postgres.Queue {
	tb.Helper()
	q, err := postgres.Open(tb.Context(), postgres.Config{Pool: pool, Schema: schema})
	if err != nil {
		tb.Fatal(err)
	}
	return q
}

func TestQueue(t *testing.T) {
	queuetest.Run(t, func(t *testing.T) resume.Queue {
		pool, schema := postgrestest.New(t)
		return open(t, pool, schema)
	})
}

func TestOpensVersion1(t *testing.T) {
	pool, schema := postgrestest.New(t)
	dump, err := os.ReadFile("testdata/v1.sql")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := pool.Exec(t.Context(), strings.ReplaceAll(string(dump), "saved_queue", schema)); err != nil {
		t.Fatal(err)
	}
	durabletest.CheckVersion1(t, open(t, pool, schema))
}

func TestRecoversFromLostConnections(t *testing.T) {
	pool, schema := postgrestest.New(t)
	q, job := open(t, pool, schema), durabletest.Version1()[0]
	lost := postgrestest.Disconnect(t, pool)
	if lost == 0 {
		t.Fatal("no connection was ended")
	}
	// Each dead connection may fail one attempt, as the sender sees with a 503.
	for range lost + 1 {
		if q.Add(t.Context(), job) == nil {
			break
		}
	}
	if _, err := open(t, postgrestest.Pool(t, nil), schema).Get(t.Context(), job.ID); err != nil {
		t.Error(err)
	}
}
