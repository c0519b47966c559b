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

	// ownTargets is published by a worker that looks up targets by owner. No
	// target can have this name.
	ownTargets = "*"
)

func load(ctx context.Context, db store.Store, now time.Time) (published set, stored []byte, err error) {
	stored, err = db.Load(ctx, targetsKey, now)
	if err != nil {
		return nil, nil, fmt.Errorf("read the targets' names: %w", err)
	}
	if json.Unmarshal(stored, &published) != nil || published == nil {
		published = set{} // the next worker replaces a damaged value
	}
	return published, stored, nil
}

func (s set) forgetStopped(now time.Time) {
	maps.DeleteFunc(s, func(_ string, t target) bool { return !timeutil.Recent(t.SeenAt, now, record.AliveFor) })
}

// Publish stores what there is to know of the targets that this engine delivers to,
// so that an engine with no secrets knows them too. It drops those that no running
// worker has. If the write loses to another worker's, the next call repeats it.
func (d *Directory) Publish(ctx context.Context, now time.Time) error {
	own := maps.Clone(d.delivered)
	if d.ofOwner != nil {
		own[ownTargets] = target{}
	}
	published, stored, err := load(ctx, d.store, now)
	if err != nil {
		return err
	}
	outdated := false
	for name, t := range own {
		was := published[name]
		changed := was.ForPerson != t.ForPerson || !slices.Equal(was.Owners, t.Owners)
		outdated = outdated || changed || !timeutil.Recent(was.SeenAt, now, renewAfter)
		t.SeenAt = now
		published[name] = t
	}
	if !outdated {
		return nil
	}
	published.forgetStopped(now)
	next, _ := json.Marshal(published) // only plain values
	_, err = d.store.Swap(ctx, targetsKey, stored, next, now, now.Add(retention))
	return err
}

// Served returns a test of whether this engine, or a running worker, can deliver to a route.
func (d *Directory) Served(ctx context.Context, db store.Store, now time.Time) (func(store.Route) bool, error) {
	running, _, err := load(ctx, db, now)
	if err != nil {
		return nil, err
	}
	running.forgetStopped(now)
	_, byOwner := running[ownTargets]
	delete(running, ownTargets)
	maps.Copy(running, d.delivered)
	return func(r store.Route) bool {
		_, found := running.find(r)
		return found || r.Owner != "" && (byOwner || d.ofOwner != nil)
	}, nil
}

// cachedSet spares most registrations a read of the published targets.
type cachedSet struct{ last atomic.Pointer[reading] }

type reading struct {
	targets set
	at      time.Time
}

// get returns the published targets, which the caller must not change. It reads
// them afresh unless they are enough.
func (c *cachedSet) get(ctx context.Context, db store.Store, now time.Time, enough func(set) bool) (set, error) {
	if r := c.last.Load(); r != nil && timeutil.Recent(r.at, now, cacheFor) && enough(r.targets) {
		return r.targets, nil
	}
	published, _, err := load(ctx, db, now)
	if err != nil {
		return nil, err
	}
	c.last.Store(&reading{published, now})
	return published, nil
}
