// Package hourcache keeps forecasts in memory, up to a total number of hours.
// A forecast may be a day long or sixteen, so a count of sites would not bound it.
package hourcache

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// MaxSites is the most forecasts in a cache, however short they are.
	MaxSites = 1200

	// MaxHours is the most hours between them: a week each for a thousand sites,
	// which takes about 30 MB.
	MaxHours = 1000 * 7 * 24
)

// Cache drops the values that were least recently used. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries *simplelru.LRU[K, entry[V]]
	hours   int
}

type entry[V any] struct {
	value V
	hours int
}

// New returns an empty cache.
func New[K comparable, V any]() *Cache[K, V] {
	c := &Cache[K, V]{}
	c.entries, _ = simplelru.NewLRU(MaxSites, func(_ K, e entry[V]) { c.hours -= e.hours }) // the size is valid
	return c
}

// Get returns the value for key, if there is one.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.entries.Get(key)
	return e.value, ok
}

// Add sets the value for key, which holds so many hours.
func (c *Cache[K, V]) Add(key K, value V, hours int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key) // Add would replace it without calling back
	c.entries.Add(key, entry[V]{value, hours})
	for c.hours += hours; c.hours > MaxHours; {
		c.entries.RemoveOldest()
	}
}

// DeleteFunc removes the values for which del returns true.
func (c *Cache[K, V]) DeleteFunc(del func(V) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range c.entries.Keys() {
		if e, _ := c.entries.Peek(key); del(e.value) {
			c.entries.Remove(key)
		}
	}
}
