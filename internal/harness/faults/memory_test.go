//go:build integration

package faults_test

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

var backlog = flag.Int("backlog", 20_000, "how many events wait in TestMemoryIsFlatUnderABacklog")

// The heap is the whole process's, so this test must not be parallel.
func TestMemoryIsFlatUnderABacklog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wakes.db")
	db := openSQLite(t, path)
	w := newWorld(t, db, clockwork.NewFakeClockAt(morning))
	var attempts atomic.Int64
	var peak atomic.Uint64
	w.wrapNotifier = func(wake.Notifier) wake.Notifier { // the witness would keep every body
		return wake.NotifierFunc(func(context.Context, webhook.Message) error {
			if attempts.Add(1)%1000 == 0 {
				peak.Store(max(peak.Load(), liveHeap()))
			}
			return errInjected
		})
	}
	h := w.host()
	peakWith := func(from, to int) uint64 {
		fillOutbox(t, db, path, from, to)
		w.pass(time.Hour)
		attempts.Store(0)
		peak.Store(0)
		h.mustTick()
		equal(t, "attempts", attempts.Load(), int64(to))
		equal(t, "events waiting", must(w.store.CountEvents(t.Context())).Pending, to)
		return peak.Load()
	}
	few := peakWith(0, *backlog/20)
	many := peakWith(*backlog/20, *backlog)
	t.Logf("live heap: %.1f MiB with %d events, %.1f MiB with %d", float64(few)/(1<<20), *backlog/20, float64(many)/(1<<20), *backlog)
	if many > few+2<<20 {
		t.Error("the heap grew with the backlog")
	}
}

func liveHeap() uint64 {
	runtime.GC()
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// fillOutbox gives each of the numbered wakes an event of 1 KiB.
func fillOutbox(t *testing.T, db *sqlite.Store, path string, from, to int) {
	own := must(sql.Open("sqlite", path+"?_txlock=immediate&_pragma=busy_timeout(5000)"))
	defer own.Close()
	tx := must(own.BeginTx(t.Context(), nil))
	var changes []store.Change
	for n, body := from, make([]byte, 1<<10); n < to; n++ {
		record := must(db.InTx(tx).Create(t.Context(), store.Wake{ID: fmt.Sprintf("wk_%07d", n), State: string(wake.Met), SettledAt: morning}))
		event := &store.Event{ID: record.ID, WakeID: record.ID, Sequence: 1, State: store.Pending, CreatedAt: morning, Due: morning, Body: body}
		changes = append(changes, store.Change{Wake: record, Event: event})
	}
	equal(t, "committing", tx.Commit(), nil)
	must(db.CommitWakes(t.Context(), changes))
}
