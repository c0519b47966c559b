package wake

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
)

const keepBeat = 7 * 24 * time.Hour

// beats tells when each site was first fetched. Its wakes time their routine
// checks from then, whenever they were registered, and so share their fetches.
type beats struct {
	store store.Store
	known *lru.Cache[forecast.Site, time.Time]
}

func newBeats(s store.Store) *beats {
	return &beats{s, newLRU[forecast.Site, time.Time](8 * sitesInMemory)}
}

// of returns the beat of f's site, starting one if it has none. If the store
// fails it returns the zero time, which costs no more than an unshared fetch.
func (b *beats) of(ctx context.Context, f *forecast.Forecast, now time.Time) time.Time {
	cell := f.Site.Cell()
	beat, ok := b.known.Get(cell)
	if ok && now.Sub(beat) < keepBeat {
		return beat
	}
	key := "beat/" + cell.String()
	if beat = loadTime(ctx, b.store, key, now); beat.IsZero() {
		beat = f.FetchedAt.Truncate(time.Microsecond)
		if won, err := b.store.Swap(ctx, key, nil, formatTime(beat), now, beat.Add(keepBeat)); err != nil || !won {
			return loadTime(ctx, b.store, key, now)
		}
	}
	b.known.Add(cell, beat)
	return beat
}

// loadTime returns the time under a key, or zero if none can be read.
func loadTime(ctx context.Context, s store.Store, key string, now time.Time) time.Time {
	stored, _ := s.Load(ctx, key, now)
	t, _ := time.Parse(time.RFC3339Nano, string(stored))
	return t
}

func formatTime(t time.Time) []byte { return t.AppendFormat(nil, time.RFC3339Nano) }
