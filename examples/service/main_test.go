package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestCustomersBookMoveAndDropJobs(t *testing.T) {
	ctx := t.Context()
	admin, schema := postgrestest.New(t)
	must(admin.Exec(ctx, "CREATE SCHEMA "+schema))
	// With one connection, any read outside a caller's transaction would hang.
	config := postgrestest.Pool(t, map[string]string{"search_path": schema}).Config()
	config.MaxConns = 1
	pool := must(pgxpool.NewWithConfig(ctx, config))
	t.Cleanup(pool.Close)
	must(pool.Exec(ctx, tables))
	s := &service{pool: pool, wakes: must(postgres.Open(ctx, postgres.Config{Pool: pool, Schema: schema}))}
	world := waketest.New(t, waketest.Config{Engine: wake.Config{Store: s.wakes, OwnerTargets: s.targets}})
	s.engine = world.Engine

	var mu sync.Mutex
	received := map[string][]string{}
	for _, customer := range []string{"acme", "bolt"} {
		endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			e := must(webhook.Message{Body: must(io.ReadAll(r.Body))}.Event())
			mu.Lock()
			defer mu.Unlock()
			received[customer] = append(received[customer], fmt.Sprint(e.Label, " ", e.Type, " ", e.Window.Start.Format("Jan 2")))
		}))
		t.Cleanup(endpoint.Close)
		must(pool.Exec(ctx, `INSERT INTO customers VALUES ($1, sha256($2), $3, $4)`, customer, []byte(customer+"-token"), endpoint.URL, webhook.NewSecret()))
	}
	call := func(customer, method, id string, day, want int) {
		t.Helper()
		req := httptest.NewRequestWithContext(ctx, method, "/jobs/"+id, strings.NewReader(fmt.Sprintf(`{"lat":35.78,"lng":-78.64,"day":"2027-03-%02dT00:00:00Z"}`, day)))
		req.Header.Set("Authorization", "Bearer "+customer+"-token")
		reply := httptest.NewRecorder()
		if s.routes().ServeHTTP(reply, req); reply.Code != want {
			t.Errorf("%s %s %s: %d %s, want %d", customer, method, id, reply.Code, reply.Body, want)
		}
	}

	call("acme", "PUT", "1", 2, 200)
	call("acme", "PUT", "1", 2, 200)
	call("acme", "PUT", "1", 3, 409)
	call("bolt", "PUT", "1", 3, 200) // each customer has its own keys
	call("bolt", "PUT", "2", 3, 200)
	call("nobody", "PUT", "3", 2, 401)
	call("acme", "DELETE", "2", 1, 404)
	call("bolt", "DELETE", "2", 1, 200)
	world.Advance(20 * time.Hour) // acme's window is announced
	call("acme", "PATCH", "1", 4, 200)
	world.Advance(40 * time.Hour)
	call("acme", "PATCH", "1", 1, 422) // that day is over, so the job's row is rolled back too
	world.Advance(13 * time.Hour)

	want := map[string][]string{
		"acme": {"Job 1 wake.met Mar 2", "Job 1 wake.revoked Mar 2", "Job 1 wake.met Mar 4"},
		"bolt": {"Job 1 wake.met Mar 3"},
	}
	if diff := cmp.Diff(want, received); diff != "" {
		t.Errorf("the events (-want +got):\n%s", diff)
	}
	var jobs string
	err := pool.QueryRow(ctx, `SELECT string_agg(customer || ' ' || id || ' ' || extract(day FROM day AT TIME ZONE 'UTC'), ', ' ORDER BY customer) FROM jobs`).Scan(&jobs)
	if err != nil || jobs != "acme 1 4, bolt 1 3" {
		t.Errorf("the jobs are %q, %v", jobs, err)
	}
}

func TestTheExampleStaysShort(t *testing.T) {
	if lines := strings.Count(string(must(os.ReadFile("main.go"))), "\n"); lines >= 200 {
		t.Errorf("it has %d lines", lines)
	}
}
