package postgres_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
)

func TestSilentConnectionsCostOneCall(t *testing.T) {
	_, name := postgrestest.New(t)
	proxy := postgrestest.NewProxy(t)
	pool := postgrestest.PoolAt(t, proxy.URL+"&pool_max_conns=3")
	db := open(t, pool, name, notes(1))
	var conns []*pgxpool.Conn
	for range 3 {
		conn, err := pool.Acquire(t.Context())
		ok(t, err)
		conns = append(conns, conn)
	}
	for _, conn := range conns {
		conn.Release()
	}

	proxy.Silence()
	db.SetLimits(50*time.Millisecond, time.Hour)
	err := db.Run(t.Context(), func(b *pgx.Batch) { b.Queue(`SELECT 1`) })
	wantError(t, err, name, "no answer in 50ms")
	if errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("%v passes for the caller's own deadline", err)
	}
	db.SetLimits(10*time.Second, time.Hour)
	wantNumber(t, db, `SELECT count(*) FROM {schema}.notes`, 1)
}

// A worker that is stopped while a large result is on its way leaves the server
// waiting to send, with the transaction open and its rows locked.
func TestStalledTransactionIsEnded(t *testing.T) {
	ctx := t.Context()
	pool, name := postgrestest.New(t)
	// Only this test's own role is in reach of its short limit.
	own := postgrestest.RoleURL(t, pool, "CREATE SCHEMA "+name+" AUTHORIZATION %s")
	stopped := open(t, postgrestest.PoolAt(t, own), name, notes(1))
	other := open(t, postgrestest.PoolAt(t, own), name, notes(1))
	stopped.SetLimits(time.Hour, time.Hour)

	hostTx, err := postgrestest.PoolAt(t, own).Begin(ctx)
	ok(t, err)
	ok(t, other.In(hostTx).Run(ctx, func(b *pgx.Batch) { b.Queue(`INSERT INTO {schema}.notes VALUES ('the host''s')`) }))

	const unlocked = `SELECT count(*) FROM (SELECT FROM {schema}.notes FOR UPDATE SKIP LOCKED) free`
	err = stopped.Run(ctx, func(b *pgx.Batch) {
		b.Queue(`UPDATE {schema}.notes SET text = 'leased'`)
		b.Queue(`SELECT repeat('x', 15000) FROM generate_series(1, 100000)`).Query(func(pgx.Rows) error {
			wantNumber(t, other, unlocked, 0)
			other.SetLimits(time.Minute, 50*time.Millisecond)
			for free, start := 0, time.Now(); free == 0; {
				if time.Since(start) > time.Minute {
					t.Fatal("the row is still locked")
				}
				ok(t, other.Run(ctx, func(b *pgx.Batch) {
					b.Queue(unlocked).QueryRow(func(row pgx.Row) error { return row.Scan(&free) })
				}))
			}
			return nil
		})
	})
	if err == nil {
		t.Error("the stalled transaction committed")
	}
	ok(t, hostTx.Commit(ctx)) // it is as old, but not ours to end
	wantNumber(t, other, `SELECT count(*) FROM {schema}.notes WHERE text <> 'leased'`, 2)
}
