// Package postgrestest gives each test its own corner of a PostgreSQL server.
// Without a server the test is skipped, or fails under CI=true.
package postgrestest

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

// New returns a pool and the name of a schema that does not exist yet. When the
// test ends, the schema is dropped and the pool closed.
func New(tb testing.TB) (pool *pgxpool.Pool, schema string) {
	tb.Helper()
	pool, schema = Pool(tb, nil), uniqueName()
	tb.Cleanup(func() {
		if _, err := pool.Exec(context.Background(), "DROP SCHEMA IF EXISTS "+schema+" CASCADE"); err != nil {
			tb.Errorf("dropping schema %s: %v", schema, err)
		}
	})
	return pool, schema
}

// Pool returns a pool whose connections have the given run-time settings. It is
// closed when the test ends.
func Pool(tb testing.TB, settings map[string]string) *pgxpool.Pool {
	tb.Helper()
	config, err := pgxpool.ParseConfig(testenv.PostgresURL(tb))
	if err != nil {
		tb.Fatal(err)
	}
	config.ConnConfig.RuntimeParams["application_name"] = uniqueName()
	maps.Copy(config.ConnConfig.RuntimeParams, settings)
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(pool.Close)
	return pool
}

// PoolAt returns a pool with no setting but its URL's. It is closed when the
// test ends.
func PoolAt(tb testing.TB, address string) *pgxpool.Pool {
	tb.Helper()
	pool, err := pgxpool.New(context.Background(), address)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(pool.Close)
	return pool
}

// RoleURL makes a role that lasts until the test ends, and returns the URL that
// connects as that role. It runs grants with the role's name in place of %s.
func RoleURL(tb testing.TB, admin *pgxpool.Pool, grants string) string {
	tb.Helper()
	role, password := uniqueName(), rand.Text()
	if _, err := admin.Exec(tb.Context(), "CREATE ROLE "+role+" LOGIN PASSWORD '"+password+"';"+fmt.Sprintf(grants, role)); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if _, err := admin.Exec(context.Background(), "DROP OWNED BY "+role+" CASCADE; DROP ROLE "+role); err != nil {
			tb.Errorf("dropping role %s: %v", role, err)
		}
	})
	u := parseURL(tb, testenv.PostgresURL(tb))
	u.User = url.UserPassword(role, password)
	return u.String()
}

// WithParameter returns a URL with one more parameter.
func WithParameter(tb testing.TB, address, name, value string) string {
	tb.Helper()
	u := parseURL(tb, address)
	query := u.Query()
	query.Set(name, value)
	u.RawQuery = query.Encode()
	return u.String()
}

func parseURL(tb testing.TB, address string) *url.URL {
	tb.Helper()
	u, err := url.Parse(address)
	if err != nil {
		tb.Fatal(err)
	}
	return u
}

// Disconnect has the server end the connections of a pool from this package,
// and no others, as a restart would. It returns how many there were.
func Disconnect(tb testing.TB, pool *pgxpool.Pool) int {
	tb.Helper()
	conn, err := pgx.Connect(tb.Context(), testenv.PostgresURL(tb))
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close(tb.Context())
	tag, err := conn.Exec(tb.Context(), `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = $1`,
		pool.Config().ConnConfig.RuntimeParams["application_name"])
	if err != nil {
		tb.Fatal(err)
	}
	return int(tag.RowsAffected())
}

func uniqueName() string { return "test_" + strings.ToLower(rand.Text()) }
