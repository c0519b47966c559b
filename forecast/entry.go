package forecast

import (
	"bytes"
	"encoding"
	"encoding/gob"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

const (
	keepHistoryFor = 7 * 24 * time.Hour
	clockSkew      = 5 * time.Minute
)

// entry is a cached forecast. A nil entry serves nothing.
type entry struct {
	forecast   *Forecast
	held       rule.Metrics // those with a value in some hour
	history    []rule.Hour  // from earlier forecasts, before the first of this one
	freshUntil time.Time
	keepUntil  time.Time
}

func newEntry(f *Forecast, history []rule.Hour, freshUntil time.Time) *entry {
	e := &entry{forecast: f, history: history, freshUntil: freshUntil}
	for i := range f.Hours {
		e.held |= f.Hours[i].Metrics()
	}
	return e
}

func (e *entry) fresh(now time.Time) bool {
	return e != nil && now.Before(e.freshUntil) && e.forecast.FetchedAt.Sub(now) < clockSkew && e.forecast.vet(now) == nil
}

func (e *entry) covers(scope Scope) bool {
	return e != nil && (e.forecast.Complete || e.forecast.Scope.holds(scope))
}

func (e *entry) serves(scope Scope, now time.Time) bool { return e.fresh(now) && e.covers(scope) }

func (e *entry) withoutHistory() *entry {
	lean := *e
	lean.history = nil
	return &lean
}

// followedBy returns the entry to keep once f has been fetched. keep is the
// source's limit on storage, or zero.
func (e *entry) followedBy(f *Forecast, keep time.Duration) *entry {
	now := f.FetchedAt
	freshFor := min(max(shareFor, f.Expires.Sub(now)), keepFor)
	if e.covers(f.Scope) && !f.IssuedAt.IsZero() && f.IssuedAt.Before(e.forecast.IssuedAt) && !e.forecast.IssuedAt.After(now) {
		newer := *e.forecast // a lagging mirror must not replace it
		newer.Expires = f.Expires
		f = &newer
	}
	if keep > 0 {
		next := newEntry(f, nil, now.Add(min(freshFor, keep)))
		next.keepUntil = f.FetchedAt.Add(keep)
		return next
	}
	var history []rule.Hour
	if e != nil {
		history = slices.DeleteFunc(slices.Concat(e.history, e.forecast.Hours), func(h rule.Hour) bool {
			return !h.Start.Before(f.Hours[0].Start) || now.Sub(h.Start) > keepHistoryFor
		})
	}
	next := newEntry(f, history, now.Add(freshFor))
	next.keepUntil = now.Add(keepFor)
	return next
}

// storedEntry is an entry as the store holds it. A change to it needs a new
// number in [cacheKey.String].
type storedEntry struct {
	Forecast   *Forecast
	History    []rule.Hour
	FreshUntil time.Time
}

// gob keeps an hour's values only through this.
var _ encoding.BinaryMarshaler = rule.Hour{}

func (e *entry) encode() []byte {
	var buf bytes.Buffer
	if gob.NewEncoder(&buf).Encode(storedEntry{e.forecast, e.history, e.freshUntil}) != nil {
		return nil
	}
	return buf.Bytes()
}

// decodeEntry returns nil for data that it cannot read, which is then fetched anew.
func decodeEntry(data []byte) *entry {
	var stored storedEntry
	if len(data) == 0 || gob.NewDecoder(bytes.NewReader(data)).Decode(&stored) != nil || stored.Forecast == nil {
		return nil
	}
	return newEntry(stored.Forecast, stored.History, stored.FreshUntil)
}
