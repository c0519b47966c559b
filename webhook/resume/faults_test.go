package resume_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
	"github.com/weatherwake/weatherwake/webhook/resume/memory"
)

// dying is a guard whose connection dies once, before or after it stores.
func dying(r *rig, stores bool) webhook.GuardFunc {
	var died atomic.Bool
	return func(ctx context.Context, m webhook.Message, e webhook.Event) error {
		if died.Swap(true) {
			return r.Accept(ctx, m, e)
		}
		if stores {
			r.accept(m)
		}
		panic(http.ErrAbortHandler)
	}
}

func TestAReceiverThatDiesMidRequestEndsWithOneJob(t *testing.T) {
	for _, stores := range []bool{false, true} {
		r := newRig(t, resume.Config{Resumer: new(log)})
		sender := listen(t, dying(r, stores), r.clock.Now)
		if sender.Notify(t.Context(), met("a", 1)) == nil {
			t.Error("a dead receiver acknowledged")
		}
		send(t, sender, met("a", 1))
		r.tick().shows("a1 resumed")
	}
}

func TestOneEventOnFiftyConnectionsIsOneJob(t *testing.T) {
	var ran log
	r := newRig(t, resume.Config{Resumer: &ran})
	sender := listen(t, r, r.clock.Now)
	var wg sync.WaitGroup
	for range 50 {
		wg.Go(func() { send(t, sender, met("a", 1)) })
	}
	wg.Wait()
	r.tick()
	equal(t, "events run", ran.all(), []string{"a1"})
}

func TestARepeatIsKnownUntilItsJobIsPruned(t *testing.T) {
	var ran log
	r := newRig(t, resume.Config{Resumer: &ran})
	sender := listen(t, r, r.clock.Now)
	for range 10 {
		send(t, sender, met("a", 1))
		r.pass(3*day, day).shows("a1 resumed")
	}
	equal(t, "events run", ran.all(), []string{"a1"})
	r.pass(day, day).shows()
}

func TestAnEngineDownForAnHourLosesNothing(t *testing.T) {
	var (
		up  atomic.Bool
		got log
	)
	engine := restateServer(&got)
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !up.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		engine.ServeHTTP(w, r)
	}))
	r := newRig(t, resume.Config{Resumer: must(resume.NewRestate(resume.RestateConfig{URL: url}))})
	sender := listen(t, r, r.clock.Now)

	var bodies, states []string
	for i := range 12 {
		m := event(webhook.Met, string(rune('a'+i)), 1, fmt.Sprint("sign_", i))
		send(t, sender, m)
		r.pass(5*time.Minute, 10*time.Second)
		bodies, states = append(bodies, string(m.Body)), append(states, m.ID+" sent")
	}
	up.Store(true)
	r.pass(5*time.Minute, 10*time.Second).shows(states...)
	equal(t, "values resolved", slices.Sorted(slices.Values(got.all())), slices.Sorted(slices.Values(bodies)))
}

// forgetful loses results, which is all that a queue sees of a process that
// dies in an attempt.
type forgetful struct {
	*memory.Queue
	losses int
}

func (q *forgetful) Update(ctx context.Context, job resume.Job) error {
	if q.losses > 0 {
		q.losses--
		return errDown
	}
	return q.Queue.Update(ctx, job)
}

func TestAJobWhoseProcessDiesIsTriedAgainThenKept(t *testing.T) {
	for deaths, want := range map[int]string{4: "a1 resumed", 5: "a1 failed"} {
		var ran log
		r := newRig(t, resume.Config{Queue: &forgetful{Queue: memory.New(), losses: deaths}, Resumer: &ran}).accept(met("a", 1))
		for range deaths {
			if err := r.Tick(t.Context()); !errors.Is(err, errDown) {
				t.Fatalf("Tick returned %v", err)
			}
			r.pass(59*time.Second, 59*time.Second).shows("a1 pending")
			r.clock.Advance(time.Second)
		}
		r.tick().shows(want)
		equal(t, "attempts", []int{len(ran.all()), r.job("a1").Attempts}, []int{5, 5})
	}
}

// running starts Run inside a synctest bubble, whose clock is simulated, and
// returns a function that stops it.
func running(t *testing.T, cfg resume.Config) (r *rig, stop func()) {
	r = &rig{Worker: must(resume.New(cfg)), t: t, queue: cfg.Queue}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- r.Run(ctx) }()
	return r, func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
}

func TestRunIsNotHeldUpAndStopsWithinItsGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		takes := map[string]time.Duration{"hangs": day, "slow": 4 * time.Second}
		r, stop := running(t, resume.Config{Queue: memory.New(), Resumer: resume.ResumerFunc(
			func(ctx context.Context, d resume.Delivery) (resume.State, error) {
				select {
				case <-time.After(takes[d.Event.WakeID]):
					return resume.Resumed, nil
				case <-ctx.Done():
					return "", ctx.Err()
				}
			})})
		r.accept(met("hangs", 1), met("slow", 1))
		synctest.Wait()
		r.accept(met("quick", 1))
		synctest.Wait()
		r.shows("hangs1 pending", "slow1 pending", "quick1 resumed")

		began := time.Now()
		stop()
		equal(t, "time to stop", time.Since(began), 5*time.Second)
		r.shows("hangs1 pending", "slow1 resumed", "quick1 resumed")
		if wait := time.Until(r.job("hangs1").DueAt); wait > time.Second {
			t.Errorf("the interrupted job is held for another %v", wait)
		}
	})
}

func TestRunOutlivesAFailingQueueAndPrunes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := &forgetful{Queue: memory.New(), losses: 1}
		r, stop := running(t, resume.Config{Queue: queue, Resumer: new(log)})
		defer stop()
		synctest.Wait()
		// Another process adds these, so only polling can find them.
		other := newRig(t, resume.Config{Queue: queue})
		other.clock.Advance(time.Since(noon))
		other.accept(met("a", 1))
		other.clock.Advance(-31 * day)
		other.accept(event(webhook.Test, "old", 1, nil))

		<-time.After(62 * time.Second)
		r.shows("a1 resumed", "old1 skipped")
		<-time.After(time.Hour)
		r.shows("a1 resumed")
	})
}
