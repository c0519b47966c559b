// Package budget holds upstream requests to an allowance for each UTC day.
//
// The count lives in a [Counter], normally the engine's store, so it survives
// restarts and is shared by every process. A unit is taken before its request
// is made: a crash can waste one, but never overspend.
package budget

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	day = 24 * time.Hour

	// A day's count is kept long after the day, so that a clock which leaps
	// ahead and comes back does not find that day's allowance renewed.
	keepCount = 400 * day
)

// Counter keeps named counts. Every store.Store is one.
type Counter interface {
	// Take adds n to the count if the sum is from 0 to limit, atomically, and returns
	// its value afterwards. A limit of 0 only reads. The count may be forgotten
	// after expires.
	Take(ctx context.Context, name string, n, limit int, expires time.Time) (count int, taken bool, err error)
}

// Config describes a [Budget]. Every field is required.
type Config struct {
	Name    string // what the units are for; budgets of one name share a count
	PerDay  int    // 0 allows nothing
	Counter Counter
}

// Budget is a daily allowance. It is safe for concurrent use.
type Budget struct{ cfg Config }

// New returns the budget that cfg describes.
func New(cfg Config) (*Budget, error) {
	switch {
	case cfg.Name == "":
		return nil, errors.New("budget: Config.Name is required")
	case cfg.Counter == nil:
		return nil, errors.New("budget: Config.Counter is required")
	case cfg.PerDay < 0:
		return nil, fmt.Errorf("budget: Config.PerDay is %d; it must be 0 or more", cfg.PerDay)
	}
	return &Budget{cfg}, nil
}

// ExhaustedError reports that no unit could be taken.
type ExhaustedError struct {
	Name    string
	PerDay  int
	Paced   bool      // units are left, but are held for later in the day
	RetryAt time.Time // when the next unit is released
}

// Error tells which budget it was and how long the wait is.
func (e *ExhaustedError) Error() string {
	state := "is spent"
	if e.Paced {
		state = "is being spread over the day"
	}
	return fmt.Sprintf("the budget of %d calls a day for %s %s; the next call is allowed at %s",
		e.PerDay, e.Name, state, e.RetryAt.Format(time.RFC3339))
}

// Take takes one unit from the UTC day of now, or returns an [*ExhaustedError].
func (b *Budget) Take(ctx context.Context, now time.Time, pace Pace) error {
	used, taken, err := b.take(ctx, now, 1, pace.released(b.cfg.PerDay, now))
	if err != nil || taken {
		return err
	}
	return b.exhausted(used, now, pace)
}

// TakeAll takes a unit from each budget, such as a whole and a share of it. It takes
// from the last first, once the others have been checked, so that a refusal costs nothing.
func TakeAll(ctx context.Context, now time.Time, pace Pace, budgets ...*Budget) error {
	for _, b := range budgets[:max(0, len(budgets)-1)] {
		if err := b.Check(ctx, now, pace); err != nil {
			return err
		}
	}
	for _, b := range slices.Backward(budgets) {
		if err := b.Take(ctx, now, pace); err != nil {
			return err
		}
	}
	return nil
}

// Check returns the error that Take would, and takes nothing.
func (b *Budget) Check(ctx context.Context, now time.Time, pace Pace) error {
	used, _, err := b.take(ctx, now, 1, 0)
	if err != nil || used < pace.released(b.cfg.PerDay, now) {
		return err
	}
	return b.exhausted(used, now, pace)
}

func (b *Budget) exhausted(used int, now time.Time, pace Pace) error {
	retryAt := pace.nextRelease(b.cfg.PerDay, used, now)
	return &ExhaustedError{Name: b.cfg.Name, PerDay: b.cfg.PerDay, Paced: used < b.cfg.PerDay, RetryAt: retryAt}
}

// Usage is a budget's state on one day.
type Usage struct {
	Used     int       `json:"used"`
	PerDay   int       `json:"per_day"`
	ResetsAt time.Time `json:"resets_at"`
}

// Left returns the units not yet taken.
func (u Usage) Left() int { return max(0, u.PerDay-u.Used) }

// Usage returns the state of the UTC day of now.
func (b *Budget) Usage(ctx context.Context, now time.Time) (Usage, error) {
	used, _, err := b.take(ctx, now, 1, 0)
	return Usage{Used: used, PerDay: b.cfg.PerDay, ResetsAt: midnight(now).Add(day)}, err
}

func (b *Budget) take(ctx context.Context, now time.Time, n, limit int) (used int, taken bool, err error) {
	start := midnight(now)
	used, taken, err = b.cfg.Counter.Take(ctx, "budget/"+b.cfg.Name+"/"+start.Format(time.DateOnly), n, limit, start.Add(keepCount))
	if err != nil {
		return 0, false, fmt.Errorf("count %s against the budget: %w", b.cfg.Name, err)
	}
	return used, taken, nil
}

func midnight(t time.Time) time.Time { return t.UTC().Truncate(day) }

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
