//go:build integration

package faults_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// A worker dies at each of its calls in turn, and the call that it dies in may
// or may not have taken effect.
func TestADeathAtAnyStepLosesNothingForAnyTarget(t *testing.T) {
	onStores(t, func(t *testing.T, w *world) {
		var mu sync.Mutex
		received := map[[2]string]int{} // by wake and target
		w.namedTargets = func(h hazard) map[string]wake.Notifier {
			targets := map[string]wake.Notifier{}
			for _, name := range []string{"phone", "mail"} {
				targets[name] = wake.NotifierFunc(func(ctx context.Context, m webhook.Message) error {
					return h(ctx, call{"target", name}, func(context.Context) error {
						mu.Lock()
						defer mu.Unlock()
						received[[2]string{must(m.Event()).WakeID, name}]++
						return nil
					})
				})
			}
			return targets
		}
		for n, died := 0, true; died; n++ {
			var calls atomic.Int64
			fatal, takesEffect := int64(n/2+1), n%2 == 1
			doomed := w.hostWith(w.clock, func(ctx context.Context, _ call, do func(context.Context) error) error {
				switch step := calls.Add(1); {
				case step < fatal:
					return do(ctx)
				case step == fatal && takesEffect:
					_ = do(ctx)
				}
				return errInjected
			})
			survivor, spec := w.host(), likely(n)
			spec.Notify = []string{"default", "phone", "mail"}
			id := survivor.mustRegister(spec)
			_ = doomed.tick(t.Context())
			died = calls.Load() >= fatal

			survivor.tickFor(3*takeover, takeover)
			equal(t, "deliveries", len(survivor.expect(id, "met/delivered").Delivery.Events), 3)
			for _, name := range []string{"phone", "mail"} {
				if got := received[[2]string{id, name}]; got < 1 || got > 2 {
					t.Errorf("after a death at call %d, %s got the event %d times", fatal, name, got)
				}
			}
		}
	})
}
