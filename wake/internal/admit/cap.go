package admit

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/wakeerr"
)

const (
	// An estimate spares each registration from reading all the live wakes. It is
	// trusted for this long.
	estimateLasts = time.Minute

	// An engine admits one part in this many of the room left before it counts
	// again. That is also the most by which each further engine can overshoot the cap.
	roomShares = 16
)

// liveCap keeps the number of live wakes under a limit.
type liveCap struct {
	mu        sync.Mutex
	live      int // as last counted, plus the wakes admitted since
	room      int // wakes that may be admitted without counting again
	countedAt time.Time
}

// reserve takes a place under the cap on live wakes.
func (a *Admitter) reserve(ctx context.Context, now time.Time) error {
	counter, ok := a.Store.(store.Counter)
	if !ok {
		return nil
	}
	c := &a.cap
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.room == 0 || !decision.Recent(c.countedAt, now, estimateLasts) {
		counting, cancel := a.sideRead(ctx)
		defer cancel()
		if live, err := counter.CountWakes(counting, string(decision.Pending), string(decision.Watching)); err == nil {
			c.live = live
		} else if counting.Err() == nil || ctx.Err() != nil {
			return fmt.Errorf("count the live wakes: %w", err)
		}
		if c.live >= a.MaxLive {
			return fmt.Errorf("%w: the limit is %d; cancel some, or have the operator raise it", wakeerr.ErrFull, a.MaxLive)
		}
		c.room, c.countedAt = max(1, (a.MaxLive-c.live)/roomShares), now
	}
	c.room--
	c.live++
	return nil
}
