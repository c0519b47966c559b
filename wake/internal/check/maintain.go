package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

const (
	maintainInterval = 30 * time.Second
	pruneInterval    = time.Hour
	pruneBatchSize   = 500

	// A wake may stand for a year, so its events go before it does. They are kept this
	// long, or for the retention if that is longer.
	keepEvents       = 30 * day
	keepFailedEvents = 90 * day
)

// Maintainer writes the deliverer's heartbeat, mends wrong due times,
// sweeps the caches and prunes settled wakes.
type Maintainer struct {
	Store     store.Store
	Clock     clockwork.Clock
	Fetcher   *predict.Fetcher
	Rules     record.RuleParser
	Heartbeat *Pulse
	Targets   *deliver.Directory
	Retention time.Duration
	Log       *slog.Logger

	mu              sync.Mutex
	ranAt, prunedAt time.Time
}

func (m *Maintainer) run(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := record.Now(m.Clock)
	if timeutil.Recent(m.ranAt, now, maintainInterval) {
		return nil
	}
	ctx, cancel := timeutil.WithTimeout(ctx, m.Clock, record.FinishWithin)
	defer cancel()
	m.Fetcher.Client.Sweep()
	m.Fetcher.Cache.Sweep(now.Add(-cadence.Shortest))
	err := errors.Join(m.Store.Sweep(ctx, now), m.rescan(ctx, now))
	if m.Targets.Delivers() {
		err = errors.Join(err, m.Heartbeat.beat(ctx, Delivering, now), m.Targets.Publish(ctx, now))
	}
	if err != nil {
		return fmt.Errorf("tidy the store: %w", err)
	}
	m.ranAt = now

	if timeutil.Recent(m.prunedAt, now, pruneInterval) {
		return nil
	}
	if err := m.failUnserved(ctx, now); err != nil {
		return fmt.Errorf("give up on events that have no target: %w", err)
	}
	return m.prune(ctx, now)
}

// failUnserved fails the events that have waited for a target for as long as a failed
// event is kept. No attempt would ever end them, and they keep their wakes from being pruned.
func (m *Maintainer) failUnserved(ctx context.Context, now time.Time) error {
	before := now.Add(-max(keepFailedEvents, m.Retention))
	backlog, err := m.Store.CountEvents(ctx)
	if err != nil || backlog.Pending == 0 || !backlog.Oldest.Before(before) {
		return err
	}
	served, err := m.Targets.Served(ctx, m.Store, now)
	if err != nil {
		return err
	}
	return record.EachEventPage(ctx, m.Store, store.EventQuery{State: store.Pending}, func(page []store.Event) error {
		var failed []store.Event
		for _, event := range page {
			if event.Due.Before(before) && !served(store.Route{Owner: event.Owner, Target: event.Target}) {
				event.State, event.Due = store.Failed, time.Time{}
				failed = append(failed, event)
			}
		}
		_, err := m.Store.CommitEvents(ctx, failed)
		return err
	})
}

// prune deletes the settled wakes and the events that have been kept long enough.
// A long backlog is worked off over several runs, so that heartbeats are still written.
func (m *Maintainer) prune(ctx context.Context, now time.Time) error {
	events := func(state store.EventState, keep time.Duration) (int, error) {
		return m.Store.PruneEvents(ctx, state, now.Add(-max(keep, m.Retention)), pruneBatchSize)
	}
	for m.Clock.Since(now) < record.StartWithin {
		wakes, err := m.Store.Prune(ctx, now.Add(-m.Retention), pruneBatchSize)
		delivered, deliveredErr := events(store.Delivered, keepEvents)
		discarded, discardedErr := events(store.Discarded, keepEvents)
		failed, failedErr := events(store.Failed, keepFailedEvents)
		if err = cmp.Or(err, deliveredErr, discardedErr, failedErr); err != nil {
			return fmt.Errorf("prune settled wakes and old events: %w", err)
		}
		if failed > 0 {
			m.Log.WarnContext(ctx, "deleted old events that were never delivered", "events", failed)
		}
		if max(wakes, delivered, discarded, failed) < pruneBatchSize {
			m.prunedAt = now
			break
		}
	}
	return nil
}
