package deliver

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

const (
	targetsKey = "targets"

	renewAfter = 2 * time.Minute
	retention  = 90 * 24 * time.Hour
	cacheFor   = 10 * time.Second

	// anyOwners is published by a worker that looks up targets by owner. No
	// target can have this name.
	anyOwners = "*"
)

// sightings holds when each name was last published.
type sightings map[string]time.Time

func load(ctx context.Context, db store.Store, now time.Time) (seen sightings, stored []byte, err error) {
	if stored, err = db.Load(ctx, targetsKey, now); err != nil {
		return nil, nil, fmt.Errorf("read the targets' names: %w", err)
	}
	if json.Unmarshal(stored, &seen) != nil || seen == nil {
		seen = sightings{} // the next worker replaces a damaged value
	}
	return seen, stored, nil
}

func (s sightings) names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return name == anyOwners })
}

func (s sightings) forgetStopped(now time.Time) {
	maps.DeleteFunc(s, func(_ string, at time.Time) bool { return !timeutil.Recent(at, now, record.AliveFor) })
}

// Publish stores the names of the targets that this engine delivers to, so that
// an engine with no secrets knows them too. It drops the names that no running
// worker has. If the write loses to another worker's, the next call repeats it.
func (d *Directory) Publish(ctx context.Context, now time.Time) error {
	names := d.delivered()
	if d.ByOwner() {
		names = append(names, anyOwners)
	}
	seen, stored, err := load(ctx, d.store, now)
	if err != nil || !slices.ContainsFunc(names, func(name string) bool { return !timeutil.Recent(seen[name], now, renewAfter) }) {
		return err
	}
	seen.forgetStopped(now)
	for _, name := range names {
		seen[name] = now
	}
	next, _ := json.Marshal(seen) // only plain values
	_, err = d.store.Swap(ctx, targetsKey, stored, next, now, now.Add(retention))
	return err
}

// Unserved returns the targets of those events that are pending and that no
// running worker can deliver. It returns none if the store cannot tell.
func Unserved(ctx context.Context, db store.Store, events []store.Event, now time.Time) (names []string) {
	seen, stored, err := load(ctx, db, now)
	if err != nil || stored == nil {
		return nil
	}
	seen.forgetStopped(now)
	_, byOwner := seen[anyOwners]
	for _, event := range events {
		name := event.Target
		if name == "" {
			name = defaultAmong(seen.names())
		}
		_, served := seen[name]
		if event.State == store.Pending && !served && (!byOwner || event.Owner == "") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// cachedNames spares most registrations a read of the published names.
type cachedNames struct{ last atomic.Pointer[reading] }

type reading struct {
	names []string
	at    time.Time
}

// get returns the published names. It reads them afresh if any wanted name is missing.
func (c *cachedNames) get(ctx context.Context, db store.Store, wanted []string, now time.Time) ([]string, error) {
	if r := c.last.Load(); r != nil && timeutil.Recent(r.at, now, cacheFor) && containsAll(r.names, wanted) {
		return r.names, nil
	}
	seen, _, err := load(ctx, db, now)
	if err != nil {
		return nil, err
	}
	r := &reading{seen.names(), now}
	c.last.Store(r)
	return r.names, nil
}
