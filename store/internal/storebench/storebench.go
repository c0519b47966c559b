// Package storebench holds the benchmarks that the stores share.
package storebench

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/store"
)

// The shape of an engine's work.
const (
	Batch     = 500
	BodyBytes = 700
	Wakes     = 50_000

	batchesPerTurn = 10
)

// Open returns a store with n pending wakes. Wake i, from 0, has the id ID(i),
// a body of BodyBytes, and is due i % sites microseconds after 1970 began.
type Open func(b *testing.B, n, sites int) store.Store

// ID returns an id that sorts by i.
func ID(i int) string { return fmt.Sprintf("wk_%025d", i) }

// Body returns bytes that are like no others.
func Body() []byte {
	body := make([]byte, BodyBytes)
	rand.Read(body)
	return body
}

// Raw is the least that a database can do, in a table of Wakes bodies with
// nothing but an integer key.
type Raw struct {
	Insert func(body []byte) error            // adds a row durably
	Update func(first int, body []byte) error // rewrites a Batch of rows durably
}

// Run runs every benchmark.
func Run(b *testing.B, open Open, newRaw func(*testing.B) Raw) {
	b.Run("Create", func(b *testing.B) {
		raw, body := newRaw(b), Body()
		beside(b, 1, create(b, open(b, 0, 1), 0), func() { ok(b, raw.Insert(body)) })
	})
	for _, work := range []struct {
		name string
		turn func(*testing.B) func()
	}{
		{"Check", func(b *testing.B) func() { return check(b, open(b, Wakes, 1)) }},
		{"CheckScattered", func(b *testing.B) func() { return check(b, open(b, Wakes, 1000)) }},
		{"Emit", func(b *testing.B) func() { return emit(b, open) }},
		{"Deliver", func(b *testing.B) func() { return deliver(b, open) }},
	} {
		b.Run(work.name, func(b *testing.B) {
			raw, next := newRaw(b), 0
			beside(b, batchesPerTurn*Batch, work.turn(b), func() {
				for range batchesPerTurn {
					ok(b, raw.Update(next%Wakes, Body()))
					next += Batch
				}
			})
		})
	}
	for _, n := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint("Among", n), func(b *testing.B) { among(b, open(b, n, 1), n) })
	}
}

// beside alternates two turns of so many records, so that both meet the same
// noise, and reports their median rates and the ratio of their times.
func beside(b *testing.B, records float64, ours, raw func()) {
	var seconds [2][]float64
	b.ResetTimer()
	for range b.N {
		for i, turn := range []func(){ours, raw} {
			start := time.Now()
			turn()
			seconds[i] = append(seconds[i], time.Since(start).Seconds())
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(seconds[i]))[b.N/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(records/median(0), "ours/s")
	b.ReportMetric(records/median(1), "raw/s")
	b.ReportMetric(median(0)/median(1), "x-raw-time")
}

func ok(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func second(n int) time.Time { return time.Unix(int64(n), 0) }

// everything claims whatever is due before its own lease ends.
func everything() store.Claim {
	return store.Claim{Now: second(1 << 30), Until: second(1 << 31), Limit: Batch}
}

func create(b *testing.B, db store.Store, next int) (turn func()) {
	body := Body()
	return func() {
		_, err := db.Create(b.Context(), store.Wake{ID: ID(next), Key: rand.Text(), State: "pending", Due: second(9), Body: body})
		ok(b, err)
		next++
	}
}

// pipeline claims each batch while the one before it is being committed.
func pipeline[T any](b *testing.B, claim func(context.Context, store.Claim) ([]T, error), commit func([]T) ([]bool, error)) (turn func()) {
	return func() {
		var commits errgroup.Group
		commits.SetLimit(1)
		for range batchesPerTurn {
			batch, err := claim(b.Context(), everything())
			if len(batch) != Batch {
				b.Errorf("claimed %d: %v", len(batch), err)
				break
			}
			commits.Go(func() error {
				applied, err := commit(batch)
				if slices.Contains(applied, false) {
					b.Error("a commit met a conflict")
				}
				return err
			})
		}
		ok(b, commits.Wait())
	}
}

// check claims wakes and puts them back with a new body.
func check(b *testing.B, db store.Store) (turn func()) {
	batches := 0
	return pipeline(b, db.ClaimWakes, func(wakes []store.Wake) ([]bool, error) {
		batches++
		changes := make([]store.Change, len(wakes))
		for i, w := range wakes {
			w.Due = second(batches)
			w.Body[0]++
			changes[i].Wake = w
		}
		return db.CommitWakes(b.Context(), changes)
	})
}

// settle ends each wake with an event.
func settle(b *testing.B, db store.Store, wakes []store.Wake) ([]bool, error) {
	changes := make([]store.Change, len(wakes))
	for i, w := range wakes {
		w.State, w.Due, w.SettledAt = "met", time.Time{}, second(1)
		changes[i] = store.Change{Wake: w, Event: &store.Event{
			ID: w.ID, WakeID: w.ID, Sequence: 1, State: store.Pending, CreatedAt: second(1), Due: second(1), Body: w.Body,
		}}
	}
	return db.CommitWakes(b.Context(), changes)
}

func settleMany(b *testing.B, db store.Store, n int) {
	for range n / Batch {
		wakes, err := db.ClaimWakes(b.Context(), everything())
		ok(b, err)
		_, err = settle(b, db, wakes)
		ok(b, err)
	}
}

func emit(b *testing.B, open Open) (turn func()) {
	db := open(b, b.N*batchesPerTurn*Batch, 1)
	return pipeline(b, db.ClaimWakes, func(wakes []store.Wake) ([]bool, error) { return settle(b, db, wakes) })
}

func deliver(b *testing.B, open Open) (turn func()) {
	n := b.N * batchesPerTurn * Batch
	db, history := open(b, n, 1), Body()[:60]
	settleMany(b, db, n)
	return pipeline(b, db.ClaimEvents, func(events []store.Event) ([]bool, error) {
		for i := range events {
			events[i].State, events[i].Due, events[i].History = store.Delivered, time.Time{}, history
		}
		return db.CommitEvents(b.Context(), events)
	})
}

// among times the calls that should not care how many wakes there are. A tenth
// of the n have settled, and wait for their events to be delivered.
func among(b *testing.B, db store.Store, n int) {
	settleMany(b, db, n/10)
	ctx, early, mid := b.Context(), store.Claim{Now: second(-1), Until: second(1), Limit: Batch}, ID(n/20)
	for _, call := range []struct {
		name string
		do   func() error
	}{
		{"ClaimNoWakes", func() error { return errorOf(db.ClaimWakes(ctx, early)) }},
		{"ClaimNoEvents", func() error { return errorOf(db.ClaimEvents(ctx, early)) }},
		{"Get", func() error { return errorOf(db.Get(ctx, mid)) }},
		{"List", func() error { return errorOf(db.List(ctx, store.WakeQuery{Limit: 50})) }},
		{"ListInState", func() error { return errorOf(db.List(ctx, store.WakeQuery{State: "met", Limit: 50})) }},
		{"EventsOfWake", func() error { return errorOf(db.Events(ctx, store.EventQuery{WakeID: mid, Limit: 50})) }},
		{"FailedEvents", func() error { return errorOf(db.Events(ctx, store.EventQuery{State: store.Failed, Limit: 50})) }},
		{"PruneNothing", func() error { return errorOf(db.Prune(ctx, second(9), Batch)) }},
	} {
		b.Run(call.name, func(b *testing.B) {
			for b.Loop() {
				ok(b, call.do())
			}
		})
	}
	b.Run("Create", func(b *testing.B) {
		for turn := create(b, db, n); b.Loop(); {
			turn()
		}
		n += b.N
	})
}

func errorOf[T any](_ T, err error) error { return err }
