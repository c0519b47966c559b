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
