package admit

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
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
	admitted  int // ever
	countedAt time.Time
}

// reserve takes a place under the cap on live wakes.
func (a *Admitter) reserve(ctx context.Context, db reader, now time.Time) error {
	counter, ok := store.Ability[store.Counter](db.Store)
	if !ok {
		return nil
	}
	admitted, ok := a.cap.takeRoom(now)
	if ok {
		return nil
	}
	// No lock is held while counting, so no caller waits on another's read.
	counting, cancel := db.limit(ctx)
	defer cancel()
	live, err := counter.CountWakes(counting, string(decision.Pending), string(decision.Watching))
	if err != nil && (counting.Err() == nil || ctx.Err() != nil) {
		return fmt.Errorf("count the live wakes: %w", err)
	}

	c := &a.cap
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		c.live = live + c.admitted - admitted // others may have been admitted during the count
	}
	if c.live >= a.MaxLive {
		return fmt.Errorf("%w: the limit is %d; cancel some, or have the operator raise it", spec.ErrFull, a.MaxLive)
	}
	c.room, c.countedAt = max(1, (a.MaxLive-c.live)/roomShares), now
	c.admit()
	return nil
}

// takeRoom admits a wake if that needs no new count. If not, it returns how many
// wakes have been admitted so far.
func (c *liveCap) takeRoom(now time.Time) (admitted int, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.room == 0 || !timeutil.Recent(c.countedAt, now, estimateLasts) {
		return c.admitted, false
	}
	c.admit()
	return 0, true
}

func (c *liveCap) admit() { c.room, c.live, c.admitted = c.room-1, c.live+1, c.admitted+1 }
