package wake

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
)

const (
	// A count spares each registration from reading all the live wakes. It is
	// trusted for this long.
	countLasts = time.Minute

	// An engine admits one part in this many of the room left before it counts
	// again. That is also the most by which each further engine can overshoot the cap.
	roomShares = 16
)

// liveCount is a recent count of the live wakes.
type liveCount struct {
	mu        sync.Mutex
	live      int // as last counted, plus the wakes admitted since
	room      int // wakes that may be admitted without counting again
	admitted  int // ever
	countedAt time.Time
}

// reserve takes a place under the cap on live wakes.
func (e *Engine) reserve(ctx context.Context, now time.Time) error {
	admitted, ok := e.live.takeRoom(now)
	if ok {
		return nil
	}
	// No lock is held while counting, so no caller waits on another's read.
	counting, cancel := e.bounded(ctx)
	defer cancel()
	live, err := e.countLive(counting, "", e.cfg.MaxLive)
	if err != nil && (counting.Err() == nil || ctx.Err() != nil) {
		return fmt.Errorf("count the live wakes: %w", err)
	}

	c := &e.live
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		c.live = live + c.admitted - admitted // others may have been admitted during the count
	}
	if c.live >= e.cfg.MaxLive {
		return fmt.Errorf("%w: the limit is %d; cancel some, or have the operator raise it", ErrFull, e.cfg.MaxLive)
	}
	c.room, c.countedAt = max(1, (e.cfg.MaxLive-c.live)/roomShares), now
	c.admit()
	return nil
}

// takeRoom admits a wake if that needs no new count. If not, it returns how many
// wakes have been admitted so far.
func (c *liveCount) takeRoom(now time.Time) (admitted int, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.room == 0 || !timeutil.Recent(c.countedAt, now, countLasts) {
		return c.admitted, false
	}
	c.admit()
	return 0, true
}

func (c *liveCount) admit() { c.room, c.live, c.admitted = c.room-1, c.live+1, c.admitted+1 }

// ownerCap returns the most live wakes that the owner may have, or 0 for no cap.
func (e *Engine) ownerCap() int {
	if e.owner == "" || e.cfg.MaxLivePerOwner == nil {
		return 0
	}
	return max(0, e.cfg.MaxLivePerOwner(e.owner))
}

// checkOwnerCap refuses a wake whose owner has limit live wakes.
func (e *Engine) checkOwnerCap(ctx context.Context, limit int) error {
	live, err := e.countLive(ctx, e.owner, limit)
	if err != nil {
		return fmt.Errorf("count the owner's live wakes: %w", err)
	}
	if live >= limit {
		return fmt.Errorf("%w: this owner's limit is %d; cancel some, or have the operator raise it", ErrFull, limit)
	}
	return nil
}

// countLive counts an owner's live wakes, or for "" everyone's. It may stop at limit.
func (e *Engine) countLive(ctx context.Context, owner string, limit int) (live int, err error) {
	for _, status := range []Status{Pending, Watching} {
		n, err := e.db.Count(ctx, store.Query{Owner: owner, State: string(status), Limit: limit})
		if err != nil {
			return 0, err
		}
		live += n
	}
	return live, nil
}
