package observe

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
)

// stationKey names a station's values in the store.
type stationKey string

func airportKey(id string) stationKey { return stationKey("airport/" + id) }

// ownKey holds the owner, so that no owner can read or feed another's instrument.
func ownKey(owner, name string) stationKey {
	return stationKey("own/" + url.PathEscape(owner) + "/" + url.PathEscape(strings.ToLower(name)))
}

// stationRecord is what is known of a station, apart from its hours.
type stationRecord struct {
	Station  forecast.Station `json:"station"`
	LastHour time.Time        `json:"last_hour,omitzero"` // the start of its latest hour
	Updated  time.Time        `json:"updated,omitzero"`   // when it last answered, or was sent hours
	Writes   int              `json:"writes,omitempty"`   // how often it did

	// Tried is when an airport was last asked, and Failure is why that failed.
	Tried   time.Time `json:"tried,omitzero"`
	Failure string    `json:"failure,omitempty"`

	// Learned has the days that each of the station's learners has learned from.
	Learned map[string]int `json:"learned,omitempty"`

	// Revisions tells when a learner's model has changed.
	Revisions map[string]int64 `json:"revisions,omitempty"`
}

func (t *Tracker) updateRecord(ctx context.Context, key stationKey, change func(*stationRecord)) error {
	return update(ctx, t, string(key), t.now().Add(max(keepLearned, t.keepHours())), change)
}

// keepHours is how long a measured hour is kept: for as long as a wake is, whose
// rules may have looked back from its window.
func (t *Tracker) keepHours() time.Duration {
	return t.Retention + timeutil.Hours(rule.MaxSpanHours) + day
}

func (k stationKey) hours(midnight time.Time) string {
	return string(k) + "/hours/" + midnight.UTC().Format(time.DateOnly)
}

// loadHours returns a station's hours that start in [from, until), in order.
func (t *Tracker) loadHours(ctx context.Context, key stationKey, from, until time.Time) (hours []forecast.Observation, err error) {
	from, until = timeutil.Later(from, t.now().Add(-t.keepHours())), timeutil.Earlier(until, t.now())
	for midnight := from.Truncate(day); midnight.Before(until); midnight = midnight.Add(day) {
		ofDay, err := load[[]forecast.Observation](ctx, t, key.hours(midnight))
		if err != nil {
			return nil, err
		}
		hours = append(hours, ofDay...)
	}
	return slices.DeleteFunc(hours, func(o forecast.Observation) bool {
		return o.Hour.Start.Before(from) || !o.Hour.Start.Before(until)
	}), nil
}

// addHours stores what a station measured, and teaches its learners the hours
// that ended by settled.
func (t *Tracker) addHours(ctx context.Context, key stationKey, m forecast.Measurements, settled time.Time) error {
	byDay := map[time.Time][]forecast.Observation{}
	var last time.Time
	for _, o := range m.Hours {
		midnight := o.Hour.Start.UTC().Truncate(day)
		byDay[midnight], last = append(byDay[midnight], o), timeutil.Later(last, o.Hour.Start)
	}
	days := slices.SortedFunc(maps.Keys(byDay), time.Time.Compare)
	for _, midnight := range days {
		err := update(ctx, t, key.hours(midnight), midnight.Add(day+t.keepHours()), func(hours *[]forecast.Observation) {
			*hours = merge(*hours, byDay[midnight])
		})
		if err != nil {
			return err
		}
	}
	var before stationRecord
	err := t.updateRecord(ctx, key, func(r *stationRecord) {
		before = *r
		if m.Station.Site != nil || r.Station.ID == "" { // a silent airport does not say where it is
			r.Station = m.Station
		}
		r.LastHour, r.Updated, r.Writes, r.Failure = timeutil.Later(r.LastHour, last), t.now(), r.Writes+1, ""
	})
	if err != nil || len(days) == 0 {
		return err
	}
	// The hours that had not settled last time are taught now.
	return t.teach(ctx, key, slices.Sorted(maps.Keys(before.Learned)), timeutil.Earlier(days[0], before.LastHour.Truncate(day)), settled)
}

// merge adds newer hours to hours that are in order. Where both have a value for
// a metric, the newer value counts.
func merge(hours, newer []forecast.Observation) []forecast.Observation {
	for _, o := range newer {
		i, found := slices.BinarySearchFunc(hours, o.Hour.Start, func(o forecast.Observation, t time.Time) int { return o.Hour.Start.Compare(t) })
		if !found {
			hours = slices.Insert(hours, i, o)
			continue
		}
		if o.Hour.Metrics().Has(rule.WindGust) {
			hours[i].GustIsLowerBound = o.GustIsLowerBound
		}
		for m := range o.Hour.Metrics().All() {
			v, _ := o.Hour.Value(m)
			hours[i].Hour.Set(m, v)
		}
	}
	return hours
}
