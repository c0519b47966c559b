package forecast

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/budget"
)

type ownerKey struct{}

// WithOwner returns a context whose lookups and previews are an owner's, and so count
// toward [Config.MaxLookupsPerOwner]. An engine's handle for an owner does this itself.
func WithOwner(ctx context.Context, owner string) context.Context {
	return context.WithValue(ctx, ownerKey{}, owner)
}

// lookupShares are the most of the day's lookups that each kind of caller may spend.
type lookupShares struct{ requests, observations, owner int }

func newLookupShares(cfg Config, perDay int) lookupShares {
	shares := lookupShares{requests: perDay, observations: perDay - perDay/2, owner: perDay - perDay/2}
	if cfg.MaxLookupsPerOwner != 0 {
		shares.owner = max(0, cfg.MaxLookupsPerOwner)
	}
	if len(cfg.Observers) > 0 {
		shares.requests -= perDay / 5 // so that no flood of searches stops the learning
	}
	return shares
}

// takeLookup takes a unit of the budget for lookups, and one of each share that applies.
func (c *Client) takeLookup(ctx context.Context, t *tally, now time.Time) error {
	shares := []budget.Config{{Name: "lookups other than observations", PerDay: c.shares.requests}}
	if t.observing {
		shares[0] = budget.Config{Name: "observations", PerDay: c.shares.observations}
	} else if len(c.observers) == 0 {
		shares = nil
	}
	if owner, _ := ctx.Value(ownerKey{}).(string); owner != "" {
		shares = append(shares, budget.Config{Name: "lookups by " + owner, PerDay: c.shares.owner})
	}
	budgets := []*budget.Budget{c.lookups}
	for _, share := range shares {
		share.Counter = c.store
		b, err := budget.New(share)
		if err != nil {
			return err
		}
		budgets = append(budgets, b)
	}
	return budget.TakeAll(ctx, now, budget.Unpaced, budgets...)
}
