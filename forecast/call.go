package forecast

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// maxAge is the oldest issuance that may be used. Every source reissues
	// several times a day, so an older one is a stale copy.
	maxAge = 24 * time.Hour

	maxBackOff = 24 * time.Hour

	// callsAtOnce keeps below Open-Meteo's limit of five to an address, and keeps
	// a source that hangs from tying up every caller.
	callsAtOnce = 4

	// After this many timeouts in a row, a source is left alone for a while.
	timeoutsToRest = 4
	rest           = 2 * time.Minute
)

// sourceState is what one process knows about a source.
type sourceState struct {
	Info
	source   Source
	smoother *budget.Smoother
	slots    chan struct{}

	mu        sync.Mutex
	timeouts  int
	restUntil time.Time
}

func newSourceState(s Source) *sourceState {
	info := s.Info()
	return &sourceState{Info: info, source: s, smoother: budget.NewSmoother(info.Rate), slots: make(chan struct{}, callsAtOnce)}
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
	state, err := c.named(s.Info().Name)
	if err != nil {
		return err
	}
	if failure := c.call(ctx, state, &meter{budget: c.lookups}, ask); failure != nil {
		return failure
	}
	return nil
}

// Fetch gets a forecast from a source on the budget for lookups. Only one that
// states when it expires is shared with the clients of the store, since none of
// them may ask again before then. A reply that is empty or stale is an error. An
// error is an [*Error].
func (c *Client) Fetch(ctx context.Context, s Source, req Request) (f *Forecast, err error) {
	info := s.Info()
	key := cacheKey{info.Name, req.Site.Cell()}
	unlock, err := c.locks.lock(ctx, key)
	if err != nil {
		return nil, blame(info.Name, err)
	}
	defer unlock()
	old, release, err := c.awaitOrLease(ctx, key, req.Scope)
	switch {
	case err != nil:
		return nil, blame(info.Name, err)
	case release != nil:
		defer release()
	case c.clock.Now().Before(old.forecast.Expires):
		return old.forecast, nil
	}

	if old.covers(req.Scope) && !old.forecast.Expires.IsZero() {
		req.Previous = old.forecast
	}
	err = c.Lookup(ctx, s, func(up *Upstream) (err error) {
		f, err = up.fetch(ctx, req)
		return err
	})
	if err == nil && f.Expires.After(f.FetchedAt) {
		e := old.followedBy(f, info.Keep)
		c.put(ctx, key.String(), e.encode(), e.keepUntil)
	}
	return f, err
}

// call runs ask unless the source is to be left alone, and notes when it should be.
func (c *Client) call(ctx context.Context, s *sourceState, m *meter, ask func(*Upstream) error) *Error {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return blame(s.Name, ctx.Err())
	}
	if err := c.backOff(ctx, s); err != nil {
		return blame(s.Name, err)
	}
	err := unpanicked(ask, &Upstream{client: c, source: s, meter: m})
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
		return &Error{RetryAt: until, Detail: "keeps timing out, and is left alone until " + until.UTC().Format(time.RFC3339)}
	}
	stored, err := c.store.Load(ctx, "backoff/"+s.Name, now)
	if err != nil || stored == nil {
		return err
	}
	until, err := time.Parse(time.RFC3339Nano, string(stored))
	if err != nil {
		return err
	}
	return &Error{RetryAt: until, Detail: "asked for no requests until " + until.Format(time.RFC3339)}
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
