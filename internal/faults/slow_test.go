//go:build integration

package faults_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store/postgres"
)

func TestDeathBetweenAnyTwoSteps(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		for steps, died := int64(0), true; died; steps++ {
			var taken atomic.Int64
			doomed := w.hostWith(w.clock, func(ctx context.Context, _ call, do func(context.Context) error) error {
				if taken.Add(1) > steps {
					return errInjected
				}
				return do(ctx)
			})
			survivor := w.host()
			id := survivor.mustRegister(likely(int(steps)))
			requests, sends := len(w.requests), len(w.sends)
			_ = doomed.tick(t.Context())
			died = taken.Load() > steps

			survivor.tickFor(3*takeover, takeover) // if it lived to record an error, there is a retry to wait for
			survivor.expect(id, "met/delivered")
			if len(w.requests)-requests > 2 || len(w.sends)-sends > 3 {
				t.Errorf("death after %d steps cost %d requests and %d sends", steps, len(w.requests)-requests, len(w.sends)-sends)
			}
		}
	})
}

func TestRegisteringInATransactionThatHoldsTheLastConnection(t *testing.T) {
	t.Parallel()
	shared, schema := postgrestest.New(t)
	config := shared.Config()
	config.MaxConns = 1
	pool := must(pgxpool.NewWithConfig(t.Context(), config))
	defer pool.Close()
	db := must(postgres.Open(t.Context(), postgres.Config{Pool: pool, Schema: schema}))
	w := newWorld(t, db, clockwork.NewRealClock())

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	tx, h := must(pool.Begin(ctx)), w.host()
	defer func() { _ = tx.Rollback(t.Context()) }()
	v, err := h.RegisterIn(ctx, db.InTx(tx), likely(1))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "committing", tx.Commit(ctx), nil)
	h.expect(v.ID, "pending/none")
}
