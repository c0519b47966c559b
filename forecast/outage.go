package forecast

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
)

const (
	// A source counts as down once this many sites have failed with no success
	// between. Until then, only those sites are held back.
	sitesToBeDown = 3

	// Probes come at most this far apart for the source that a check relies on,
	// and for any other. The first, with probeWithin, stays under ten minutes.
	longestProbeGap    = 9 * time.Minute
	longestFallbackGap = time.Hour

	// probeWithin is how long other processes wait for a probe's result.
	probeWithin = 25 * time.Second

	maxListedSites = 128
	keepOutage     = 24 * time.Hour
)

// outage is what all processes know of one source's failures. Its methods are
// pure. The zero outage is a source that works.
type outage struct {
	Since  time.Time `json:"since,omitzero"` // the first failure after the last success
	Cause  string    `json:"cause,omitempty"`
	Status int       `json:"status,omitempty"`

	// Suspects are the sites that have failed since then, the latest last.
	Suspects []Site    `json:"suspects,omitempty"`
	FailedAt time.Time `json:"failed_at,omitzero"`

	Probes       int       `json:"probes,omitempty"` // that failed
	ProbingUntil time.Time `json:"probing_until,omitzero"`

	// Unconfirmed are sites that failed before the last success, and have not worked
	// since. If one fails again, the fault is taken to be the site's own.
	Unconfirmed []Site `json:"unproven,omitempty"`
}

// holds reports whether a request for the site would be a probe.
func (o outage) holds(site Site) bool {
	return len(o.Suspects) >= sitesToBeDown || slices.Contains(o.Suspects, site)
}

// ownFault reports whether a failure at the site says nothing about the source.
func (o outage) ownFault(site Site) bool {
	return len(o.Suspects) == 0 && slices.Contains(o.Unconfirmed, site)
}

// nextProbe returns when a request may next be made for a site that is held.
func (o outage) nextProbe(site Site, fallback bool, now time.Time) time.Time {
	if o.FailedAt.Sub(now) > clockSkew {
		return now // written by a clock that has since been corrected
	}
	gap := time.Minute
	if o.Probes > 0 {
		gap = 4 * time.Minute << min(o.Probes-1, 8)
	}
	if fallback {
		gap = min(gap, longestFallbackGap)
	} else {
		gap = min(gap, longestProbeGap)
	}
	// The sites that failed last get their turn last, so that a few sites with
	// faults of their own cannot make every probe fail.
	if n := len(o.Suspects); n > 1 {
		gap += probeWithin * time.Duration(slices.Index(o.Suspects, site)+1) / time.Duration(n)
	}
	next := o.FailedAt.Add(gap)
	if o.ProbingUntil.After(next) && o.ProbingUntil.Sub(now) < clockSkew {
		return o.ProbingUntil
	}
	return next
}

// failed returns the outage after a failure at a site.
func (o outage) failed(site Site, failure *Error, probe bool, now time.Time) outage {
	if len(o.Suspects) == 0 {
		o.Since = now
	}
	if probe {
		o.Probes, o.ProbingUntil = o.Probes+1, time.Time{}
	}
	o.Suspects, o.FailedAt = latest(append(without(o.Suspects, site), site)), now
	o.Cause, o.Status = failure.Detail, failure.Status
	return o
}

// worked returns the outage after a success at a site, and whether that is news.
func (o outage) worked(site Site) (next outage, changed bool) {
	earlier := slices.DeleteFunc(slices.Clone(o.Unconfirmed), func(s Site) bool { return slices.Contains(o.Suspects, s) })
	next.Unconfirmed = latest(without(append(earlier, o.Suspects...), site))
	return next, len(o.Suspects) > 0 || slices.Contains(o.Unconfirmed, site)
}

// refusal returns the error for a request that is held back until a time.
func (o outage) refusal(until time.Time) *Error {
	detail := "failing since " + o.Since.UTC().Format(time.RFC3339)
	if o.Cause != "" {
		detail = o.Cause + " (" + detail + ")"
	}
	return &Error{Status: o.Status, Detail: detail, RetryAt: until, Outage: true}
}

func without(sites []Site, site Site) []Site {
	return slices.DeleteFunc(slices.Clone(sites), func(s Site) bool { return s == site })
}

func latest(sites []Site) []Site { return sites[max(0, len(sites)-maxListedSites):] }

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
