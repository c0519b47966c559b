package forecast

import (
	"context"
	"sync"
)

// keyedMutex lets one goroutine at a time work on a key.
type keyedMutex struct {
	mu   sync.Mutex
	busy map[string]chan struct{}
}

func (m *keyedMutex) lock(ctx context.Context, key string) (unlock func(), err error) {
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
