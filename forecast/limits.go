package forecast

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"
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
	// 1 to 100. The default is 10, as a site's reply from several models takes a
	// megabyte while it is read.
	SitesPerRequest int
}

const (
	// The default keeps below Open-Meteo's limit of five requests to an address.
	defaultAtOnce, maxAtOnce                   = 4, 256
	defaultSitesPerRequest, maxSitesPerRequest = 10, 100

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

// lookupShare is the part of each of a service's limits up to which lookups and
// previews are let through. The rest is kept for checks.
const lookupShare = 0.75

// periodWeight is the weight that has been used in one period of a limit.
type periodWeight struct {
	End  time.Time
	Used float64
}

// Weigh is for a service that limits requests by their weight. It is called before
// a request, with the most weight that the service allows in each period, such as
// a UTC minute. Counting every client of the store, it returns an error if a check
// would pass a limit, or a lookup or preview three quarters of one. Checks are not
// weighed where the source has no limit per second.
func (u *Upstream) Weigh(ctx context.Context, weight float64, limits map[time.Duration]float64) error {
	if !u.tally.lookup && u.source.limits.PerSecond == 0 {
		return nil
	}
	if perMinute := limits[time.Minute]; perMinute > 0 && !u.tally.lookup {
		// A heavy check takes several turns, so that a backlog waits and is not refused.
		for range int(weight / perMinute * 60 * u.source.limits.PerSecond) {
			u.source.bookTurn(u.Now())
		}
	}
	return u.client.update(ctx, "weight/"+u.source.service, func(stored []byte) (_ []byte, expires time.Time, _ error) {
		counts := map[time.Duration]periodWeight{}
		_ = json.Unmarshal(stored, &counts) // a count that cannot be read starts again
		var refusal *Error
		for period, limit := range limits {
			count := periodWeight{End: u.Now().Truncate(period).Add(period), Used: weight}
			if old := counts[period]; old.End.Equal(count.End) {
				count.Used += old.Used
			}
			counts[period] = count
			if count.End.After(expires) {
				expires = count.End
			}
			if over := u.overweight(count, limit); over != nil && (refusal == nil || over.RetryAt.After(refusal.RetryAt)) {
				refusal = over
			}
		}
		if refusal != nil {
			return nil, expires, refusal
		}
		encoded, err := json.Marshal(counts)
		return encoded, expires, err
	})
}

// overweight returns the refusal of a request that would bring a period to count, or nil.
func (u *Upstream) overweight(count periodWeight, limit float64) *Error {
	text := "the service's limit of %.0f weighted calls is used up; it is renewed at %s"
	allowed := limit
	if u.tally.lookup {
		text = "lookups have used their share of the service's limit of %.0f weighted calls, " +
			"and the rest is kept for checks; it is renewed at %s"
		allowed *= lookupShare
	}
	if count.Used <= allowed {
		return nil
	}
	detail := fmt.Sprintf(text, limit, count.End.Format(time.RFC3339))
	return &Error{RetryAt: count.End, Narrow: true, Outage: !u.tally.lookup, Detail: detail}
}

const maxBackOff = 24 * time.Hour

// BackOff leaves one part of a service alone until a time, a day ahead at most, in
// every process. It never shortens a wait. The part is the source's own name for
// it, such as a host; an [Error] with RetryAt does the same for the whole service.
func (u *Upstream) BackOff(ctx context.Context, part string, until time.Time) time.Time {
	now := u.Now()
	until = now.Add(min(until.Sub(now), maxBackOff))
	err := u.client.update(ctx, u.backOffKey(part), func(old []byte) ([]byte, time.Time, error) {
		if earlier := parseBackOff(old); earlier.After(until) {
			until = earlier
		}
		return []byte(until.Format(time.RFC3339Nano)), until, nil
	})
	u.client.logUnshared(ctx, u.backOffKey(part), err)
	return until
}

// BackedOff returns until when [Upstream.BackOff] leaves a part alone, or zero.
func (u *Upstream) BackedOff(ctx context.Context, part string) (time.Time, error) {
	stored, err := u.client.loadHealth(ctx, u.tally, u.backOffKey(part))
	return parseBackOff(stored), err
}

func (u *Upstream) backOffKey(part string) string { return "backoff/" + u.source.service + "/" + part }

// parseBackOff returns zero for a value that is absent or cannot be read.
func parseBackOff(stored []byte) time.Time {
	until, _ := time.Parse(time.RFC3339Nano, string(stored))
	return until
}

// resting returns an error while the whole source is to be left alone.
func (u *Upstream) resting(ctx context.Context) error {
	if until := u.source.resting(); until.After(u.Now()) {
		return &Error{RetryAt: until, Outage: true, Detail: "keeps timing out, and is left alone until " + until.UTC().Format(time.RFC3339)}
	}
	until, err := u.BackedOff(ctx, "")
	if until.IsZero() {
		return err
	}
	return &Error{RetryAt: until, Outage: true, Detail: "asked for no requests until " + until.Format(time.RFC3339)}
}
