package wake_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

// slowCreate is a store that lets time pass as it creates a wake.
type slowCreate struct {
	*memory.Store
	pass func()
}

func (s slowCreate) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	s.pass()
	return s.Store.Create(ctx, w)
}

func TestHooksGetTheContextAndTheDuration(t *testing.T) {
	type traceKey struct{}
	var w *waketest.World
	var heard []string
	hear := func(ctx context.Context, what, owner string, took time.Duration) {
		heard = append(heard, fmt.Sprintf("%s for %s in %s, under %v", what, owner, took, ctx.Value(traceKey{})))
	}
	call := func(what string) func(context.Context, wake.CallReport) {
		return func(ctx context.Context, r wake.CallReport) {
			hear(ctx, fmt.Sprintf("%s: revision %d, failed %t", what, r.Wake.Revision, r.Err != nil), r.Owner, r.Duration)
		}
	}
	db := slowCreate{memory.New(), func() { w.Clock.Advance(time.Second) }}
	w = waketest.New(t, waketest.Config{
		Weather: func(_ time.Time, h *rule.Hour) error {
			if h.Start.Equal(hour(1)) {
				w.Clock.Advance(2 * time.Second)
			}
			return nil
		},
		Engine: wake.Config{
			Store:    db,
			Notifier: wake.NotifierFunc(func(context.Context, webhook.Message) error { w.Clock.Advance(3 * time.Second); return nil }),
			Hooks: wake.Hooks{
				Registered: call("register"), Updated: call("update"), Cancelled: call("cancel"),
				CheckedContext:   func(ctx context.Context, r wake.CheckReport) { hear(ctx, "check", r.Owner, r.Duration) },
				AttemptedContext: func(ctx context.Context, r wake.AttemptReport) { hear(ctx, "attempt", r.Owner, r.Duration) },
			},
		},
	})
	ctx, acme := context.WithValue(t.Context(), traceKey{}, "caller"), w.For("acme")
	id := must(acme.Register(ctx, lift(wake.Spec{Watch: true}))).ID
	must(acme.UpdateIn(ctx, db, id, func(s *wake.Spec) { s.Label = "second" }))
	must(acme.Patch(ctx, id, []byte(`{"label":"third"}`)))
	equal(t, "the tick's error", w.Tick(context.WithValue(t.Context(), traceKey{}, "worker")), nil)
	_, _ = w.For("bolt").Cancel(ctx, id) // the hook tells of the error
	must(acme.CancelIn(ctx, db, id))
	equal(t, "what the hooks heard", heard, []string{
		"register: revision 1, failed false for acme in 1s, under caller",
		"update: revision 2, failed false for acme in 0s, under caller",
		"update: revision 3, failed false for acme in 0s, under caller",
		"check for acme in 2s, under worker",
		"attempt for acme in 3s, under worker",
		"cancel: revision 0, failed true for bolt in 0s, under caller",
		"cancel: revision 3, failed false for acme in 0s, under caller",
	})
}
