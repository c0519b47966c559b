package forecast

import (
	"bytes"
	"encoding/json"
	"slices"
	"sort"
	"time"

	"github.com/klauspost/compress/s2"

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

// A stored entry is a line of JSON, the storedHeader, and then each of its series
// packed; all compressed. A change to it needs a new number in [cacheKey.String].
type storedHeader struct {
	Forecast   Forecast // without its hours, or its members'
	FreshUntil time.Time
}

// series returns every list of hours that an entry holds.
func series(f *Forecast, history *[]rule.Hour) []*[]rule.Hour {
	all := []*[]rule.Hour{history, &f.Hours}
	for i := range f.Members {
		all = append(all, &f.Members[i].Hours)
	}
	return all
}

// encode returns nil for an entry that cannot be stored.
func (e *entry) encode() []byte {
	header, history := storedHeader{Forecast: *e.forecast, FreshUntil: e.freshUntil}, e.history
	header.Forecast.Members = slices.Clone(header.Forecast.Members)
	var body []byte
	for _, hours := range series(&header.Forecast, &history) {
		body = rule.PackHours(body, *hours)
		*hours = nil
	}
	text, err := json.Marshal(header)
	if err != nil {
		return nil
	}
	return slices.Clone(s2.Encode(nil, slices.Concat(text, []byte("\n"), body)))
}

// decodeEntry returns nil for data that it cannot read, which is then fetched anew.
// The members are most of an entry, so they are left out of one that is stale by now
// and that no reply can refer back to. For the zero time they never are.
func decodeEntry(stored []byte, now time.Time) *entry {
	data, err := s2.Decode(nil, stored)
	if err != nil {
		return nil
	}
	text, body, _ := bytes.Cut(data, []byte("\n"))
	var header storedHeader
	if json.Unmarshal(text, &header) != nil {
		return nil
	}
	if f := &header.Forecast; now.After(header.FreshUntil) && f.Tag == "" && f.IssuedAt.IsZero() && f.Expires.IsZero() {
		f.Members = nil
	}
	var history []rule.Hour
	for _, hours := range series(&header.Forecast, &history) {
		if *hours, body, err = rule.UnpackHours(body); err != nil {
			return nil
		}
	}
	e := newEntry(&header.Forecast, history, header.FreshUntil)
	e.stored = stored
	return e
}
