package observe

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
)

const (
	wantsKey = "wanted"

	// maxWants is far more airports than the budget for lookups can follow.
	maxWants = 5000

	// An airport is followed for this long after the last forecast that is to be
	// compared with it, or after the last window that awaits its outcome.
	followFor = 4 * day

	// An airport is asked once a day, when the UTC day that a learner takes has
	// settled. A window that awaits its outcome brings that forward, but an airport
	// is never asked again sooner than pollGap.
	dailyAt = 2 * time.Hour
	pollGap = 6 * time.Hour

	lookEvery = time.Minute // for airports that other engines have added
)

// want is an airport whose hours are needed. The wants are stored, since the
// wake that needs an outcome has settled long before its window has passed.
type want struct {
	Airport string `json:"airport,omitempty"`

	// Site stands in for Airport until the site's area has been searched.
	Site      *forecast.Site `json:"site,omitempty"`
	Elevation *float64       `json:"elevation,omitempty"`

	Until    time.Time   `json:"until"`
	Outcomes []time.Time `json:"outcomes,omitempty"` // when windows will have settled, ascending
	Next     time.Time   `json:"next,omitzero"`      // it is not due before this
}

// wantFor returns a note's want, as far as it is known without the store.
func (t *Tracker) wantFor(n note) (w want) {
	w.Until = timeutil.RoundUp(timeutil.Later(t.now(), n.outcomeAt), day).Add(followFor)
	if !n.outcomeAt.IsZero() {
		w.Outcomes = []time.Time{n.outcomeAt}
	}
	if id, ok := forecast.AirportID(n.Name); ok {
		w.Airport = id
	} else if n.Name == "" && w.Outcomes != nil {
		w.Site, w.Elevation = new(n.Site.Cell()), n.elevation
	}
	return w
}

func (w *want) key() string {
	if w.Site != nil {
		return w.Site.String()
	}
	return w.Airport
}

// dueAt returns when an airport is next to be asked.
func (w *want) dueAt(r *stationRecord) time.Time {
	due := timeutil.RoundUp(r.Updated.Add(time.Second-dailyAt), day).Add(dailyAt)
	if i := slices.IndexFunc(w.Outcomes, r.Updated.Before); i >= 0 {
		due = timeutil.Earlier(due, w.Outcomes[i])
	}
	return timeutil.Later(due, r.Tried.Add(pollGap))
}

// changeWants applies a change to the stored wants, and drops those that have lapsed.
func (t *Tracker) changeWants(ctx context.Context, change func(map[string]want)) error {
	now := t.now()
	return update(ctx, t, wantsKey, now.Add(keepLearned), func(wants *map[string]want) {
		if *wants == nil {
			*wants = map[string]want{}
		}
		change(*wants)
		for key, w := range *wants {
			if w.Until.Before(now) {
				delete(*wants, key)
			}
		}
	})
}

func (t *Tracker) addWants(ctx context.Context, added []want) error {
	if added = slices.DeleteFunc(added, func(w want) bool { return w.key() == "" }); len(added) == 0 || t.observer == nil {
		return nil
	}
	defer t.wantsAdded.Store(true)
	return t.changeWants(ctx, func(wants map[string]want) { join(wants, added, t.now()) })
}

func join(wants map[string]want, added []want, now time.Time) {
	for _, w := range added {
		old, ok := wants[w.key()]
		if !ok && len(wants) >= maxWants {
			continue
		}
		w.Next = old.Next
		if len(w.Outcomes) > 0 {
			w.Next = timeutil.Earlier(w.Next, w.Outcomes[0])
		}
		w.Until = timeutil.Later(w.Until, old.Until)
		w.Outcomes = slices.DeleteFunc(slices.Concat(w.Outcomes, old.Outcomes), now.Add(-day).After)
		slices.SortFunc(w.Outcomes, time.Time.Compare)
		w.Outcomes = slices.CompactFunc(w.Outcomes, time.Time.Equal)
		wants[w.key()] = w
	}
}

// pollDue asks each wanted airport that is due for its hours.
func (t *Tracker) pollDue(ctx context.Context) error {
	now := t.now()
	added := t.wantsAdded.Swap(false)
	if t.observer == nil || !added && now.Before(t.nextPoll) && t.nextPoll.Sub(now) <= lookEvery {
		return nil
	}
	t.nextPoll = now.Add(lookEvery)
	wants, err := load[map[string]want](ctx, t, wantsKey)
	if err != nil {
		return err
	}
	done := map[string]want{}
	for key, w := range wants {
		if w.Next.After(now) || w.Until.Before(now) {
			continue
		}
		if !t.mayAsk() {
			break
		}
		if w, err = t.pollWant(ctx, w); err != nil {
			break
		}
		done[key] = w
	}
	if len(done) == 0 {
		return err
	}
	return errors.Join(err, t.changeWants(ctx, func(wants map[string]want) {
		for key, w := range done {
			if current, ok := wants[key]; ok && key != w.key() { // a site's airport has been found
				delete(wants, key)
				current.Airport, current.Site, current.Elevation = w.Airport, nil, nil
				join(wants, []want{current}, now)
			} else if ok && len(current.Outcomes) <= len(w.Outcomes) { // or else a window was added meanwhile
				current.Next = w.Next
				wants[key] = current
			}
		}
	}))
}

// pollWant does what is due for a want, and returns it with its next time.
func (t *Tracker) pollWant(ctx context.Context, w want) (want, error) {
	if w.Site != nil {
		c, err := t.discover(ctx, Subject{Site: *w.Site}, w.Elevation)
		w.Next = t.now().Add(pollGap)
		if c == nil {
			return w, err
		}
		w.Airport, w.Site = c.name, nil
	}
	err := t.pollOrRest(ctx, w.Airport, func(r *stationRecord) bool { return !w.dueAt(r).After(t.now()) || r.Tried.After(t.now()) })
	if err != nil {
		return w, err
	}
	r, err := load[stationRecord](ctx, t, string(airportKey(w.Airport)))
	w.Next = w.dueAt(&r)
	return w, err
}
