package record

import (
	"context"
	"errors"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/internal/timeutil"
)

// A claim lasts for LeaseLasts. Work on a claimed row starts within StartWithin,
// or else the row is given back. Work is cut off after FinishWithin, which
// leaves time to commit.
const (
	LeaseLasts   = 100 * time.Second
	StartWithin  = 15 * time.Second
	FinishWithin = 75 * time.Second

	commitWithin = 20 * time.Second
	stopWithin   = 5 * time.Second // for a commit once the engine is told to stop
)

// ErrLapsed is the failure to commit in time.
var ErrLapsed = errors.New("the lease ran out before the work was committed; it will be done again")

// Lease is the time that a worker has with the rows of one claim.
type Lease struct {
	Began time.Time
	clock clockwork.Clock
}

// NewLease returns a lease that begins now.
func NewLease(clock clockwork.Clock) Lease { return Lease{Now(clock), clock} }

// Lapsed reports whether the lease has ended.
func (l Lease) Lapsed() bool { return l.clock.Since(l.Began) > LeaseLasts }

// Until returns the end of the lease.
func (l Lease) Until() time.Time { return l.Began.Add(LeaseLasts) }

// CanStart reports whether new work may still be started.
func (l Lease) CanStart(ctx context.Context) bool {
	return ctx.Err() == nil && l.clock.Since(l.Began) < StartWithin
}

// Commit runs write even if ctx has ended, but not once the lease has ended.
func (l Lease) Commit(ctx context.Context, write func(context.Context) error) error {
	if l.Lapsed() {
		return ErrLapsed
	}
	limit := commitWithin
	if errors.Is(ctx.Err(), context.Canceled) {
		limit = stopWithin
	}
	ctx, cancel := timeutil.WithTimeout(context.WithoutCancel(ctx), l.clock, limit)
	defer cancel()
	return write(ctx)
}

// AliveFor is how long a heartbeat counts. A worker that cron runs every quarter
// of an hour is then still alive.
const AliveFor = 20 * time.Minute
