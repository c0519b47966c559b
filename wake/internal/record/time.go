package record

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/store"
)

// Now returns the time as the stores keep it: in UTC, to the microsecond.
func Now(clock clockwork.Clock) time.Time { return clock.Now().UTC().Truncate(time.Microsecond) }

// EncodeTime returns a time as a value for [store.Store.Swap].
func EncodeTime(t time.Time) []byte { return t.AppendFormat(nil, time.RFC3339Nano) }

// LoadTime returns the time stored under a key, or zero if none can be read.
func LoadTime(ctx context.Context, s store.Store, key string, now time.Time) time.Time {
	stored, _ := s.Load(ctx, key, now)
	t, _ := time.Parse(time.RFC3339Nano, string(stored))
	return t
}
