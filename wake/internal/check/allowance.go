package check

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/cadence"
)

// A share is never smaller than what two sites want. Many tiny shares would leave
// no room to move calls to the wakes that need them.
const smallestShare = 16

// allowance tells a batch of checks how freely it may spend.
type allowance struct {
	// short is set if the day's calls will not last unless they are paced.
	short bool

	estimator *Estimator
	fairShare int // 0 unless several owners compete for too few calls
}

// allowance returns the allowance now. The budget holds without an estimate, so a
// failure to make one only means that an older one is used.
func (e *Estimator) allowance(ctx context.Context, now time.Time) allowance {
	_ = e.refresh(ctx, e.Store, now, true)
	usage, rushed := e.usage(ctx, now), e.lastRush(ctx, now)
	dayLeft := float64(now.UTC().Truncate(day).Add(day).Sub(now)) / float64(day)

	e.mu.Lock()
	defer e.mu.Unlock()
	// What has been spent corrects an estimate that is too low.
	expected := float64(e.load.wanted) * dayLeft
	if e.load.partial {
		expected = max(expected, float64(usage.Used)*dayLeft/max(1-dayLeft, 0.25))
	}
	// No estimate foresees a rush of new wakes, so a fleet that has had one saves for the next.
	busy := max(e.load.wanted, len(e.load.bySite)*int(day/cadence.Longest)) > usage.PerDay/2
	a := allowance{short: e.load.wanted > usage.PerDay || expected > float64(usage.Left()) || busy && rushed > usage.PerDay, estimator: e}
	if a.short && len(e.load.owners) > 1 {
		a.fairShare = e.load.fairShare(usage.PerDay)
	}
	return a
}

// usage returns the state of the budget for checks, as of the last second.
func (e *Estimator) usage(ctx context.Context, now time.Time) budget.Usage {
	e.mu.Lock()
	usage, readAt := e.lastUsage, e.usageAt
	e.mu.Unlock()
	if now.Sub(readAt).Abs() < time.Second {
		return usage
	}
	usage, _, err := e.Fetcher.Client.Usage(ctx)
	if err != nil {
		return budget.Usage{PerDay: e.Fetcher.Client.CallsPerDay()}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.lastUsage, e.usageAt = usage, now
	return usage
}

// forOwner tells whether an owner's calls are paced, and returns the share that they
// are also charged to, if any. An owner who wants no more than a fair share is
// not paced.
func (a allowance) forOwner(owner string) (paced bool, share *budget.Budget) {
	e := a.estimator
	limit := e.capOf(owner)
	if !a.short && limit == 0 {
		return false, nil
	}
	e.mu.Lock()
	own, sampled := e.load.owners[owner]
	overFairShare := a.fairShare == 0 || own.wanted > a.fairShare || !sampled && e.load.partial
	e.mu.Unlock()
	if paced = a.short && overFairShare; paced && a.fairShare > 0 {
		if fair := max(a.fairShare, smallestShare); limit == 0 || fair < limit {
			limit = fair
		}
	}
	if limit > 0 {
		share, _ = budget.New(budget.Config{Name: "owner " + owner, PerDay: limit, Counter: e.Store}) // every field is set
	}
	return paced || limit > 0 && own.wanted > limit, share
}
