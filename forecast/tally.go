package forecast

import (
	"context"
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/budget"
)

// Probes may take one part in probeShare of the day's budget for checks, and at
// least minProbes units. With the requests that discover an outage, that is under
// a fifth of the default budget.
const probeShare, minProbes = 14, 10

// probeWorth keeps probes that have no other budget a little behind an even spread over the day.
const probeWorth = 0.04

// tally counts the requests made for one answer, and says what pays for them.
type tally struct {
	lookup bool // the budget is the one for lookups and previews
	pace   budget.Pace
	share  *budget.Budget // may be nil
	calls  int
	visit  *Visit      // may be nil
	lease  *fetchLease // renewed before each request; may be nil

	observing   bool // the lookup asks what a station measured
	probing     bool // the source is known to be failing
	storeFailed bool // the count could not be reached, which is no fault of the source's
}

// spend takes a unit for one request.
func (c *Client) spend(ctx context.Context, t *tally) error {
	// A unit that the store grants after midnight is of the wrong day.
	for day := -1; day != c.clock.Now().UTC().YearDay(); {
		now := c.clock.Now().UTC()
		if err := c.take(ctx, t, now); err != nil {
			t.storeFailed = !exhausted(err)
			return err
		}
		day = now.YearDay()
	}
	t.calls++
	return nil
}

func (c *Client) take(ctx context.Context, t *tally, now time.Time) error {
	switch {
	case t.lookup:
		return c.takeLookup(ctx, t, now)
	case t.probing:
		return c.takeForProbe(ctx, now)
	}
	pace := t.pace
	if t.calls > 0 {
		pace = budget.Unpaced // stopping half way would waste what is spent
	}
	if t.share != nil {
		return budget.TakeAll(ctx, now, pace, c.checks, t.share)
	}
	if pace == budget.Unpaced && t.visit != nil {
		return t.visit.round.grant.Take(ctx, now)
	}
	return c.checks.Take(ctx, now, pace)
}

// takeForProbe charges a request to a failing source. A probe every few minutes
// for a day would empty the budget for checks, so past their share of it, probes
// draw on the budget for lookups.
func (c *Client) takeForProbe(ctx context.Context, now time.Time) error {
	usage, err := c.checks.Usage(ctx, now)
	if err != nil {
		return err
	}
	if usage.Left() > 0 {
		err = c.probes.Take(ctx, now, budget.Unpaced)
	}
	if err == nil {
		return c.checks.Take(ctx, now, budget.Unpaced)
	}
	if exhausted(err) {
		err = c.takeLookup(ctx, &tally{}, now)
	}
	if exhausted(err) {
		return c.checks.Take(ctx, now, budget.ByWorth(probeWorth))
	}
	return err
}

func exhausted(err error) bool {
	_, ok := errors.AsType[*budget.ExhaustedError](err)
	return ok
}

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
