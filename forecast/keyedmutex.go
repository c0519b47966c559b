package forecast

import (
	"context"
	"sync"
)

// turns lets one goroutine at a time work on a key.
type turns struct {
	mu   sync.Mutex
	busy map[cacheKey]chan struct{}
}

func (t *turns) take(ctx context.Context, key cacheKey) (done func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for other := t.busy[key]; other != nil; other = t.busy[key] {
		t.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
		}
		t.mu.Lock()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if t.busy == nil {
		t.busy = map[cacheKey]chan struct{}{}
	}
	mine := make(chan struct{})
	t.busy[key] = mine
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.busy, key)
		close(mine)
	}, nil
}
