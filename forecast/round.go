package forecast

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
)

const (
	// A round reads this many stored forecasts at once, as its sites come to need them.
	readAhead = 64

	// A round that finds no outage or back-off in the store looks again after this long.
	healthyFor = time.Second
)

// Round is the fetches for one batch of a worker's sites. They share their reads of
// the store, and one grant of the budget. Only an engine needs one.
type Round struct {
	client *Client
	grant  *budget.Grant

	busy    *semaphore.Weighted // held while the store is read
	unread  []string            // the keys that the sites are likely to need, in order
	read    map[string][]byte   // their values, until they are used
	healthy map[string]sighting // keys that had no value
}

type sighting struct {
	at      time.Time
	updates int64 // the client's, by then
}

// NewRound returns a round for about so many sites. It must be ended.
func (c *Client) NewRound(sites int) *Round {
	return &Round{
		client: c, grant: c.checks.NewGrant(sites),
		busy: semaphore.NewWeighted(1), read: map[string][]byte{}, healthy: map[string]sighting{},
	}
}

// End gives back the calls that the round took from the budget and did not make.
func (r *Round) End(ctx context.Context) error { return r.grant.Return(ctx) }

// Visit is one site's part in a [Round]. It is not safe for concurrent use.
type Visit struct {
	round   *Round
	cell    Site
	held    bool
	fetched []store.Value
}

// Visit adds a site that will probably ask the named source. All are added before
// any fetches. If held is set, the caller has a lease that keeps other workers from
// the cell, so its fetches take no lease of their own and leave storing to the caller.
func (r *Round) Visit(cell Site, source string, held bool) *Visit {
	key := cacheKey{source, cell}
	if e, _ := r.client.decoded.GetIfPresent(key); held && !e.fresh(r.client.clock.Now()) {
		r.unread = append(r.unread, key.String())
	}
	return &Visit{round: r, cell: cell, held: held}
}

// Fetched returns the forecasts to store with the site's commit.
func (v *Visit) Fetched() []store.Value { return v.fetched }

// holds reports false for a nil visit.
func (v *Visit) holds(key cacheKey) bool { return v != nil && v.held && v.cell == key.cell }

func (v *Visit) keep(key cacheKey, e *entry) {
	v.fetched = slices.DeleteFunc(v.fetched, func(old store.Value) bool { return old.Key == key.String() })
	if data := e.encode(); data != nil {
		v.fetched = append(v.fetched, store.Value{Key: key.String(), Data: data, Expires: e.keepUntil})
	}
}

// load returns the site's latest entry, which may be nil.
func (v *Visit) load(ctx context.Context, key cacheKey) (*entry, error) {
	for _, fetched := range v.fetched {
		if fetched.Key == key.String() {
			return decodeEntry(fetched.Data, time.Time{}), nil
		}
	}
	stored, err := v.round.load(ctx, key.String())
	return decodeEntry(stored, v.round.client.clock.Now()), err
}

func (r *Round) load(ctx context.Context, key string) ([]byte, error) {
	if err := r.busy.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.busy.Release(1)
	if value, ok := r.read[key]; ok {
		delete(r.read, key)
		return value, nil
	}
	keys := []string{key}
	if i := slices.Index(r.unread, key); i >= 0 {
		end := min(i+readAhead, len(r.unread))
		keys = slices.Clone(r.unread[i:end])
		r.unread = slices.Delete(r.unread, i, end)
	}
	values, err := r.client.store.LoadAll(ctx, keys, r.client.clock.Now())
	if err != nil {
		return nil, err
	}
	for i := 1; i < len(keys); i++ {
		r.read[keys[i]] = values[i]
	}
	return values[0], nil
}

// loadHealth reads a source's outage or back-off. There is nearly always none, and
// the sites of a round need not each find that out.
func (c *Client) loadHealth(ctx context.Context, t *tally, key string) ([]byte, error) {
	if t.visit == nil {
		return c.store.Load(ctx, key, c.clock.Now())
	}
	r := t.visit.round
	if err := r.busy.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.busy.Release(1)
	now := sighting{c.clock.Now(), c.updates.Load()}
	if last := r.healthy[key]; last.updates == now.updates && timeutil.Recent(last.at, now.at, healthyFor) {
		return nil, nil
	}
	stored, err := c.store.Load(ctx, key, now.at)
	if err == nil && stored == nil {
		r.healthy[key] = now
	}
	return stored, err
}
