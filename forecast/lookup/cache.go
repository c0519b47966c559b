package lookup

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/singleflight"
)

// Sizes in the cache are estimates: a fixed cost for an entry and for each
// item in it, plus any long text.
const (
	entryBytes = 1024
	itemBytes  = 256
	hourBytes  = 128
)

// entry is a cached answer. It is never changed.
type entry struct {
	value   any
	bytes   int
	expires time.Time

	// forget is how long the source's terms let it be held, or zero. Any other
	// entry outlives its expiry, for asking the source what has changed.
	forget time.Duration
	timer  clockwork.Timer
}

// cache holds the answers used most recently, up to a size, and lets callers
// who want the same one share a fetch.
type cache struct {
	clock    clockwork.Clock
	maxBytes int
	flights  singleflight.Group

	mu      sync.Mutex
	entries *simplelru.LRU[string, *entry]
	bytes   int
}

func newCache(clock clockwork.Clock, maxBytes int) (c *cache, err error) {
	c = &cache{clock: clock, maxBytes: maxBytes}
	c.entries, err = simplelru.NewLRU(math.MaxInt, func(_ string, e *entry) {
		c.bytes -= entryBytes + e.bytes
		if e.timer != nil {
			e.timer.Stop()
		}
	})
	return c, err
}

// get returns the value under key, or nil, and whether it is still fresh.
func (c *cache) get(key string) (value any, fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries.Get(key)
	if !ok {
		return nil, false
	}
	return e.value, c.clock.Now().Before(e.expires)
}

func (c *cache) put(key string, e entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	if e.forget > 0 {
		if limit := c.clock.Now().Add(e.forget); limit.Before(e.expires) {
			e.expires = limit
		}
		e.timer = c.clock.AfterFunc(e.forget, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.entries.Remove(key)
		})
	}
	c.entries.Add(key, &e)
	for c.bytes += entryBytes + e.bytes; c.bytes > c.maxBytes; {
		c.entries.RemoveOldest()
	}
}

// errAbandoned tells those who share a fetch that its caller has left.
var errAbandoned = errors.New("the fetch was abandoned")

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
			case ctx.Err() != nil:
				err = errAbandoned
			}
			return e.value, err
		})
		select {
		case <-ctx.Done():
		case result := <-flight:
			if result.Err == nil && serves(result.Val) {
				return result.Val.(*T), nil
			}
			if result.Err != nil && !errors.Is(result.Err, errAbandoned) {
				return nil, result.Err
			}
		}
	}
	return nil, ctx.Err()
}
