package forecast

import (
	"slices"
	"time"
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
