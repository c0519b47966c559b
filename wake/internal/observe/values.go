package observe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
)

// keyPrefix begins every key. A change to a value's layout that an older engine
// would misread needs a new number.
const keyPrefix = "station/1/"

// recentFor is how long a check may go on using a value that another engine has changed.
const recentFor = time.Minute

type recentValue struct {
	value any
	at    time.Time
}

// load reads the JSON value under a key. If there is none it returns the zero T.
func load[T any](ctx context.Context, t *Tracker, key string) (value T, err error) {
	data, err := t.Store.Load(ctx, keyPrefix+key, t.now())
	if err != nil {
		return value, err
	}
	value = decode[T](data)
	return value, nil
}

// loadRecent is like [load], but may answer from memory unless fresh is set. The
// caller must not change the result.
func loadRecent[T any](ctx context.Context, t *Tracker, key string, fresh bool) (T, error) {
	now := t.now()
	if last, ok := t.recent.Get(key); ok && !fresh && timeutil.Recent(last.at, now, recentFor) {
		return last.value.(T), nil
	}
	value, err := load[T](ctx, t, key)
	if err == nil {
		t.recent.Add(key, recentValue{value, now})
	}
	return value, err
}

// decode takes a damaged value for none, so that the value is gathered anew.
func decode[T any](data []byte) (value T) {
	if json.Unmarshal(data, &value) != nil {
		var none T
		return none
	}
	return value
}

// update changes the JSON value under a key. change may be called several times.
func update[T any](ctx context.Context, t *Tracker, key string, expires time.Time, change func(*T)) error {
	defer t.recent.Remove(key)
	return t.swap(ctx, key, expires, func(old []byte) ([]byte, error) {
		value := decode[T](old)
		change(&value)
		return json.Marshal(value)
	})
}

// swap replaces the bytes under a key with what next makes of them, and starts
// again if another engine wrote in between.
func (t *Tracker) swap(ctx context.Context, key string, expires time.Time, next func(old []byte) ([]byte, error)) error {
	for swapped := false; !swapped; {
		old, err := t.Store.Load(ctx, keyPrefix+key, t.now())
		var data []byte
		if err == nil {
			data, err = next(old)
		}
		if swapped = bytes.Equal(old, data); err == nil && !swapped {
			swapped, err = t.Store.Swap(ctx, keyPrefix+key, old, data, t.now(), expires)
		}
		if err != nil {
			return fmt.Errorf("store what stations measured: %w", err)
		}
	}
	return nil
}
