package forecast

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// maxAge is the oldest issuance that may be used. Every source reissues
	// several times a day, so an older one is a stale copy.
	maxAge = 24 * time.Hour

	maxBackOff = 24 * time.Hour

	// After this many timeouts in a row, a source is left alone for a while.
	timeoutsToRest = 4
	rest           = 2 * time.Minute
)

// sourceState is what one process knows about a source.
type sourceState struct {
	Info
	source    Source
	limits    Limits
	batchSize int
	smoother  *budget.Smoother

	slots       semaphore // one for each request in flight
	lookupSlots semaphore // lookups and previews hold one of these as well
	probing     semaphore // held for the length of a probe
	waiting     waitingFetches
	failures    atomic.Int64 // requests of checks, since the last good fetch

	mu        sync.Mutex
	timeouts  int
	restUntil time.Time
}

func newSourceState(s Source, l Limits, callsPerDay int) *sourceState {
	return &sourceState{
		Info: s.Info(), source: s, limits: l, batchSize: batchSize(l, callsPerDay), smoother: budget.NewSmoother(l.PerSecond),
		slots: make(semaphore, l.AtOnce), lookupSlots: make(semaphore, max(1, l.AtOnce-1)), probing: make(semaphore, 1),
	}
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
	} else if s.timeouts++; s.timeouts >= timeoutsToRest {
		s.restUntil = now.Add(rest)
	}
}

// Lookup lets ask make requests to a source on the budget for lookups. It is
// for what a source offers besides hourly forecasts. An error is an [*Error].
func (c *Client) Lookup(ctx context.Context, s Source, ask func(*Upstream) error) error {
	return c.inLookupSlot(ctx, s, func(state *sourceState) error { return c.lookup(ctx, state, ask) })
}

// inLookupSlot keeps lookups from taking all of a source's slots from checks.
func (c *Client) inLookupSlot(ctx context.Context, s Source, do func(*sourceState) error) error {
	state, err := c.named(s.Info().Name)
	if err != nil {
		return err
	}
	if err := state.lookupSlots.acquire(ctx); err != nil {
		return blame(state.Name, err)
	}
	defer state.lookupSlots.release()
	return do(state)
}

func (c *Client) lookup(ctx context.Context, s *sourceState, ask func(*Upstream) error) error {
	if err := s.slots.acquire(ctx); err != nil {
		return blame(s.Name, err)
	}
	defer s.slots.release()
	if failure := c.callInSlot(ctx, &Upstream{client: c, source: s, tally: &tally{lookup: true}}, ask); failure != nil {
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
		f, err = c.fetchForLookup(ctx, state, req)
		return err
	})
	return f, err
}

func (c *Client) fetchForLookup(ctx context.Context, s *sourceState, req Request) (f *Forecast, err error) {
	key := cacheKey{s.Name, req.Site.Cell()}
	unlock, err := c.locks.Lock(ctx, key.String())
	if err != nil {
		return nil, blame(s.Name, err)
	}
	defer unlock()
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
	err = c.lookup(ctx, s, func(up *Upstream) (err error) {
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
	defer s.slots.release()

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
	if err := c.backOff(ctx, s); err != nil {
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
		failure.RetryAt = now.Add(min(failure.RetryAt.Sub(now), maxBackOff)).UTC()
		c.put(ctx, "backoff/"+s.Name, []byte(failure.RetryAt.Format(time.RFC3339Nano)), failure.RetryAt)
	}
	return failure
}

// backOff returns an error while the source is to be left alone.
func (c *Client) backOff(ctx context.Context, s *sourceState) error {
	now := c.clock.Now()
	if until := s.resting(); until.After(now) {
		return &Error{RetryAt: until, Outage: true, Detail: "keeps timing out, and is left alone until " + until.UTC().Format(time.RFC3339)}
	}
	stored, err := c.store.Load(ctx, "backoff/"+s.Name, now)
	if err != nil || stored == nil {
		return err
	}
	until, err := time.Parse(time.RFC3339Nano, string(stored))
	if err != nil {
		return err
	}
	return &Error{RetryAt: until, Outage: true, Detail: "asked for no requests until " + until.Format(time.RFC3339)}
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
	f.Source, f.Attribution, f.Site, f.FetchedAt = u.source.Name, u.source.Attribution, req.Site, u.Now()
	f.Scope = f.Scope.Union(req.Scope)
	f.Hours = slices.Clone(f.Hours)
	slices.SortStableFunc(f.Hours, func(a, b rule.Hour) int { return a.Start.Compare(b.Start) })
	f.Hours = slices.CompactFunc(f.Hours, func(a, b rule.Hour) bool { return a.Start.Equal(b.Start) })
	if err := f.vet(f.FetchedAt); err != nil {
		return nil, err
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
