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

// Create implements [store.Creator].
func (s *Store) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	if err := s.lock(ctx); err != nil {
		return store.Wake{}, err
	}
	defer s.mu.Unlock()
	if first := s.keys[w.Key]; first != nil {
		return first.snapshot(), nil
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
	w.State, w.Due, w.SettledAt, w.Body = next.State, kept(next.Due), kept(next.SettledAt), clone(next.Body)
	w.Priority, w.Attention, w.Unindexed = next.Priority, next.Attention, next.Unindexed
	w.Tags, w.SearchText, w.WindowStart = append([]string(nil), next.Tags...), next.SearchText, kept(next.WindowStart)
	w.Version++
	s.dueWakes.scheduleRanked(w.ID, w.Due, w.Priority)
	s.review(w)
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, id string) (store.Wake, error) {
	return s.find(ctx, s.wakes, id)
}

// GetByKey implements [store.Store].
func (s *Store) GetByKey(ctx context.Context, key string) (store.Wake, error) {
	return s.find(ctx, s.keys, key)
}

func (s *Store) find(ctx context.Context, index map[string]*wake, name string) (store.Wake, error) {
	if err := s.lock(ctx); err != nil {
		return store.Wake{}, err
	}
	defer s.mu.Unlock()
	if w := index[name]; w != nil {
		return w.snapshot(), nil
	}
	return store.Wake{}, store.ErrNotFound
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, q store.WakeQuery) ([]store.Wake, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	tree := s.byID
	if q.State != "" {
		tree = s.byState[q.State]
	}
	var page []store.Wake
	visit := func(w *wake) bool {
		if w.ID != q.Before {
			page = append(page, w.snapshot())
		}
		return len(page) < q.Limit
	}
	switch {
	case tree == nil || q.Limit < 1:
	case q.Before == "":
		tree.Reverse(visit)
	default:
		tree.Descend(&wake{Wake: store.Wake{ID: q.Before}}, visit)
	}
	return page, nil
}

// ClaimWakes implements [store.Store].
func (s *Store) ClaimWakes(ctx context.Context, c store.Claim) ([]store.Wake, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	ids := s.dueWakes.through(c.Now, c.Limit)
	claimed := slices.Grow([]store.Wake(nil), len(ids))
	for _, id := range ids {
		w := s.wakes[id]
		w.Version++
		claimed = append(claimed, w.snapshot())
		w.Due = kept(c.Until)
		s.dueWakes.scheduleRanked(id, w.Due, w.Priority)
	}
	return claimed, nil
}

// CommitWakes implements [store.Store].
func (s *Store) CommitWakes(ctx context.Context, changes []store.Change) ([]bool, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	// Whatever can fail comes before the first write, to keep the call atomic.
	applied := make([]bool, len(changes))
	for i, c := range changes {
		w := s.wakes[c.Wake.ID]
		applied[i] = w != nil && w.Version == c.Wake.Version
		if applied[i] && c.Event != nil {
			if err := w.checkNewEvents(&c); err != nil {
				return nil, err
			}
		}
	}
	for i, c := range changes {
		if !applied[i] {
			continue
		}
		w := s.wakes[c.Wake.ID]
		if c.Event != nil {
			for _, target := range rows.Targets(&c) {
				s.addEvent(w, c.Event, target)
			}
		}
		s.save(w, c.Wake)
	}
	return applied, nil
}

// Prune implements [store.Store].
func (s *Store) Prune(ctx context.Context, before time.Time, limit int) (int, error) {
	if err := s.lock(ctx); err != nil {
		return 0, err
	}
	defer s.mu.Unlock()
	ids := s.prunable.through(before.Add(-time.Microsecond), limit)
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
		s.dueWakes.remove(id)
		s.prunable.remove(id)
	}
	return len(ids), nil
}

// CountWakes implements [store.Counter].
func (s *Store) CountWakes(ctx context.Context, states ...string) (int, error) {
	if err := s.lock(ctx); err != nil {
		return 0, err
	}
	defer s.mu.Unlock()
	n := 0
	for state, tree := range s.byState {
		if slices.Contains(states, state) {
			n += tree.Len()
		}
	}
	return n, nil
}
