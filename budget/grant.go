package budget

import (
	"context"
	"math"
	"time"

	"golang.org/x/sync/semaphore"
)

// A grant takes at most one part in grantShare of the day's units at once, which is
// all that a crash can waste. The day's last fifth it takes one by one.
const grantShare, reserveShare = 1000, 5

// Grant takes units from a budget several at a time, to spare its counter. It is
// safe for concurrent use.
type Grant struct {
	budget *Budget

	busy    *semaphore.Weighted
	size    int
	left    int
	takenAt time.Time
}

// NewGrant returns a grant for about so many requests. It takes nothing yet.
func (b *Budget) NewGrant(requests int) *Grant {
	return &Grant{budget: b, busy: semaphore.NewWeighted(1), size: min(requests, b.cfg.PerDay/grantShare)}
}

// Take is [Budget.Take] for a request that is [Unpaced].
func (g *Grant) Take(ctx context.Context, now time.Time) error {
	taken, err := g.takeGranted(ctx, now)
	if taken || err != nil {
		return err
	}
	return g.budget.Take(ctx, now, Unpaced)
}

func (g *Grant) takeGranted(ctx context.Context, now time.Time) (bool, error) {
	if err := g.busy.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer g.busy.Release(1)
	if g.left > 0 && midnight(now).Equal(midnight(g.takenAt)) {
		g.left--
		return true, nil
	}
	if g.size < 2 {
		return false, nil
	}
	perDay := g.budget.cfg.PerDay
	_, taken, err := g.budget.take(ctx, now, g.size, perDay-perDay/reserveShare)
	if taken {
		g.left, g.takenAt = g.size-1, now
	} else {
		g.size = 0
	}
	return taken, err
}

// Return gives back the units that were not used. It must follow the last Take.
func (g *Grant) Return(ctx context.Context) (err error) {
	if g.left > 0 {
		_, _, err = g.budget.take(ctx, g.takenAt, -g.left, math.MaxInt32)
		g.left = 0
	}
	return err
}
