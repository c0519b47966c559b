package check

import (
	"context"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
)

const (
	minSitesAtOnce = 16

	// A source's queue holds about this much work. The sites beyond that go back to
	// the store, due when the source should have room, so that their claims hold
	// up no other source's checks and no expiry.
	queueHolds      = 3 * time.Second
	longestDeferral = 2 * time.Minute
	requeueInterval = 200 * time.Millisecond
)

// sourceQueue lets a limited number of sites use one source at a time, across all
// of a worker's batches, and knows how long the others will wait.
type sourceQueue struct {
	clock clockwork.Clock
	slots chan struct{}

	mu            sync.Mutex
	waiting       int
	perCheck      time.Duration // a moving average of the time that a site holds its slot
	movedAt       time.Time     // when a slot was last taken or freed
	deferredUntil time.Time     // the due time of the last site that was deferred
}

// newSourceQueue returns a queue that is wide enough to keep the source busy.
func newSourceQueue(clock clockwork.Clock, l forecast.Limits) *sourceQueue {
	width := max(minSitesAtOnce, 2*l.AtOnce*l.SitesPerRequest)
	if l.PerSecond > 0 {
		const longestWait = 4 // seconds that a site may spend in its slot, waiting for the rate
		width = min(width, max(l.AtOnce, int(l.PerSecond*longestWait)))
	}
	return &sourceQueue{clock: clock, slots: make(chan struct{}, width)}
}

// join counts sites as waiting. Each must then call enter.
func (q *sourceQueue) join(sites int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting += sites
}

// enter waits for a slot, and returns the function that frees it. If mayDefer is
// set and the queue is too long, it returns nil and the time to come back at. If
// ctx ends, it returns nil and the zero time.
func (q *sourceQueue) enter(ctx context.Context, mayDefer bool) (leave func(), comeBack time.Time) {
	defer q.join(-1)
	var recheck <-chan time.Time
	for {
		select {
		case q.slots <- struct{}{}:
			return q.entered(), time.Time{}
		default:
		}
		if mayDefer {
			if comeBack = q.deferIfLong(); !comeBack.IsZero() {
				return nil, comeBack
			}
		}
		if mayDefer && recheck == nil {
			ticker := q.clock.NewTicker(requeueInterval)
			defer ticker.Stop()
			recheck = ticker.Chan()
		}
		select {
		case q.slots <- struct{}{}:
			return q.entered(), time.Time{}
		case <-ctx.Done():
			return nil, time.Time{}
		case <-recheck:
		}
	}
}

func (q *sourceQueue) entered() (leave func()) {
	began := q.clock.Now()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.movedAt = began
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		const smoothing = 8
		q.movedAt = q.clock.Now()
		if took := min(q.movedAt.Sub(began).Abs(), longestDeferral); q.perCheck == 0 {
			q.perCheck = took
		} else {
			q.perCheck += (took - q.perCheck) / smoothing
		}
		<-q.slots
	}
}

// deferIfLong returns a time to come back at, or zero if the queue is short.
func (q *sourceQueue) deferIfLong() time.Time {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := q.clock.Now()
	perSite := max(q.perCheck, now.Sub(q.movedAt)) / time.Duration(cap(q.slots))
	if perSite*time.Duration(q.waiting) <= queueHolds {
		return time.Time{}
	}
	// Sites come back a little faster than they can be served. One that is early is
	// only deferred again, while one that is late leaves the source idle.
	next := q.deferredUntil.Add(perSite * 3 / 4)
	q.deferredUntil = now.Add(min(max(next.Sub(now), queueHolds/3), longestDeferral))
	return q.deferredUntil.UTC().Truncate(time.Microsecond)
}

// queueFor returns the queue of the named source.
func (c *Checker) queueFor(source string) *sourceQueue {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.queues == nil {
		c.queues = map[string]*sourceQueue{}
	}
	if c.queues[source] == nil {
		c.queues[source] = newSourceQueue(c.Clock, c.Fetcher.Client.Limits(source))
	}
	return c.queues[source]
}
