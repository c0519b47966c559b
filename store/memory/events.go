package memory

import (
	"context"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

// find returns where in w.events a target's event is, or would go.
func (w *wake) find(sequence int, target string) (int, bool) {
	return slices.BinarySearchFunc(w.events, &store.Event{WakeID: w.ID, Sequence: sequence, Target: target}, compareEvents)
}

func snapshot(e *store.Event) store.Event {
	out := *e
	out.Body, out.History = clone(e.Body), clone(e.History)
	return out
}

func (s *Store) addEvent(w *wake, given *store.Event) {
	e := snapshot(given)
	e.Owner = w.Owner
	e.CreatedAt, e.Due, e.Version = kept(e.CreatedAt), kept(e.Due), 1
	i, _ := w.find(e.Sequence, e.Target)
	w.events = slices.Insert(w.events, i, &e)
	s.allEvents.Set(&e)
	treeFor(s.events, e.State, eventLess).Set(&e)
}

// review puts w where its events place it on each timeline.
func (s *Store) review(w *wake) {
	var oldest time.Time
	var blocked []string // targets that have an earlier pending event
	settled := w.SettledAt
	for _, e := range w.events {
		if e.State == store.Pending || e.State == store.Failed {
			settled = time.Time{}
		}
		if e.State != store.Pending {
			continue
		}
		if oldest.IsZero() || e.CreatedAt.Before(oldest) {
			oldest = e.CreatedAt
		}
		if slices.Contains(blocked, e.Target) {
			s.dueEvents.Delete(e)
			continue
		}
		blocked = append(blocked, e.Target)
		if !e.Due.IsZero() {
			s.dueEvents.Set(e)
		}
	}
	s.waiting.schedule(w.ID, oldest)
	s.prunable.schedule(w.ID, settled)
}

// Events implements [store.Outbox].
func (s *Store) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	tree := s.allEvents
	if q.State != "" {
		tree = s.events[q.State]
	}
	if tree == nil || q.Limit < 1 {
		return nil, nil
	}
	after := &store.Event{WakeID: q.AfterWakeID, Sequence: q.AfterSequence, Target: q.AfterTarget}
	if q.WakeID > q.AfterWakeID {
		after = &store.Event{WakeID: q.WakeID}
	}
	var page []store.Event
	tree.Ascend(after, func(e *store.Event) bool {
		if q.WakeID != "" && e.WakeID != q.WakeID {
			return false
		}
		if eventLess(after, e) && (q.WakeID == "" || e.Sequence >= q.FromSequence) {
			page = append(page, snapshot(e))
		}
		return len(page) < q.Limit
	})
	return page, nil
}

// ClaimEvents implements [store.Outbox].
func (s *Store) ClaimEvents(ctx context.Context, c store.Claim, skip store.Skip) ([]store.Event, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	var due []*store.Event
	s.dueEvents.Scan(func(e *store.Event) bool {
		if e.Due.After(c.Now) || len(due) >= c.Limit {
			return false
		}
		if !slices.Contains(skip.Targets, e.Target) && !slices.Contains(skip.Routes, store.Route{Owner: e.Owner, Target: e.Target}) {
			due = append(due, e)
		}
		return true
	})
	claimed := slices.Grow([]store.Event(nil), len(due))
	for _, e := range due {
		e.Version++
		claimed = append(claimed, snapshot(e))
		s.dueEvents.Delete(e)
		if e.Due = kept(c.Until); !e.Due.IsZero() {
			s.dueEvents.Set(e)
		}
	}
	return claimed, nil
}

// CommitEvents implements [store.Outbox].
func (s *Store) CommitEvents(ctx context.Context, events []store.Event) ([]bool, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	applied := make([]bool, len(events))
	for i, next := range events {
		w := s.wakes[next.WakeID]
		if w == nil {
			continue
		}
		at, ok := w.find(next.Sequence, next.Target)
		if !ok || w.events[at].Version != next.Version {
			continue
		}
		e := w.events[at]
		s.dueEvents.Delete(e)
		if next.State != e.State {
			s.events[e.State].Delete(e)
			treeFor(s.events, next.State, eventLess).Set(e)
		}
		e.State, e.Due, e.History = next.State, kept(next.Due), clone(next.History)
		e.Version++
		s.review(w)
		applied[i] = true
	}
	return applied, nil
}

// CountEvents implements [store.Outbox].
func (s *Store) CountEvents(ctx context.Context) (store.Backlog, error) {
	if err := s.lock(ctx); err != nil {
		return store.Backlog{}, err
	}
	defer s.mu.Unlock()
	return store.Backlog{
		Pending: treeFor(s.events, store.Pending, eventLess).Len(),
		Failed:  treeFor(s.events, store.Failed, eventLess).Len(),
		Oldest:  s.waiting.earliest(),
	}, nil
}

// AddEvent implements [store.Outbox].
func (s *Store) AddEvent(ctx context.Context, e store.Event) (bool, error) {
	if err := s.lock(ctx); err != nil {
		return false, err
	}
	defer s.mu.Unlock()
	w := s.wakes[e.WakeID]
	if w == nil {
		return false, nil
	}
	_, taken := w.find(e.Sequence, e.Target)
	if !taken {
		s.addEvent(w, &e)
		s.review(w)
	}
	return !taken, nil
}

// PruneEvents implements [store.Outbox]. It looks at every event in the state.
func (s *Store) PruneEvents(ctx context.Context, state store.EventState, before time.Time, limit int) (pruned int, err error) {
	if err := s.lock(ctx); err != nil {
		return 0, err
	}
	defer s.mu.Unlock()
	for _, e := range treeFor(s.events, state, eventLess).Items() {
		if pruned < limit && state != store.Pending && e.CreatedAt.Before(before) {
			w := s.wakes[e.WakeID]
			w.events = slices.DeleteFunc(w.events, func(other *store.Event) bool { return other == e })
			s.allEvents.Delete(e)
			s.events[state].Delete(e)
			s.review(w)
			pruned++
		}
	}
	return pruned, nil
}
