package forecast

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
)

const (
	fetchLeaseLasts = 20 * time.Second
	releaseWithin   = 5 * time.Second
	fetchPoll       = 50 * time.Millisecond
)

// fetchLease is one caller's right to replace one stored version of an entry.
//
// Once that version is replaced, the lease is left to lapse. It then stops only
// the callers who read the old version, and they find the new one when they read
// again. That saves each fetch a write, and a second read under the lease.
type fetchLease struct {
	key      string
	holder   []byte
	replaces []byte
	until    time.Time // zero once it has ended
}

// awaitOrLease returns a stored entry that serves the scope. Otherwise it returns
// the old entry, if there is one, and the lease to fetch the next.
func (c *Client) awaitOrLease(ctx context.Context, key cacheKey, scope Scope) (*entry, *fetchLease, error) {
	for {
		stored, err := c.store.Load(ctx, key.String(), c.clock.Now())
		if err != nil {
			return nil, nil, err
		}
		now := c.clock.Now()
		old := decodeEntry(stored, now)
		if old.serves(scope, now) {
			return old, nil, nil
		}
		l := &fetchLease{
			key:    fmt.Sprintf("fetching/%s/%x", key, crc32.ChecksumIEEE(stored)),
			holder: []byte(rand.Text()), replaces: stored, until: now.Add(fetchLeaseLasts),
		}
		won, err := c.store.Swap(ctx, l.key, nil, l.holder, now, l.until)
		if won {
			return old, l, nil
		}
		if err == nil {
			err = c.sleep(ctx, fetchPoll)
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

// renewLease makes a lease, which may be nil, outlast a request that may take so long.
func (c *Client) renewLease(ctx context.Context, l *fetchLease, request time.Duration) {
	now := c.clock.Now()
	if l == nil || l.until.IsZero() || l.until.After(now.Add(request+releaseWithin)) {
		return
	}
	held := l.holder
	if !l.until.After(now) {
		held = nil // it lapsed in a queue, and may still be free
	}
	l.until = now.Add(max(fetchLeaseLasts, request+releaseWithin))
	_, _ = c.store.Swap(ctx, l.key, held, l.holder, now, l.until) // at worst, another caller fetches too
}

// endLease lets another caller fetch, unless next, which may be nil, has replaced
// the version that the lease was for.
func (c *Client) endLease(ctx context.Context, l *fetchLease, next *entry) {
	l.until = time.Time{}
	if next != nil && next.stored != nil && !bytes.Equal(next.stored, l.replaces) {
		return
	}
	ctx, cancel := timeutil.WithTimeout(context.WithoutCancel(ctx), c.clock, releaseWithin)
	defer cancel()
	now := c.clock.Now()
	_, _ = c.store.Swap(ctx, l.key, l.holder, nil, now, now) // else it lapses
}
