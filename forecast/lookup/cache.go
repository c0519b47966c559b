package lookup

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/internal/timeutil"
)

// Sizes in the cache are estimates: a fixed cost for an entry and for each
// item in it, plus any long text.
const (
	entryBytes = 1024
	itemBytes  = 256
	hourBytes  = 176

	maxCacheBytes = 16 << 20
)

func (o *Origin) origin() *Origin { return o }
func (o *Origin) size() int       { return itemBytes }
func (h *Hourly) size() int       { return cap(h.Hours) * hourBytes }
func (d *Daily) size() int        { return 2 * len(d.Days) * itemBytes }
func (p *Places) size() int       { return len(p.Places) * itemBytes }

func (a *Alerts) size() (bytes int) {
	for _, alert := range a.Alerts {
		bytes += itemBytes + len(alert.Headline) + len(alert.Area) + len(alert.Description) + len(alert.Instruction)
	}
	return bytes
}

// entry is a cached answer. It is never changed.
type entry struct {
	value   any
	bytes   int
	expires time.Time

	// forget is how long the source's terms let it be held, or zero. Any other
	// entry outlives its expiry, for asking the source what has changed.
	forget time.Duration
}

// cache holds the answers that are most used, up to a size, and lets callers
// who want the same one share a fetch.
type cache struct {
	clock   clockwork.Clock
	entries *otter.Cache[string, *entry]
	flights singleflight.Group
}

func newCache(clock clockwork.Clock) *cache {
	return &cache{clock: clock, entries: otter.Must(&otter.Options[string, *entry]{
		MaximumWeight: maxCacheBytes,
		Weigher:       func(_ string, e *entry) uint32 { return uint32(entryBytes + e.bytes) },
		Executor:      func(upkeep func()) { upkeep() }, // so that it starts no goroutine
	})}
}

// get returns the value under key, or nil, and whether it is still fresh.
func (c *cache) get(key string) (value any, fresh bool) {
	e, ok := c.entries.GetIfPresent(key)
	if !ok {
		return nil, false
	}
	return e.value, c.clock.Now().Before(e.expires)
}

func (c *cache) put(key string, e entry) {
	if e.forget > 0 {
		e.expires = timeutil.Earlier(e.expires, c.clock.Now().Add(e.forget))
		c.clock.AfterFunc(e.forget, func() { c.entries.Invalidate(key) }) // a newer answer that goes with it costs one request
	}
	c.entries.Set(key, &e)
}

// ownError is a fetch's failure that is its caller's alone, who has left or has
// spent a share of the budget. Those who shared the fetch try for themselves.
type ownError struct {
	error
	caller context.Context
}

// load returns the fresh value under key, or else what fetch makes. enough, if
// set, says whether a value will do, as fetch's must. fetch runs under ctx, and
// is given the value that is held, if any.
func load[T any](ctx context.Context, c *cache, key string, enough func(*T) bool, fetch func(held *T) (entry, error)) (*T, error) {
	serves := func(value any) bool { return enough == nil || enough(value.(*T)) }
	if value, fresh := c.get(key); fresh && serves(value) {
		return value.(*T), nil
	}
	for ctx.Err() == nil {
		flight := c.flights.DoChan(key, func() (any, error) {
			value, fresh := c.get(key)
			if fresh && serves(value) { // another flight landed meanwhile
				return value, nil
			}
			held, _ := value.(*T)
			e, err := fetch(held)
			switch {
			case err == nil:
				c.put(key, e)
			case ctx.Err() != nil, feed.Is(err, forecast.OverBudget):
				err = ownError{err, ctx}
			}
			return e.value, err
		})
		select {
		case <-ctx.Done():
		case result := <-flight:
			if result.Err == nil && serves(result.Val) {
				return result.Val.(*T), nil
			}
			own, isOwn := errors.AsType[ownError](result.Err)
			if isOwn && own.caller == ctx {
				return nil, cmp.Or(ctx.Err(), own.error)
			}
			if result.Err != nil && !isOwn {
				return nil, result.Err
			}
		}
	}
	return nil, ctx.Err()
}
