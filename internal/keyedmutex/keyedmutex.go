// Package keyedmutex lets one goroutine at a time work on a key.
package keyedmutex

import (
	"context"
	"sync"
)

// Mutex is a lock for each key. The zero Mutex is ready to use.
type Mutex struct {
	mu   sync.Mutex
	busy map[string]chan struct{}
}

// Lock waits for the key, or for ctx to end.
func (m *Mutex) Lock(ctx context.Context, key string) (unlock func(), err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for other := m.busy[key]; other != nil; other = m.busy[key] {
		m.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
		}
		m.mu.Lock()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if m.busy == nil {
		m.busy = map[string]chan struct{}{}
	}
	mine := make(chan struct{})
	m.busy[key] = mine
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.busy, key)
		close(mine)
	}, nil
}
