package memory

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/internal/rows"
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
	for _, name := range slices.Collect(e.expiry.through(now)) {
		e.remove(name)
	}
}

// Take implements [store.Values].
func (s *Store) Take(ctx context.Context, name string, n, limit int, expires time.Time) (count int, taken bool, err error) {
	if err := s.lock(ctx); err != nil {
		return 0, false, err
	}
	defer s.mu.Unlock()
	count, exists := s.counters.entries[name]
	if !rows.CanTake(count, n, limit) {
		return count, false, nil
	}
	if !exists {
		s.counters.expiry.set(name, expires)
	}
	s.counters.entries[name] += n
	return count + n, true, nil
}

// Load implements [store.Values].
func (s *Store) Load(ctx context.Context, key string, now time.Time) ([]byte, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	return clone(s.value(key, now)), nil
}

// LoadAll implements [store.Values].
func (s *Store) LoadAll(ctx context.Context, keys []string, now time.Time) ([][]byte, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	values := make([][]byte, len(keys))
	for i, key := range keys {
		values[i] = clone(s.value(key, now))
	}
	return values, nil
}

// Keys implements [store.Values]. It looks at every key.
func (s *Store) Keys(ctx context.Context, prefix, after string, now time.Time, limit int) (keys []string, err error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	for key := range s.values.entries {
		if strings.HasPrefix(key, prefix) && key > after && s.value(key, now) != nil {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys[:min(len(keys), max(limit, 0))], nil
}

func (s *Store) setValue(v store.Value) {
	s.values.entries[v.Key] = clone(v.Data)
	s.values.expiry.set(v.Key, v.Expires)
}

func (s *Store) value(key string, now time.Time) []byte {
	if s.values.expiry.at[key].micros <= now.UnixMicro() {
		return nil
	}
	return s.values.entries[key]
}

// Swap implements [store.Values].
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
		s.setValue(store.Value{Key: key, Data: next, Expires: expires})
	}
	return true, nil
}

// Sweep implements [store.Values].
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	s.values.sweep(now)
	s.counters.sweep(now)
	return nil
}
