package forecast

import (
	"context"
	"encoding/json"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
)

// A site that has just failed is told to wait at least this long.
const restAfterFailure = 4 * time.Minute

// attempt is one fetch for a query, as the source's outage allows it.
type attempt struct {
	outage outage // as it stood before the fetch
	site   Site
	probe  bool
}

// admit decides whether a check may ask a source about a site. While the source
// is failing, one request at a time is let through, as a probe for all sites and
// processes. done must be called once the result has been recorded.
func (c *Client) admit(ctx context.Context, s *sourceState, f *fetch) (a attempt, done func(), err error) {
	a.site, done = f.req.Site.Cell(), func() {}
	stored, err := c.loadHealth(ctx, f.tally, outageKey(s))
	a.outage = decodeOutage(stored)
	if err != nil || f.tally.lookup || !a.outage.holds(a.site) {
		return a, done, err
	}
	// The other checks in this process wait here for the probe's result.
	if err := s.probing.Acquire(ctx, 1); err != nil {
		return a, done, err
	}
	var refusal *Error
	a.outage, err = c.updateOutage(ctx, s, func(o outage) (outage, bool) {
		now := c.clock.Now()
		a.probe, refusal = false, nil
		if !o.holds(a.site) {
			return o, false
		}
		if next := o.nextProbe(a.site, f.fallback, now); next.After(now) {
			refusal = o.refusal(next)
			return o, false
		}
		a.probe, o.ProbingUntil = true, now.Add(probeWithin)
		return o, true
	})
	if err == nil && a.probe {
		return a, func() { s.probing.Release(1) }, nil
	}
	s.probing.Release(1)
	if err == nil && refusal != nil {
		err = refusal
	}
	return a, done, err
}

// recordSuccess ends the source's outage, if there is one.
func (c *Client) recordSuccess(ctx context.Context, s *sourceState, a attempt) {
	s.failures.Store(0)
	if _, changed := a.outage.worked(a.site); !changed {
		return
	}
	var ended outage
	_, err := c.updateOutage(ctx, s, func(o outage) (outage, bool) {
		ended = o
		return o.worked(a.site)
	})
	if err == nil && len(ended.Suspects) >= sitesToBeDown {
		c.log.InfoContext(ctx, "the source works again", "source", s.Name, "failing_since", ended.Since)
	}
}

// recordFailure counts a failure that may mend toward the source's outage, and
// tells in the failure when the next probe is.
func (c *Client) recordFailure(ctx context.Context, s *sourceState, a attempt, failure *Error, fallback bool) {
	now := c.clock.Now()
	var before outage
	o, err := c.updateOutage(ctx, s, func(o outage) (outage, bool) {
		before = o
		if o.ownFault(a.site) {
			return o, false
		}
		return o.failed(a.site, failure, a.probe, now), true
	})
	if err != nil || !o.holds(a.site) {
		return
	}
	failure.Outage = true
	next := timeutil.Later(o.nextProbe(a.site, fallback, now), now.Add(restAfterFailure))
	failure.RetryAt = timeutil.Later(failure.RetryAt, next)
	if len(before.Suspects) < sitesToBeDown && len(o.Suspects) >= sitesToBeDown {
		c.log.WarnContext(ctx, "the source is down; one request at a time will probe it", "source", s.Name, "error", failure)
	}
}

func outageKey(s *sourceState) string { return "outage/" + s.Name }

// decodeOutage takes an unreadable record for none, which the next failure overwrites.
func decodeOutage(stored []byte) (o outage) {
	if len(stored) > 0 && json.Unmarshal(stored, &o) != nil {
		return outage{}
	}
	return o
}

// updateOutage applies change to the stored outage atomically, and returns the
// result. change may run more than once.
func (c *Client) updateOutage(ctx context.Context, s *sourceState, change func(outage) (outage, bool)) (o outage, err error) {
	err = c.update(ctx, outageKey(s), func(stored []byte) ([]byte, time.Time, error) {
		o = decodeOutage(stored)
		next, changed := change(o)
		if !changed {
			return stored, time.Time{}, nil
		}
		o = next
		if len(o.Suspects)+len(o.Unconfirmed) == 0 {
			return nil, time.Time{}, nil
		}
		encoded, err := json.Marshal(o)
		return encoded, c.clock.Now().Add(keepOutage), err
	})
	return o, err
}

// failureLasts returns until when other checks of the site share a failure.
func failureLasts(failure *Error, now time.Time) time.Time {
	until := now.Add(shareFailureFor)
	if failure.Outage && failure.RetryAt.Before(until) {
		return failure.RetryAt
	}
	return until
}
