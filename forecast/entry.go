package forecast

import (
	"slices"
	"sort"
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
	stored     []byte // what the store holds for it, if that is known
}

func newEntry(f *Forecast, history []rule.Hour, freshUntil time.Time) *entry {
	return &entry{forecast: f, held: rule.MetricsIn(f.Hours), history: history, freshUntil: freshUntil}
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
	lean.history, lean.stored = nil, nil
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
		history = slices.Concat(pastHours(e.history, f), pastHours(e.forecast.Hours, f))
	}
	next := newEntry(f, history, now.Add(freshFor))
	next.keepUntil = now.Add(keepFor)
	return next
}

// pastHours returns the hours that are worth keeping as history before f.
func pastHours(hours []rule.Hour, f *Forecast) []rule.Hour {
	from := func(t time.Time) int {
		return sort.Search(len(hours), func(i int) bool { return !hours[i].Start.Before(t) })
	}
	end := from(f.Hours[0].Start)
	return hours[min(from(f.FetchedAt.Add(-keepHistoryFor)), end):end]
}
