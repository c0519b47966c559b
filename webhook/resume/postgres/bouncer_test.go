//go:build integration

package postgres_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/queuetest"
)

func TestBehindPgBouncer(t *testing.T) {
	pool := postgrestest.PoolAt(t, postgrestest.Bouncer(t))
	queuetest.Run(t, func(t *testing.T) resume.Queue {
		_, schema := postgrestest.New(t)
		return open(t, pool, schema)
	})
}
