package forecast

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	// maxAge is the oldest issuance that may be used. Every source reissues
	// several times a day, so an older one is a stale copy.
	maxAge = 24 * time.Hour

	// After this many timeouts in a row, a source is left alone for a while.
	timeoutsToRest = 4
	rest           = 2 * time.Minute
)

// sourceState is what one process knows about a source.
type sourceState struct {
	Info
	source      Source
	batchSize   int
	supplements []supplement
	serviceState

	probing  *semaphore.Weighted // held for the length of a probe
	waiting  waitingFetches
	failures atomic.Int64 // requests of checks, since the last good fetch

	noticed atomic.Bool // some process has given its Notice

	mu        sync.Mutex
	timeouts  int
	restUntil time.Time
}

// serviceState is what a source shares with its supplements.
type serviceState struct {
	service     string // the source's name
	limits      Limits
	turns       *rate.Limiter       // spaces requests out, so that a burst trips no limit
	slots       *semaphore.Weighted // one for each request in flight
	lookupSlots *semaphore.Weighted // lookups and previews hold one of these as well
}

func newSourceState(s Source, l Limits, callsPerDay int) *sourceState {
	service := serviceState{
		service:     s.Info().Name,
		limits:      l,
		turns:       rate.NewLimiter(rate.Limit(cmp.Or(l.PerSecond, float64(rate.Inf))), int(math.Ceil(l.PerSecond))),
		slots:       semaphore.NewWeighted(int64(l.AtOnce)),
		lookupSlots: semaphore.NewWeighted(int64(max(1, l.AtOnce-1))),
	}
	state := service.newState(s)
	state.batchSize = batchSize(l, callsPerDay)
	return state
}

func (s serviceState) newState(source Source) *sourceState {
	return &sourceState{Info: source.Info(), source: source, serviceState: s, probing: semaphore.NewWeighted(1)}
}

// bookTurn takes the next free turn for a request, and returns how long after now it comes.
func (s serviceState) bookTurn(now time.Time) time.Duration {
	return s.turns.ReserveN(now, 1).DelayFrom(now)
}

func (s *sourceState) resting() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.restUntil
}

func (s *sourceState) record(err error, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !errors.Is(err, errTimeout) {
		s.timeouts = 0
		return
	}
	s.timeouts++
	if s.timeouts >= timeoutsToRest {
		s.restUntil = now.Add(rest)
	}
}

// Lookup lets ask make requests to a source on the budget for lookups. It is
// for what a source offers besides hourly forecasts. An error is an [*Error].
func (c *Client) Lookup(ctx context.Context, s Source, ask func(*Upstream) error) error {
	return c.inLookupSlot(ctx, s, func(state *sourceState) error { return c.call(ctx, state, &tally{lookup: true}, ask) })
}

// inLookupSlot keeps lookups from taking all of a source's slots from checks.
func (c *Client) inLookupSlot(ctx context.Context, s Source, do func(*sourceState) error) error {
	state, err := c.named(s.Info().Name)
	if err != nil {
		return err
	}
	if err := state.lookupSlots.Acquire(ctx, 1); err != nil {
		return blame(state.Name, err)
	}
	defer state.lookupSlots.Release(1)
	return do(state)
}

// call waits for one of the source's slots, and runs ask in it. An error is an [*Error].
func (c *Client) call(ctx context.Context, s *sourceState, t *tally, ask func(*Upstream) error) error {
	if err := s.slots.Acquire(ctx, 1); err != nil {
		return blame(s.Name, err)
	}
	defer s.slots.Release(1)
	if failure := c.callInSlot(ctx, &Upstream{client: c, source: s, tally: t}, ask); failure != nil {
		return failure
	}
	return nil
}

// Fetch gets a forecast from a source on the budget for lookups. Only one that
// states when it expires is shared with the clients of the store, since none of
// them may ask again before then. A reply that is empty or stale is an error. An
// error is an [*Error].
func (c *Client) Fetch(ctx context.Context, s Source, req Request) (f *Forecast, err error) {
	err = c.inLookupSlot(ctx, s, func(state *sourceState) (err error) {
		wanted := req.Scope
		req.Scope = state.ownScope(wanted)
		if f, err = c.fetchForLookup(ctx, state, req); err != nil {
			return err
		}
		f, err = state.supplemented(f, wanted, func(extra *sourceState, scope Scope) (*Forecast, error) {
			return c.fetchForLookup(ctx, extra, Request{Site: req.Site, Scope: scope})
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (c *Client) fetchForLookup(ctx context.Context, s *sourceState, req Request) (f *Forecast, err error) {
	key := cacheKey{s.Name, req.Site.Cell()}
	turn, err := c.takeTurn(ctx, key.String())
	if err != nil {
		return nil, blame(s.Name, err)
	}
	defer turn.end()
	var next *entry
	old, lease, err := c.awaitOrLease(ctx, key, req.Scope)
	switch {
	case err != nil:
		return nil, blame(s.Name, err)
	case lease != nil:
		defer func() { c.endLease(ctx, lease, next) }()
	case c.clock.Now().Before(old.forecast.Expires):
		return old.forecast, nil
	}

	if old.covers(req.Scope) && !old.forecast.Expires.IsZero() {
		req.Previous = old.forecast
	}
	err = c.call(ctx, s, &tally{lookup: true}, func(up *Upstream) (err error) {
		up.tally.lease = lease
		f, err = up.fetch(ctx, req)
		return err
	})
	if err == nil && f.Expires.After(f.FetchedAt) {
		next = old.followedBy(f, s.Keep)
		c.replace(ctx, key, old, next)
	}
	return f, err
}

// fetch gets a forecast for a query, unless the source is down.
func (c *Client) fetch(ctx context.Context, s *sourceState, f *fetch) (*Forecast, *Error) {
	queued := c.clock.Now()
	forecast, err := s.awaitTurn(ctx, f)
	if err != nil {
		return nil, blame(s.Name, err)
	}
	if forecast != nil {
		return forecast, nil
	}
	defer s.slots.Release(1)

	a, done, err := c.admit(ctx, s, f)
	if err != nil {
		return nil, blame(s.Name, err)
	}
	defer done()
	f.tally.probing = a.probe || a.outage.ownFault(a.site)
	healthy := !f.tally.probing && len(a.outage.Suspects) == 0 && s.failures.Load() == 0
	if healthy && !f.tally.lookup && c.clock.Since(queued) >= batchAfter {
		forecast = c.fetchWithOthers(ctx, s, f)
	}
	var failure *Error
	asked := false
	if forecast == nil {
		failure = c.callInSlot(ctx, &Upstream{client: c, source: s, tally: f.tally}, func(up *Upstream) (err error) {
			asked = true
			forecast, err = up.fetch(ctx, f.req)
			return err
		})
	}
	switch {
	case failure == nil:
		c.recordSuccess(ctx, s, a)
	case asked && failure.Kind == Transient && !failure.Narrow && !f.tally.lookup && !f.tally.storeFailed && ctx.Err() == nil:
		c.recordFailure(ctx, s, a, failure, f.fallback)
	}
	return forecast, failure
}

// callInSlot runs ask unless the source is to be left alone, and notes when it
// should be. The caller holds one of the source's slots.
func (c *Client) callInSlot(ctx context.Context, up *Upstream, ask func(*Upstream) error) *Error {
	s := up.source
	if err := up.resting(ctx); err != nil {
		return blame(s.Name, err)
	}
	err := unpanicked(ask, up)
	now := c.clock.Now()
	s.record(err, now)
	if err == nil {
		return nil
	}
	failure := blame(s.Name, err)
	if failure.Kind != OverBudget && !failure.Narrow && failure.RetryAt.After(now) {
		failure.RetryAt = up.BackOff(ctx, "", failure.RetryAt)
	}
	return failure
}

func unpanicked(ask func(*Upstream) error, up *Upstream) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("the source panicked: %v", r)
		}
	}()
	return ask(up)
}

// fetch asks the source, and completes and vets its answer.
func (u *Upstream) fetch(ctx context.Context, req Request) (*Forecast, error) {
	req.Site = req.Site.rounded(1e4)
	answer, err := u.source.source.Fetch(ctx, u, req)
	if err != nil {
		return nil, err
	}
	return u.complete(ctx, req, answer)
}

func (u *Upstream) complete(ctx context.Context, req Request, answer *Forecast) (*Forecast, error) {
	f := *answer
	f.Source, f.Site, f.FetchedAt = u.source.Name, req.Site, u.Now()
	f.Attribution = u.source.attributionAt(req.Site)
	if f.Elevation != nil && (math.IsNaN(*f.Elevation) || math.IsInf(*f.Elevation, 0)) {
		f.Elevation = nil // JSON has no such numbers
	}
	f.Scope = f.Scope.Union(req.Scope)
	switch len(f.Members) {
	case 0:
		f.Hours = slices.Clone(f.Hours)
	case 1:
		f.Hours, f.Members = slices.Clone(f.Members[0].Hours), nil
	default:
		f.Hours = Blend(f.Members)
	}
	slices.SortStableFunc(f.Hours, func(a, b rule.Hour) int { return a.Start.Compare(b.Start) })
	f.Hours = slices.CompactFunc(f.Hours, func(a, b rule.Hour) bool { return a.Start.Equal(b.Start) })
	if err := f.vet(f.FetchedAt); err != nil {
		return nil, err
	}
	if !u.tally.lookup {
		u.client.logNotice(ctx, u.source.service)
	}
	if f.Warning != "" {
		u.client.log.WarnContext(ctx, "the source has a warning", "source", f.Source, "warning", f.Warning)
	}
	return &f, nil
}

// vet judges a forecast by its own times: a 200 does not make it current.
func (f *Forecast) vet(now time.Time) error {
	if age := now.Sub(f.IssuedAt); !f.IssuedAt.IsZero() && age > maxAge {
		return Errorf(Transient, "the forecast is stale: it was issued %.0f hours ago, and the limit is %.0f", age.Hours(), maxAge.Hours())
	}
	if len(f.Hours) == 0 {
		return Errorf(Transient, "the reply holds no forecast hours")
	}
	if past := now.Sub(f.Hours[len(f.Hours)-1].Start.Add(time.Hour)); past >= 0 {
		return Errorf(Transient, "the forecast is stale: its last hour ended %.0f hours ago", past.Hours())
	}
	return nil
}
