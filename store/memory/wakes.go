package memory

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
)

// wake is a stored wake with its events, which are in order of sequence and target.
type wake struct {
	store.Wake
	events []*store.Event
}

func (w *wake) snapshot() store.Wake {
	out := w.Wake
	out.Body, out.Tags = clone(w.Body), slices.Clone(w.Tags)
	return out
}

func (s *Store) withSiteBody(w *wake) store.Wake {
	out := w.snapshot()
	if site := s.sites[w.Site]; site != nil && w.Due.IsZero() {
		out.SiteBody = clone(site.Body)
	}
	return out
}

// Create implements [store.Wakes].
func (s *Store) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	if err := s.lock(ctx); err != nil {
		return store.Wake{}, err
	}
	defer s.mu.Unlock()
	if first := s.keys[w.Key]; first != nil {
		return s.withSiteBody(first), nil
	}
	if s.wakes[w.ID] != nil {
		return store.Wake{}, fmt.Errorf("a wake already has the id %q", w.ID)
	}
	added := &wake{Wake: store.Wake{ID: w.ID, Key: w.Key, Owner: w.Owner, State: w.State}}
	s.wakes[w.ID] = added
	if w.Key != "" {
		s.keys[w.Key] = added
	}
	s.byID.Set(added)
	treeFor(s.byState, w.State, wakeLess).Set(added)
	s.save(added, w)
	return added.snapshot(), nil
}

// save makes next the new version of w.
func (s *Store) save(w *wake, next store.Wake) {
	if next.State != w.State {
		s.byState[w.State].Delete(w)
		treeFor(s.byState, next.State, wakeLess).Set(w)
	}
	s.bySite.Delete(w)
	s.dueWakes.remove(w.ID)
	next = rows.Created(next)
	next.Key, next.Owner, next.Version = w.Key, w.Owner, w.Version+1
	next.Body, next.SiteBody = clone(next.Body), nil
	w.Wake = next
	if w.Site != "" {
		s.bySite.Set(w)
		s.dueWakes.schedule(w.ID, w.Due)
	}
	s.review(w)
}

// Get implements [store.Wakes].
func (s *Store) Get(ctx context.Context, id string) (store.Wake, error) {
	return s.find(ctx, s.wakes, id)
}

// GetByKey implements [store.Wakes].
func (s *Store) GetByKey(ctx context.Context, key string) (store.Wake, error) {
	return s.find(ctx, s.keys, key)
}

func (s *Store) find(ctx context.Context, index map[string]*wake, name string) (store.Wake, error) {
	if err := s.lock(ctx); err != nil {
		return store.Wake{}, err
	}
	defer s.mu.Unlock()
	if w := index[name]; w != nil {
		return s.withSiteBody(w), nil
	}
	return store.Wake{}, store.ErrNotFound
}

// CommitWakes implements [store.Wakes].
func (s *Store) CommitWakes(ctx context.Context, changes []store.Change) ([]bool, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	if err := s.checkChanges(changes); err != nil {
		return nil, err
	}
	return s.apply(changes), nil
}

// current returns the wake that a change is to, or nil if the change is a conflict.
func (s *Store) current(c *store.Change) *wake {
	if w := s.wakes[c.Wake.ID]; w != nil && w.Version == c.Wake.Version {
		return w
	}
	return nil
}

// checkChanges refuses changes that would give a target one event twice. It comes
// before the first write, to keep a commit atomic.
func (s *Store) checkChanges(changes []store.Change) error {
	for _, c := range changes {
		w := s.current(&c)
		if w == nil {
			continue
		}
		for i, e := range rows.Copies(&c) {
			if _, taken := w.find(e.Sequence, e.Target); taken || slices.Contains(c.Targets[:i], e.Target) {
				return fmt.Errorf("wake %q already has an event %d for target %q", w.ID, e.Sequence, e.Target)
			}
		}
	}
	return nil
}

func (s *Store) apply(changes []store.Change) []bool {
	applied := make([]bool, len(changes))
	for i, c := range changes {
		w := s.current(&c)
		if w == nil {
			continue
		}
		for _, e := range rows.Copies(&c) {
			s.addEvent(w, &e)
		}
		s.save(w, c.Wake)
		applied[i] = true
	}
	return applied
}

// Prune implements [store.Wakes].
func (s *Store) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	if err := s.lock(ctx); err != nil {
		return 0, err
	}
	defer s.mu.Unlock()
	ids := slices.Collect(s.prunable.through(before.Add(-time.Microsecond)))
	ids = ids[:min(len(ids), max(limit, 0))]
	for _, id := range ids {
		w := s.wakes[id]
		for _, e := range w.events {
			s.allEvents.Delete(e)
			s.events[e.State].Delete(e)
		}
		delete(s.wakes, id)
		delete(s.keys, w.Key)
		s.byID.Delete(w)
		s.byState[w.State].Delete(w)
		s.bySite.Delete(w)
		s.dueWakes.remove(id)
		s.prunable.remove(id)
	}
	return len(ids), nil
}
