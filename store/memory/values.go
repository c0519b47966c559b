package memory

import (
	"bytes"
	"context"
	"math"
	"time"
)

// expiring is a map whose entries have an expiry.
type expiring[V any] struct {
	entries map[string]V
	expiry  *timeline
}

func newExpiring[V any]() expiring[V] {
	return expiring[V]{entries: map[string]V{}, expiry: newTimeline()}
}

func (e expiring[V]) remove(name string) {
	delete(e.entries, name)
	e.expiry.remove(name)
}

func (e expiring[V]) sweep(now time.Time) {
	for _, name := range e.expiry.through(now, math.MaxInt) {
		e.remove(name)
	}
}

// Take implements [store.Store].
func (s *Store) Take(ctx context.Context, name string, limit int, expires time.Time) (count int, taken bool, err error) {
	if err := s.lock(ctx); err != nil {
		return 0, false, err
	}
	defer s.mu.Unlock()
	count = s.counters.entries[name]
	if count >= limit {
		return count, false, nil
	}
	if count == 0 {
		s.counters.expiry.set(name, expires)
	}
	s.counters.entries[name]++
	return count + 1, true, nil
}

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, key string, now time.Time) ([]byte, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	return clone(s.value(key, now)), nil
}

func (s *Store) value(key string, now time.Time) []byte {
	if s.values.expiry.at[key].micros <= now.UnixMicro() {
		return nil
	}
	return s.values.entries[key]
}

// Swap implements [store.Store].
func (s *Store) Swap(ctx context.Context, key string, old, next []byte, now, expires time.Time) (bool, error) {
	if err := s.lock(ctx); err != nil {
		return false, err
	}
	defer s.mu.Unlock()
	if !bytes.Equal(s.value(key, now), old) {
		return false, nil
	}
	if len(next) == 0 {
		s.values.remove(key)
	} else {
		s.values.entries[key] = clone(next)
		s.values.expiry.set(key, expires)
	}
	return true, nil
}

// Sweep implements [store.Store].
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	s.values.sweep(now)
	s.counters.sweep(now)
	return nil
}
