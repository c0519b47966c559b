//go:build integration

package faults_test

import (
	"context"
	"maps"
	"slices"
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
	spec := likely(1)
	spec.Key = "repeated"
	var ids [2]string
	for i := range ids {
		v, err := h.RegisterIn(ctx, db.InTx(tx), spec)
		if err != nil {
			t.Fatal(err)
		}
		ids[i] = v.ID
	}
	equal(t, "the repeat's wake", ids[1], ids[0])
	equal(t, "committing", tx.Commit(ctx), nil)
	h.expect(ids[0], "pending/none")
}

// A worker sees one batch of wakes at a time, and must still serve the others.
func TestNoSiteStarvesBehindAFullBatch(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, w *world) {
		const sites, crowded, each = 6, 3, 260
		w.pass(morning.Truncate(day).Add(day).Sub(morning))
		w.checksPerDay = 10
		h := w.host()
		for n := range crowded * each {
			h.mustRegister(hopeless(n/each, 4*day))
		}
		for n := crowded; n < sites; n++ {
			h.mustRegister(hopeless(n, 4*day))
		}
		h.tickFor((2*sites-1)*3*time.Hour, 3*time.Hour) // a unit is released every 3 hours
		looks := map[string]int{}
		for _, r := range w.requests {
			looks[r.lat]++
		}
		if len(looks) != sites || slices.Min(slices.Collect(maps.Values(looks))) < 2 {
			t.Errorf("a site was starved: the calls by site are %v", looks)
		}
		w.pass(4 * day)
	})
}
