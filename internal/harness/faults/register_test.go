package faults_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/wake"
)

// On the fake clock, a read that waited for a second connection would never end.
func TestRegisteringInATransactionNeedsNoSecondConnection(t *testing.T) {
	t.Parallel()
	_, schema := postgrestest.New(t)
	pool := postgrestest.PoolAt(t, postgrestest.WithParameter(t, testenv.PostgresURL(t), "pool_max_conns", "1"))
	db := must(postgres.Open(t.Context(), postgres.Config{Pool: pool, Schema: schema}))
	w := newWorld(t, db, clockwork.NewFakeClockAt(morning))
	w.maxLive = 2
	h, first := w.host(), hopeless(1, day)
	first.Key = "first"
	id := h.mustRegister(first)
	h.mustTick()
	w.pass(2 * time.Minute) // so that every count and estimate is made afresh

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	tx := must(pool.Begin(ctx))
	defer func() { _ = tx.Rollback(ctx) }()
	created, errCreated := h.RegisterIn(ctx, db.InTx(tx), likely(2))
	repeated, errRepeated := h.RegisterIn(ctx, db.InTx(tx), first)
	_, errFull := h.RegisterIn(ctx, db.InTx(tx), likely(3))
	if err := errors.Join(errCreated, errRepeated, tx.Commit(ctx)); err != nil || !errors.Is(errFull, wake.ErrFull) {
		t.Fatalf("got the error %v, and %v past the cap", err, errFull)
	}
	if !created.Created || repeated.ID != id || len(created.Warnings)+len(repeated.Warnings) > 0 {
		t.Errorf("the new wake is %+v, and the repeated one %+v", created, repeated)
	}
	w.conclude()
}

func TestRegisteringWaitsOnNoOtherCallersRead(t *testing.T) {
	for _, op := range []string{"Find", "Count", "Load", "Take"} {
		t.Run(op, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w *world) {
				h := w.hostWith(w.clock, hazard(func(ctx context.Context, _ call, do func(context.Context) error) error {
					select {
					case <-time.After(8 * time.Second):
						return do(ctx)
					case <-ctx.Done():
						return ctx.Err()
					}
				}).at(op))
				w.host().mustRegister(likely(1))
				defer h.run()()
				go func() { _, _ = h.Register(t.Context(), likely(2)) }()
				synctest.Wait()

				ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
				defer cancel()
				if _, err := h.Register(ctx, likely(3)); time.Since(morning) > 100*time.Millisecond {
					t.Errorf("Register returned %v after %v", err, time.Since(morning))
				}
				time.Sleep(time.Minute)
			})
		})
	}
}
