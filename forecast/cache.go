package forecast

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/semaphore"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	shareFor = 20 * time.Minute
	keepFor  = 24 * time.Hour // for showing, long after it is too old to act on

	// Wakes that are due together share a failure as they would a forecast.
	shareFailureFor = time.Minute

	// Forecasts in memory hold at most this many hours between them: a week each
	// for 100 sites, which takes about 4 MB. The rest are read from the store.
	maxHoursInMemory = 100 * 7 * 24

	maxTurns = 10_000
)

type cacheKey struct {
	source string
	cell   Site
}

func (k cacheKey) String() string { return "forecast/3/" + k.source + "/" + k.cell.String() }

func newEntryCache() *otter.Cache[cacheKey, *entry] {
	return otter.Must(&otter.Options[cacheKey, *entry]{
		MaximumWeight: maxHoursInMemory,
		Weigher:       func(_ cacheKey, e *entry) uint32 { return uint32(e.forecast.size()) },
		Executor:      runNow,
	})
}

func newTurnCache() *otter.Cache[string, *turn] {
	return otter.Must(&otter.Options[string, *turn]{MaximumSize: maxTurns, Executor: runNow})
}

// runNow keeps a cache from starting goroutines.
func runNow(upkeep func()) { upkeep() }

// turn lets one caller in this process at a time fetch for a site or a grid cell.
// If one is evicted while it is held, the lease in the store still keeps order.
type turn struct {
	lock *semaphore.Weighted

	// The last failure, and when it is shared.
	failure     *Error
	from, until time.Time
}

func (c *Client) takeTurn(ctx context.Context, key string) (*turn, error) {
	t, _ := c.turns.ComputeIfAbsent(key, func() (*turn, bool) { return &turn{lock: semaphore.NewWeighted(1)}, false })
	return t, t.lock.Acquire(ctx, 1)
}

func (t *turn) end() { t.lock.Release(1) }

// shared returns a source's forecast for a site: from memory, else from the
// store, else from the source, with one caller fetching while the others wait.
func (c *Client) shared(ctx context.Context, s *sourceState, q Query, t *tally) (e *entry, failure *Error) {
	key, scope := cacheKey{s.Name, q.Site.Cell()}, s.ownScope(q.scopeFor(s.Info))
	if e, ok := c.decoded.GetIfPresent(key); ok && e.serves(scope, c.clock.Now()) {
		return e, nil
	}
	if q.Preview {
		// A preview queues before it locks the site, or the site's checks would queue with it.
		if err := s.lookupSlots.Acquire(ctx, 1); err != nil {
			return nil, blame(s.Name, err)
		}
		defer s.lookupSlots.Release(1)
	}
	turn, err := c.takeTurn(ctx, key.String())
	if err != nil {
		return nil, blame(s.Name, err)
	}
	defer turn.end()
	if now := c.clock.Now(); !q.Preview && !now.Before(turn.from) && now.Before(turn.until) {
		return nil, turn.failure
	}

	if e, ok := c.decoded.GetIfPresent(key); ok && e.serves(scope, c.clock.Now()) {
		return e, nil // whoever had the turn before has fetched it
	}

	var old *entry
	var lease *fetchLease
	if q.Visit.holds(key) {
		old, err = q.Visit.load(ctx, key)
	} else {
		old, lease, err = c.awaitOrLease(ctx, key, scope)
	}
	if err != nil {
		return nil, blame(s.Name, err)
	}
	t.lease = lease
	if lease != nil {
		defer func() { c.endLease(ctx, lease, e) }()
	} else if !q.Visit.holds(key) || old.serves(scope, c.clock.Now()) {
		c.remember(key, old)
		return old, nil
	}

	f := &fetch{req: Request{Site: q.Site.rounded(1e4), Scope: scope}, tally: t, fallback: s.service != q.reliedOn()}
	if e, failure = c.refresh(ctx, s, key, old, f); failure != nil {
		if now := c.clock.Now(); failure.Kind != OverBudget && !q.Preview && ctx.Err() == nil {
			turn.failure, turn.from, turn.until = failure, now, failureLasts(failure, now)
		}
		return nil, failure
	}
	c.remember(key, e)
	return e, nil
}

func (c *Client) remember(key cacheKey, e *entry) {
	c.decoded.Set(key, e.withoutHistory())
}

// refresh stores and returns the entry that follows old, which may be nil.
func (c *Client) refresh(ctx context.Context, s *sourceState, key cacheKey, old *entry, f *fetch) (*entry, *Error) {
	if old != nil && old.forecast.GridCell != "" && !f.tally.lookup {
		turn, err := c.takeTurn(ctx, gridKey(s.Name, old.forecast.GridCell))
		if err != nil {
			return nil, blame(s.Name, err)
		}
		defer turn.end()
		if e := c.fromNeighbour(ctx, s, old, f.req.Scope); e != nil {
			c.replace(ctx, key, old, e)
			return e, nil
		}
	}
	if old.fresh(c.clock.Now()) {
		f.req.Scope = f.req.Union(old.forecast.Scope) // or two wakes would take turns to evict each other
	}
	if old.covers(f.req.Scope) {
		f.req.Previous = old.forecast
	}
	forecast, failure := c.fetch(ctx, s, f)
	if failure != nil {
		return nil, failure
	}
	e := old.followedBy(forecast, s.Keep)
	switch {
	case forecast.GridCell != "":
		c.replace(ctx, key, old, e) // at once, since other sites will read it
		c.offerToNeighbours(ctx, e)
	case f.tally.visit.holds(key):
		f.tally.visit.keep(key, e)
	default:
		c.replace(ctx, key, old, e)
	}
	return e, nil
}

func (c *Client) load(ctx context.Context, key cacheKey) (*entry, error) {
	data, err := c.store.Load(ctx, key.String(), c.clock.Now())
	if err != nil {
		return nil, err
	}
	return decodeEntry(data, time.Time{}), nil
}

// replace stores next. The store nearly always still holds old, which may be
// nil, so replace tries that before it reads what is there.
func (c *Client) replace(ctx context.Context, key cacheKey, old, next *entry) {
	var expected []byte
	if old != nil {
		expected = old.stored
	}
	value := next.encode()
	if swapped, _ := c.store.Swap(ctx, key.String(), expected, value, c.clock.Now(), next.keepUntil); swapped {
		next.stored = value
	} else {
		c.put(ctx, key.String(), value, next.keepUntil)
	}
}

// Kept returns the last forecast that any client fetched from a source for a
// site, or nil if none is kept. It makes no request. The result is for showing
// and explaining, not for deciding: it may be a day old, and it begins with the
// last word on up to a week of hours that have passed.
func (c *Client) Kept(ctx context.Context, source string, site Site) (*Forecast, error) {
	f, err := c.kept(ctx, source, site)
	s := c.states[source]
	if f == nil || s == nil {
		return f, err
	}
	return s.supplemented(f, Scope{Metrics: rule.AllMetrics}, func(extra *sourceState, _ Scope) (*Forecast, error) {
		return c.kept(ctx, extra.Name, site)
	})
}

func (c *Client) kept(ctx context.Context, source string, site Site) (*Forecast, error) {
	e, err := c.load(ctx, cacheKey{source, site.Cell()})
	if e == nil {
		return nil, err
	}
	if len(e.history) > 0 {
		e.forecast.Hours = append(e.history, e.forecast.Hours...)
	}
	return e.forecast, nil
}

// Sweep drops from memory the forecasts that are too old to share, some of
// which their source's terms forbid keeping. An engine calls it as it works.
func (c *Client) Sweep() {
	now := c.clock.Now()
	for key, e := range c.decoded.All() {
		if !e.fresh(now) {
			c.decoded.Invalidate(key)
		}
	}
}

// Sites in one cell of a source's grid get the same forecast from it, so one
// fetch serves them all. A site's cell is known from its last forecast. For each
// cell, the store names the site that was fetched last.

func gridKey(source, cell string) string { return "grid/" + source + "/" + cell }

// fromNeighbour returns a forecast that serves the scope, if one has been fetched
// for another site in the grid cell of old.
func (c *Client) fromNeighbour(ctx context.Context, s *sourceState, old *entry, scope Scope) *entry {
	mine, now := old.forecast, c.clock.Now()
	named, _ := c.store.Load(ctx, gridKey(mine.Source, mine.GridCell), now) // a lost name only costs a request
	neighbour, err := ParsePlace(string(named))
	if err != nil || neighbour.Site == mine.Site.Cell() {
		return nil
	}
	theirs, _ := c.load(ctx, cacheKey{mine.Source, neighbour.Site})
	if !theirs.serves(scope, now) || theirs.forecast.GridCell != mine.GridCell || theirs.forecast.Zone != mine.Zone {
		return nil
	}
	theirs.forecast.Site = mine.Site
	return old.followedBy(theirs.forecast, s.Keep)
}

// offerToNeighbours names a forecast's site as the last fetched in its grid cell.
func (c *Client) offerToNeighbours(ctx context.Context, e *entry) {
	f, now := e.forecast, c.clock.Now()
	key, site := gridKey(f.Source, f.GridCell), f.Site.Cell().String()
	if named, err := c.store.Load(ctx, key, now); err == nil && string(named) != site {
		_, _ = c.store.Swap(ctx, key, named, []byte(site), now, now.Add(keepHistoryFor)) // a lost name only costs a request
	}
}
