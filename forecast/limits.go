package forecast

import (
	"cmp"
	"fmt"
	"math"
)

// Limits say how hard one process may press a source. A zero field keeps its
// default.
type Limits struct {
	// AtOnce is the most requests in flight, from 1 to 256. The default is the
	// source's [Info.AtOnce]. Lookups and previews leave one free for checks.
	AtOnce int

	// PerSecond is the most sites to ask about in a second. The default is the
	// source's [Info.Rate], and a negative number is no limit.
	PerSecond float64

	// SitesPerRequest is the most sites in one request to a [BatchSource], from
	// 1 to 100. The default is 50.
	SitesPerRequest int
}

const (
	// The default keeps below Open-Meteo's limit of five requests to an address.
	defaultAtOnce, maxAtOnce                   = 4, 256
	defaultSitesPerRequest, maxSitesPerRequest = 50, 100

	// An outage wastes every request in flight, so on a small budget they are
	// kept to this part of it.
	inFlightShare = 50
)

// resolve checks the limits and fills in their defaults for a source.
func (l Limits) resolve(s Source, callsPerDay int) (Limits, error) {
	switch {
	case l.AtOnce < 0 || l.AtOnce > maxAtOnce:
		return l, fmt.Errorf("AtOnce is %d; it must be from 1 to %d", l.AtOnce, maxAtOnce)
	case l.SitesPerRequest < 0 || l.SitesPerRequest > maxSitesPerRequest:
		return l, fmt.Errorf("SitesPerRequest is %d; it must be from 1 to %d", l.SitesPerRequest, maxSitesPerRequest)
	case math.IsNaN(l.PerSecond) || math.IsInf(l.PerSecond, 0):
		return l, fmt.Errorf("PerSecond is %v; it must be a number, or negative for no limit", l.PerSecond)
	}
	l.AtOnce = cmp.Or(l.AtOnce, min(s.Info().AtOnce, max(defaultAtOnce, callsPerDay/inFlightShare)), defaultAtOnce)
	l.PerSecond = max(0, cmp.Or(l.PerSecond, s.Info().Rate))
	l.SitesPerRequest = cmp.Or(l.SitesPerRequest, defaultSitesPerRequest)
	if _, ok := s.(BatchSource); !ok {
		l.SitesPerRequest = 1
	}
	return l, nil
}

// Limits returns the limits in force for the named source, in which a PerSecond
// of zero is no limit. A small budget or a low rate makes batches smaller. They
// are all zero for a source that the client lacks.
func (c *Client) Limits(source string) Limits {
	if s := c.states[source]; s != nil {
		l := s.limits
		l.SitesPerRequest = max(1, s.batchSize)
		return l
	}
	return Limits{}
}
