package check

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/cadence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/deliver"
	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

const (
	maintainInterval = 30 * time.Second
	pruneInterval    = time.Hour
	pruneBatchSize   = 500
)

// Maintainer writes the deliverer's heartbeat, mends wrong due times,
// sweeps the caches and prunes settled wakes.
type Maintainer struct {
	Store     store.Store
	Clock     clockwork.Clock
	Fetcher   *predict.Fetcher
	Rules     record.RuleParser
	Heartbeat *lease.Pulse
	Targets   *deliver.Directory
	Retention time.Duration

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
	ctx, cancel := timeutil.WithTimeout(ctx, m.Clock, lease.FinishWithin)
	defer cancel()
	m.Fetcher.Client.Sweep()
	m.Fetcher.Cache.Sweep(now.Add(-cadence.Shortest))
	err := errors.Join(m.Store.Sweep(ctx, now), m.rescan(ctx, now))
	if m.Targets.Delivers() {
		err = errors.Join(err, m.Heartbeat.Record(ctx, lease.Deliverer, now), m.Targets.Publish(ctx, now))
	}
	if err != nil {
		return fmt.Errorf("tidy the store: %w", err)
	}
	m.ranAt = now

	// Long backlogs are worked off over several runs, so that heartbeats are still written.
	for done := false; !done && m.Clock.Since(now) < lease.StartWithin; {
		if done, err = Reindex(ctx, m.Store); err != nil {
			return err
		}
	}
	for !timeutil.Recent(m.prunedAt, now, pruneInterval) && m.Clock.Since(now) < lease.StartWithin {
		pruned, err := m.Store.Prune(ctx, now.Add(-m.Retention), pruneBatchSize)
		if err != nil {
			return fmt.Errorf("prune settled wakes: %w", err)
		}
		if pruned < pruneBatchSize {
			m.prunedAt = now
		}
	}
	return nil
}
