package check

import (
	"context"
	"strconv"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
)

// A rush is a time when the live wakes want more calls than a day has. The store
// remembers the last one, so that a worker that cron starts knows of it too.
const (
	rushKey       = "demand/rush"
	rememberRush  = 2 * day
	storeRushEach = time.Hour
)

// rush is what a worker last read or wrote under rushKey.
type rush struct {
	wanted int
	at     time.Time
}

// lastRush returns the calls that were wanted in a recent rush, or 0 if there was
// none. If there is one now, it stores that.
func (e *Estimator) lastRush(ctx context.Context, now time.Time) int {
	if known := e.rush.Load(); known != nil && timeutil.Recent(known.at, now, storeRushEach) {
		return known.wanted
	}
	stored, err := e.Store.Load(ctx, rushKey, now)
	if err != nil {
		return 0
	}
	e.mu.Lock()
	wanted := e.load.wanted
	e.mu.Unlock()
	if wanted > e.Fetcher.Client.CallsPerDay() {
		// it is only a hint
		_, _ = e.Store.Swap(ctx, rushKey, stored, strconv.AppendInt(nil, int64(wanted), 10), now, now.Add(rememberRush))
	} else {
		wanted, _ = strconv.Atoi(string(stored))
	}
	e.rush.Store(&rush{wanted, now})
	return wanted
}
