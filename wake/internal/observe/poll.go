package observe

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	// An area is searched again after searchEvery, or after a day if it has no
	// airport. An airport that two searches in a row have missed is dropped: a small
	// one may be closed at the hour of one search.
	searchEvery = 7 * day
	forgetAfter = 2*searchEvery - day

	// restFor is how long an observer is left alone after it fails, whichever airport is due.
	restFor = time.Hour

	// catchUpWithin is how long a wake whose rules read an airport's past hours waits for them.
	catchUpWithin = 10 * time.Second

	// overlap is how far before an airport's latest hour the next request begins,
	// to take in corrections and late reports.
	overlap = 3 * time.Hour
)

// mayAsk reports whether [Tracker.Work] may ask the observer now.
func (t *Tracker) mayAsk() bool {
	left := t.restUntil.Sub(t.now())
	return t.observer != nil && (left <= 0 || left > restFor) // or the clock was set back
}

func (t *Tracker) rest(ctx context.Context, failure error) {
	if ctx.Err() == nil {
		t.Log.WarnContext(ctx, "no observations; checks go on without them", "error", failure)
	}
	t.restUntil = t.now().Add(restFor)
}

// search finds the airports that are reporting around a site, unless that was done lately.
func (t *Tracker) search(ctx context.Context, site forecast.Site) error {
	now, key := t.now(), areaKey(site)
	current := func(a areaRecord) bool {
		return timeutil.Recent(a.Searched, now, searchEvery) && (len(a.Stations) > 0 || timeutil.Recent(a.Searched, now, day))
	}
	for _, fresh := range []bool{false, true} {
		if area, err := loadRecent[areaRecord](ctx, t, key, fresh); err != nil || current(area) {
			return err
		}
	}
	if !t.mayAsk() {
		return nil
	}
	southWest, northEast := site.StationBox()
	found, failure := t.Client.Stations(ctx, southWest, northEast)
	if failure != nil {
		t.rest(ctx, failure)
		return nil
	}
	return update(ctx, t, key, now.Add(keepLearned), func(a *areaRecord) { a.add(found, now) })
}

func (a *areaRecord) add(found []forecast.Station, now time.Time) {
	byID, seen := map[string]forecast.Station{}, map[string]time.Time{}
	for _, s := range a.Stations {
		if now.Sub(a.Seen[s.ID]) < forgetAfter {
			byID[s.ID], seen[s.ID] = s, a.Seen[s.ID]
		}
	}
	for _, s := range found {
		byID[s.ID], seen[s.ID] = s, now
	}
	*a = areaRecord{Searched: now, Seen: seen}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		a.Stations = append(a.Stations, byID[id])
	}
}

func (t *Tracker) pollOrRest(ctx context.Context, id string, due func(*stationRecord) bool) error {
	failure, err := t.poll(ctx, id, due, nil)
	// A refusal is about one airport, such as a mistyped one, and must not hold up the others.
	if cause, ok := errors.AsType[*forecast.Error](failure); ok && cause.Kind != forecast.Permanent {
		t.rest(ctx, failure)
	} else if ok {
		t.Log.WarnContext(ctx, "the observer refused a station", "station", id, "error", failure)
	}
	return err
}

// poll asks for an airport's new hours, if due says so of its stored record, and
// stores them. The record is marked first, so that only one engine asks. q is
// the query that waits for the hours, if any does. failure is the observer's, and err the store's.
func (t *Tracker) poll(ctx context.Context, id string, due func(*stationRecord) bool, q *forecast.Query) (failure, err error) {
	key, now := airportKey(id), t.now()
	var before stationRecord
	var won bool
	err = t.updateRecord(ctx, key, func(r *stationRecord) {
		if before, won = *r, due(r); won {
			r.Tried = now
		}
	})
	if err != nil || !won {
		return nil, err
	}
	from := timeutil.Later(before.LastHour.Add(-overlap), now.Add(-timeutil.Hours(rule.MaxSpanHours)))
	if reach := t.observer.Info().Horizon; reach > 0 {
		from = timeutil.Later(from, now.Add(-reach))
	}
	measured, failure := t.measure(ctx, id, from, q)
	if failure != nil {
		return failure, t.updateRecord(ctx, key, func(r *stationRecord) {
			if cause, ok := errors.AsType[*forecast.Error](failure); ok && cause.Kind == forecast.OverBudget {
				r.Tried = before.Tried // it was not asked, and a check may ask on its own budget
			} else {
				r.Failure = failure.Error()
			}
		})
	}
	stored, err := t.storeHours(ctx, key, measured)
	if err != nil {
		return nil, err
	}
	return nil, t.teach(ctx, key, stored, now.Add(-settleFor))
}

func (t *Tracker) measure(ctx context.Context, id string, from time.Time, q *forecast.Query) (forecast.Measurements, error) {
	if q == nil {
		return t.Client.Measurements(ctx, t.observer, id, from, t.now())
	}
	ctx, cancel := timeutil.WithTimeout(ctx, t.Clock, catchUpWithin)
	defer cancel()
	return t.Client.MeasurementsFor(ctx, *q, t.observer, id, from, t.now())
}
