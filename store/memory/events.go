package memory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/store"
)

// find returns where in w.events the sequence is, or would go.
func (w *wake) find(sequence int) (int, bool) {
	return slices.BinarySearchFunc(w.events, sequence, func(e *store.Event, sequence int) int {
		return cmp.Compare(e.Sequence, sequence)
	})
}

// firstPending returns the only event of w that may be claimed, or nil.
func (w *wake) firstPending() *store.Event {
	for _, e := range w.events {
		if e.State == store.Pending {
			return e
		}
	}
	return nil
}

func snapshot(e *store.Event) store.Event {
	out := *e
	out.Body, out.History = clone(e.Body), clone(e.History)
	return out
}

func (s *Store) addEvent(w *wake, given store.Event) {
	e := snapshot(&given)
	e.WakeID, e.CreatedAt, e.Due, e.Version = w.ID, kept(e.CreatedAt), kept(e.Due), 1
	i, _ := w.find(e.Sequence)
	w.events = slices.Insert(w.events, i, &e)
	s.allEvents.Set(&e)
	treeFor(s.events, e.State, eventLess).Set(&e)
}

// review puts w where its events place it on each timeline.
func (s *Store) review(w *wake) {
	var due, oldest time.Time
	if e := w.firstPending(); e != nil {
		due, oldest = e.Due, e.CreatedAt
	}
	settled := w.SettledAt
	for _, e := range w.events {
		if e.State != store.Delivered {
			settled = time.Time{}
		}
		if e.State == store.Pending && e.CreatedAt.Before(oldest) {
			oldest = e.CreatedAt
		}
	}
	s.dueEvents.schedule(w.ID, due)
	s.waiting.schedule(w.ID, oldest)
	s.prunable.schedule(w.ID, settled)
}

// Events implements [store.Store].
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
	after := &store.Event{WakeID: q.AfterWakeID, Sequence: q.AfterSequence}
	if q.WakeID > q.AfterWakeID {
		after = &store.Event{WakeID: q.WakeID}
	}
	var page []store.Event
	tree.Ascend(after, func(e *store.Event) bool {
		if q.WakeID != "" && e.WakeID != q.WakeID {
			return false
		}
		if eventLess(after, e) {
			page = append(page, snapshot(e))
		}
		return len(page) < q.Limit
	})
	return page, nil
}

// ClaimEvents implements [store.Store].
func (s *Store) ClaimEvents(ctx context.Context, c store.Claim) ([]store.Event, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	ids := s.dueEvents.through(c.Now, c.Limit)
	claimed := slices.Grow([]store.Event(nil), len(ids))
	for _, id := range ids {
		e := s.wakes[id].firstPending()
		e.Version++
		claimed = append(claimed, snapshot(e))
		e.Due = kept(c.Until)
		s.dueEvents.schedule(id, e.Due)
	}
	return claimed, nil
}

// CommitEvents implements [store.Store].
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
		at, ok := w.find(next.Sequence)
		if !ok || w.events[at].Version != next.Version {
			continue
		}
		e := w.events[at]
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

// CountEvents implements [store.Counter].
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
