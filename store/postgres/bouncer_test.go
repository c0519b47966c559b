//go:build integration

package postgres_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
)

func TestBehindPgBouncer(t *testing.T) {
	_, schema := postgrestest.New(t)
	runSuite(t, postgrestest.PoolAt(t, postgrestest.Bouncer(t)), schema)
}
