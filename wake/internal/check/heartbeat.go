package check

import (
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

const keepHeartbeat = 90 * 24 * time.Hour

// Role is a kind of work, and the key under which its heartbeat is stored.
type Role string

// The roles of a worker.
const (
	Checking   Role = "pulse/checker"
	Delivering Role = "pulse/deliverer"
)

// Monitor writes and reads heartbeats.
type Monitor struct {
	Store     store.Store
	StoreName string // for the warning; may be empty
}

// beat notes that a worker with the role is running. The write may lose to
// another worker's, which says the same.
func (m Monitor) beat(ctx context.Context, role Role, now time.Time) error {
	old, err := m.Store.Load(ctx, string(role), now)
	if err == nil {
		_, err = m.Store.Swap(ctx, string(role), old, record.EncodeTime(now), now, now.Add(keepHeartbeat))
	}
	return err
}

// Last returns the role's last heartbeat, or zero, and whether it is recent.
func (m Monitor) Last(ctx context.Context, role Role, now time.Time) (at time.Time, alive bool) {
	at = record.LoadTime(ctx, m.Store, string(role), now)
	return at, timeutil.Recent(at, now, record.AliveFor)
}

// Warning says that no worker is checking wakes, or returns "" if a worker is.
func (m Monitor) Warning(ctx context.Context, now time.Time) string {
	where, when := "this store", "yet"
	if m.StoreName != "" {
		where = "the store at " + m.StoreName
	}
	if !m.storedFailure(ctx, now).At.IsZero() {
		return fmt.Sprintf("The worker on %s is failing to check wakes. Nothing is announced until the operator mends that; "+
			"'weatherwake doctor' tells the cause.", where)
	}
	last, alive := m.Last(ctx, Checking, now)
	if alive {
		return ""
	}
	if !last.IsZero() {
		when = "since " + last.Format(time.RFC3339)
	}
	return fmt.Sprintf("No worker has ticked on %s %s. Nothing is checked or sent until one runs on the same store.", where, when)
}
