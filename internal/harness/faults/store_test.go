package faults_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
	queuememory "github.com/weatherwake/weatherwake/webhook/resume/memory"
)

func TestRunOutlastsAStoreThatIsOut(t *testing.T) {
	for name, outage := range map[string]func(context.Context) error{
		"refuses":     func(context.Context) error { return errInjected },
		"goes silent": unanswered,
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, w *world) {
				var out atomic.Bool
				luck := func(ctx context.Context, _ call, do func(context.Context) error) error {
					if out.Load() {
						return outage(ctx)
					}
					return do(ctx)
				}
				id := w.host().mustRegister(likely(1))
				out.Store(true)
				defer w.hostWith(w.clock, luck).run()()
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				if _, err := w.hostWith(w.clock, luck).Register(ctx, likely(2)); err == nil {
					t.Error("a wake was acknowledged while the store was out")
				}
				w.pass(3 * time.Minute)

				out.Store(false)
				w.pass(takeover)
				w.host().expect(id, "met/delivered")
				equal(t, "the worker shows as alive", must(w.host().Health(t.Context())).Working, true)
			})
		})
	}
}

func TestAnEngineOutlastsLostConnections(t *testing.T) {
	t.Parallel()
	pool, schema := postgrestest.New(t)
	on(t, must(postgres.Open(t.Context(), postgres.Config{Pool: pool, Schema: schema})), func(t *testing.T, w *world) {
		h := w.hostWith(w.clock, meanwhile(func() { postgrestest.Disconnect(t, pool) }).at("CommitSites"))
		id := h.mustRegister(likely(1))
		for range 2 + pool.Config().MaxConns { // each dead connection may fail one call
			_ = h.tick(t.Context())
			w.pass(takeover)
		}
		h.expect(id, "met/delivered")
	})
}

// transaction is one of the host's own.
type transaction struct {
	store.Store
	commit, rollBack func() error
}

func TestWorkingInTheCallersTransaction(t *testing.T) {
	t.Parallel()
	test := func(begin func() transaction) func(*testing.T, *world) {
		return func(t *testing.T, w *world) {
			h, spec := w.host(), likely(1)
			spec.Key = "run-7"
			absent := func(id, when string) {
				if _, err := h.Get(t.Context(), id); !errors.Is(err, wake.ErrNotFound) {
					t.Errorf("%s, Get returned %v, want ErrNotFound", when, err)
				}
			}
			tx := begin()
			undone := must(h.RegisterIn(t.Context(), tx, spec))
			equal(t, "rolling back", tx.rollBack(), nil)
			absent(undone.ID, "after a rollback")

			tx = begin()
			kept := must(h.RegisterIn(t.Context(), tx, spec))
			equal(t, "a repeat in the transaction", must(h.RegisterIn(t.Context(), tx, spec)).ID, kept.ID)
			absent(kept.ID, "before the commit")
			equal(t, "committing", tx.commit(), nil)
			w.acknowledged(kept)

			relabel := func(s *wake.Spec) { s.Label += "moved" }
			tx = begin()
			must(h.UpdateIn(t.Context(), tx.Store, kept.ID, relabel))
			equal(t, "the status in the transaction", must(h.CancelIn(t.Context(), tx.Store, kept.ID)).Status, wake.Cancelled)
			equal(t, "rolling back the changes", tx.rollBack(), nil)

			tx = begin()
			must(h.UpdateIn(t.Context(), tx.Store, kept.ID, relabel))
			dropped := must(h.CancelIn(t.Context(), tx.Store, must(h.RegisterIn(t.Context(), tx.Store, likely(2))).ID))
			equal(t, "the revision before the commit", h.get(kept.ID).Revision, 1)
			equal(t, "committing the changes", tx.commit(), nil)
			equal(t, "the label", h.get(kept.ID).Label, spec.Label+"moved")
			equal(t, "the other wake", h.get(dropped.ID).Status, wake.Cancelled)

			h.mustTick()
			h.expect(kept.ID, "met/delivered")
			equal(t, "events sent", len(w.sends), 1)
		}
	}
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "host.db")
		db, own := openSQLite(t, path), must(sql.Open("sqlite", path+"?_txlock=immediate&_pragma=busy_timeout(5000)"))
		defer own.Close()
		on(t, db, test(func() transaction {
			tx := must(own.BeginTx(t.Context(), nil))
			return transaction{db.InTx(tx), tx.Commit, tx.Rollback}
		}))
	})
	t.Run("postgres", func(t *testing.T) {
		ctx := t.Context()
		pool, schema := postgrestest.New(t)
		db := must(postgres.Open(ctx, postgres.Config{Pool: pool, Schema: schema}))
		on(t, db, test(func() transaction {
			tx := must(pool.Begin(ctx))
			return transaction{db.InTx(tx), func() error { return tx.Commit(ctx) }, func() error { return tx.Rollback(ctx) }}
		}))
	})
}

func TestTheCapOnLiveWakes(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		w.maxLive = 20
		hosts := []host{w.host(), w.host()}
		keyed := func(n int) wake.Spec {
			spec := likely(1)
			spec.Key = strconv.Itoa(n)
			return spec
		}
		for n := range w.maxLive {
			hosts[n%2].mustRegister(keyed(n))
		}
		for _, h := range hosts {
			if _, err := h.register(likely(1)); !errors.Is(err, wake.ErrFull) {
				t.Errorf("past the cap, Register returned %v, want ErrFull", err)
			}
		}
		equal(t, "Cancel of a wake found by its key", hosts[0].cancel(hosts[0].mustRegister(keyed(3))), nil)
		hosts[1].mustRegister(likely(1))
	})
}

func TestResumeAndLabelComeBackAsGiven(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		spec := likely(1)
		spec.Label = "a\n\x1b[31m\"b\"|c"
		spec.Resume = json.RawMessage(`{"n":9007199254740993,"text":"🌦<script>\u0000"}`)
		h := w.host()
		id := h.mustRegister(spec)
		h.mustTick()
		job := must(w.queue.Get(t.Context(), h.get(id).Delivery.Events[0].WebhookID))
		event := must(webhook.Message{Body: job.Body}.Event())
		var got struct {
			N    int64
			Text string
		}
		equal(t, "decoding", json.Unmarshal(event.Resume, &got), nil)
		equal(t, "number", got.N, 9007199254740993)
		equal(t, "text", got.Text, "🌦<script>\x00")
		equal(t, "label", event.Label, spec.Label)
	})
}

func TestSettledWakesArePrunedButNoFailedEventIn90Days(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		h := w.host()
		delivered := must(h.Register(t.Context(), likely(1))).ID // the witness would take it for lost
		h.mustTick()
		undelivered := h.mustRegister(likely(1))
		w.target = answering(http.StatusGone, "")
		h.tickFor(29*day, 29*day)
		h.expect(delivered, "met/delivered")

		h.tickFor(60*day, 60*day)
		if _, err := h.Get(t.Context(), delivered); !errors.Is(err, wake.ErrNotFound) {
			t.Errorf("after 89 days, Get returned %v, want ErrNotFound", err)
		}
		h.expect(undelivered, "met/failed")
		w.queue = queuememory.New() // it has a job for the event that was pruned
	})
}

func TestAFailedEventAndItsWakeGoAfter90Days(t *testing.T) {
	inBubble(t, func(t *testing.T, w *world) {
		h := w.host()
		w.target = answering(http.StatusGone, "")
		id := must(h.Register(t.Context(), likely(1))).ID // the witness would take it for lost
		h.mustTick()
		h.tickFor(92*day, 23*day)
		h.tickFor(day, day)
		if _, err := h.Get(t.Context(), id); !errors.Is(err, wake.ErrNotFound) {
			t.Errorf("Get returned %v, want ErrNotFound", err)
		}
	})
}
