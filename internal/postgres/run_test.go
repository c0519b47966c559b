package postgres_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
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

func TestCallsThatOverlapShareATransaction(t *testing.T) {
	pool, name := postgrestest.New(t)
	shared := open(t, pool, name, notes(1)).Shared()
	// overlap makes calls while another is under way, and returns each one's
	// transaction, or 0 for a failure.
	overlap := func(divisors ...int) []int {
		transactions := make([]int, len(divisors))
		var calls sync.WaitGroup
		ok(t, shared.Run(t.Context(), "", func(*pgx.Batch) {
			for i, divisor := range divisors {
				calls.Go(func() {
					var id int
					if shared.Run(t.Context(), "", func(b *pgx.Batch) {
						b.Queue(`SELECT txid_current() / $1`, divisor).QueryRow(func(row pgx.Row) error { return row.Scan(&id) })
					}) == nil {
						transactions[i] = id
					}
				})
			}
			for shared.Waiting() < len(divisors) {
				runtime.Gosched()
			}
			impatient, cancel := context.WithCancel(t.Context())
			cancel()
			if err := shared.Run(impatient, "", nil); !errors.Is(err, context.Canceled) {
				t.Errorf("a call whose context has ended: %v", err)
			}
		}))
		calls.Wait()
		for !shared.Idle() {
			runtime.Gosched()
		}
		return transactions
	}
	if got := overlap(1, 1, 1); got[0] == 0 || got[0] != got[1] || got[1] != got[2] {
		t.Errorf("transactions %v, want one for all", got)
	}
	if got := overlap(1, 0, 1); got[0] == 0 || got[1] != 0 || got[2] == 0 {
		t.Errorf("transactions %v, want only the division by zero to fail", got)
	}
}
