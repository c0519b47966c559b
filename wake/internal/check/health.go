package check

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// Health is the state of a whole store. The exported Health documents each field.
type Health struct {
	LastTick        time.Time
	Working         bool
	Delivering      bool
	Failure         string
	Unchecked       time.Duration
	CallsWanted     int
	Checks, Lookups budget.Usage
	Outbox          store.Backlog
	Uncapped        bool
}

// Health reads the state of the store.
func (m *Maintainer) Health(ctx context.Context) (h Health, err error) {
	now := record.Now(m.Clock)
	if h.Checks, h.Lookups, err = m.Fetcher.Client.Usage(ctx); err != nil {
		return Health{}, err
	}
	h.LastTick, h.Working = m.Heartbeat.Last(ctx, lease.Checker, now)
	if h.Failure = m.Heartbeat.Failure(ctx, now).Message; h.Failure != "" {
		h.Working = false
	}
	live, err := m.Demand.Summary(ctx, now)
	if err != nil {
		return Health{}, err
	}
	h.Unchecked, h.CallsWanted = live.Unchecked, live.CallsWanted
	_, h.Delivering = m.Heartbeat.Last(ctx, lease.Deliverer, now)
	counter, counts := store.Ability[store.Counter](m.Store)
	if h.Uncapped = !counts; counts {
		h.Outbox, err = counter.CountEvents(ctx)
	}
	return h, err
}
