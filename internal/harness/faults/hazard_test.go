package faults_test

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

var errInjected = errors.New("injected fault")

// call names what a host is asking of the world.
type call struct {
	op      string // a method of the store, "source" or "target"
	subject string
}

// hazard stands between a host and each of its calls. It may skip do, delay
// it, or hide its result behind an error.
type hazard func(ctx context.Context, c call, do func(context.Context) error) error

func safe(ctx context.Context, _ call, do func(context.Context) error) error { return do(ctx) }

// at confines a hazard to one kind of call.
func (h hazard) at(op string) hazard {
	return func(ctx context.Context, c call, do func(context.Context) error) error {
		if c.op == op {
			return h(ctx, c, do)
		}
		return do(ctx)
	}
}

func risk[T any](ctx context.Context, h hazard, c call, do func(context.Context) (T, error)) (T, error) {
	var got, none T
	if err := h(ctx, c, func(ctx context.Context) (err error) { got, err = do(ctx); return err }); err != nil {
		return none, err
	}
	return got, nil
}

// riskyStore puts every call through a hazard, and shows the witness all that
// is written.
type riskyStore struct {
	db      store.Store
	hazard  hazard
	witness *witness
}

func (s riskyStore) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	s.witness.see("the store", w.Body)
	return risk(ctx, s.hazard, call{"Create", w.Key}, func(ctx context.Context) (store.Wake, error) { return s.db.Create(ctx, w) })
}

func (s riskyStore) Get(ctx context.Context, id string) (store.Wake, error) {
	return risk(ctx, s.hazard, call{"Get", id}, func(ctx context.Context) (store.Wake, error) { return s.db.Get(ctx, id) })
}

func (s riskyStore) GetByKey(ctx context.Context, key string) (store.Wake, error) {
	return risk(ctx, s.hazard, call{"GetByKey", key}, func(ctx context.Context) (store.Wake, error) { return s.db.GetByKey(ctx, key) })
}

func (s riskyStore) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	return risk(ctx, s.hazard, call{"Events", q.WakeID}, func(ctx context.Context) ([]store.Event, error) { return s.db.Events(ctx, q) })
}

func (s riskyStore) ClaimEvents(ctx context.Context, c store.Claim, skip store.Skip) ([]store.Event, error) {
	return risk(ctx, s.hazard, call{op: "ClaimEvents"}, func(ctx context.Context) ([]store.Event, error) { return s.db.ClaimEvents(ctx, c, skip) })
}

func (s riskyStore) Find(ctx context.Context, q store.Query) ([]store.Wake, error) {
	return risk(ctx, s.hazard, call{"Find", q.State}, func(ctx context.Context) ([]store.Wake, error) {
		return s.db.Find(ctx, q)
	})
}

func (s riskyStore) Count(ctx context.Context, q store.Query) (int, error) {
	return risk(ctx, s.hazard, call{"Count", q.State}, func(ctx context.Context) (int, error) {
		return s.db.Count(ctx, q)
	})
}

func (s riskyStore) ClaimSites(ctx context.Context, c store.SiteClaim) ([]store.ClaimedSite, error) {
	return risk(ctx, s.hazard, call{"ClaimSites", ""}, func(ctx context.Context) ([]store.ClaimedSite, error) {
		return s.db.ClaimSites(ctx, c)
	})
}

func (s riskyStore) AddEvent(ctx context.Context, e store.Event) (bool, error) {
	return risk(ctx, s.hazard, call{"AddEvent", e.ID}, func(ctx context.Context) (bool, error) {
		return s.db.AddEvent(ctx, e)
	})
}

func (s riskyStore) PruneEvents(ctx context.Context, state store.EventState, before time.Time, limit int) (int, error) {
	return risk(ctx, s.hazard, call{"PruneEvents", string(state)}, func(ctx context.Context) (int, error) {
		return s.db.PruneEvents(ctx, state, before, limit)
	})
}

func (s riskyStore) LoadAll(ctx context.Context, keys []string, now time.Time) ([][]byte, error) {
	return risk(ctx, s.hazard, call{"LoadAll", ""}, func(ctx context.Context) ([][]byte, error) {
		return s.db.LoadAll(ctx, keys, now)
	})
}

func (s riskyStore) Keys(ctx context.Context, prefix, after string, now time.Time, limit int) ([]string, error) {
	return risk(ctx, s.hazard, call{"Keys", prefix}, func(ctx context.Context) ([]string, error) {
		return s.db.Keys(ctx, prefix, after, now, limit)
	})
}

func (s riskyStore) see(changes []store.Change) {
	for _, c := range changes {
		if s.witness.see("the store", c.Wake.Body); c.Event != nil {
			s.witness.see("the store", c.Event.Body)
		}
	}
}

func (s riskyStore) CommitWakes(ctx context.Context, changes []store.Change) ([]bool, error) {
	s.see(changes)
	return risk(ctx, s.hazard, call{op: "CommitWakes"}, func(ctx context.Context) ([]bool, error) { return s.db.CommitWakes(ctx, changes) })
}

func (s riskyStore) CommitSites(ctx context.Context, sites []store.SiteChange) ([]store.Applied, error) {
	for _, site := range sites {
		s.see(site.Changes)
		for _, v := range site.Values {
			s.witness.see("the store", v.Data)
		}
	}
	return risk(ctx, s.hazard, call{op: "CommitSites"}, func(ctx context.Context) ([]store.Applied, error) {
		return s.db.CommitSites(ctx, sites)
	})
}

func (s riskyStore) CommitEvents(ctx context.Context, events []store.Event) ([]bool, error) {
	for _, e := range events {
		s.witness.see("the store", e.History)
	}
	return risk(ctx, s.hazard, call{op: "CommitEvents"}, func(ctx context.Context) ([]bool, error) { return s.db.CommitEvents(ctx, events) })
}

func (s riskyStore) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	return risk(ctx, s.hazard, call{op: "Prune"}, func(ctx context.Context) (int, error) { return s.db.Prune(ctx, before, limit) })
}

func (s riskyStore) Take(ctx context.Context, name string, n, limit int, expires time.Time) (count int, taken bool, err error) {
	taken, err = risk(ctx, s.hazard, call{"Take", name}, func(ctx context.Context) (ok bool, err error) {
		count, ok, err = s.db.Take(ctx, name, n, limit, expires)
		return ok, err
	})
	return count, taken, err
}

func (s riskyStore) Load(ctx context.Context, key string, now time.Time) ([]byte, error) {
	return risk(ctx, s.hazard, call{"Load", key}, func(ctx context.Context) ([]byte, error) { return s.db.Load(ctx, key, now) })
}

func (s riskyStore) Swap(ctx context.Context, key string, old, next []byte, now, expires time.Time) (bool, error) {
	s.witness.see("the store", append([]byte(key), next...))
	return risk(ctx, s.hazard, call{"Swap", key}, func(ctx context.Context) (bool, error) { return s.db.Swap(ctx, key, old, next, now, expires) })
}

func (s riskyStore) Sweep(ctx context.Context, now time.Time) error {
	return s.hazard(ctx, call{op: "Sweep"}, func(ctx context.Context) error { return s.db.Sweep(ctx, now) })
}

func (s riskyStore) CountEvents(ctx context.Context) (store.Backlog, error) {
	return risk(ctx, s.hazard, call{op: "CountEvents"}, s.db.CountEvents)
}

// meanwhile runs f once, just before a call takes effect.
func meanwhile(f func()) hazard {
	var once sync.Once
	return func(ctx context.Context, _ call, do func(context.Context) error) error {
		once.Do(f)
		return do(context.WithoutCancel(ctx))
	}
}

// unanswered is a call on a connection that has gone silent.
func unanswered(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Hour):
		return errors.New("nothing ended the call")
	}
}
