package observe

import (
	"cmp"
	"context"
	"maps"
	"math"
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

func (k stationKey) isOwn() bool { return strings.HasPrefix(string(k), "own/") }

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

	Metrics []string `json:"metrics,omitempty"` // all that it has ever measured

	// The rest is only of an owner's instrument. It stands at the site of the last wake
	// that named it, and is compared with that wake's source and nearest airport.
	Source    string    `json:"source,omitempty"`
	Airport   string    `json:"airport,omitempty"`
	Unlearned bool      `json:"unlearned,omitempty"` // it has days for which no forecast was waiting
	OpenHour  time.Time `json:"open_hour,omitzero"`  // the hour that uploads are filling
	Hazards   []string  `json:"hazards,omitempty"`   // the ids of those that name it
	findings
}

func (t *Tracker) updateRecord(ctx context.Context, key stationKey, change func(*stationRecord)) error {
	return update(ctx, t, string(key), t.now().Add(max(keepLearned, t.keepHours())), change)
}

// keepHours is how long a measured hour is kept: for as long as a wake is, whose
// rules may have looked back from its window.
func (t *Tracker) keepHours() time.Duration {
	return t.Retention + timeutil.Hours(rule.MaxSpanHours) + day
}

// oldestHour is the age of the oldest hour that an instrument may have sent.
func (t *Tracker) oldestHour() time.Duration { return max(t.keepHours(), oldestOwnHour) }

func (k stationKey) hours(midnight time.Time) string {
	return string(k) + "/hours/" + midnight.UTC().Format(time.DateOnly)
}

// loadHours returns a station's hours that start in [from, until), in order.
func (t *Tracker) loadHours(ctx context.Context, key stationKey, from, until time.Time) (hours []forecast.Observation, err error) {
	from, until = timeutil.Later(from, t.now().Add(-t.oldestHour()-keepOwnHours)), timeutil.Earlier(until, t.now())
	var days []string
	for midnight := from.Truncate(day); midnight.Before(until); midnight = midnight.Add(day) {
		days = append(days, keyPrefix+key.hours(midnight))
	}
	values, err := t.Store.LoadAll(ctx, days, t.now())
	for _, data := range values {
		for _, o := range decode[[]forecast.Observation](data) {
			if !o.Hour.Start.Before(from) && o.Hour.Start.Before(until) {
				hours = append(hours, key.mended(o))
			}
		}
	}
	return hours, err
}

// mended returns a stored hour with what its values alone do not say.
func (k stationKey) mended(o forecast.Observation) forecast.Observation {
	if !o.GustIsLowerBound {
		o.RaiseGustToWind()
	}
	// An airport's scale ends at 10 miles in the United States, and at 10 km elsewhere.
	km, _ := o.Hour.Value(rule.Visibility)
	inMiles := strings.HasPrefix(string(k), "airport/K") || strings.HasPrefix(string(k), "airport/P")
	if !k.isOwn() && (km >= 16 || !inMiles && km >= 9.65 && km < 10) {
		o.SetRange(rule.Visibility, km, math.Inf(1))
	}
	return o
}

// change tells what storing hours did to those that were there.
type change struct {
	before    stationRecord
	added     int       // hours
	corrected int       // hours that now have clearly other values
	firstDay  time.Time // of the hours
}

// storeHours adds to what a station has measured.
func (t *Tracker) storeHours(ctx context.Context, key stationKey, m forecast.Measurements) (c change, err error) {
	byDay := map[time.Time][]forecast.Observation{}
	var last time.Time
	var metrics rule.Metrics
	for _, o := range m.Hours {
		midnight := o.Hour.Start.UTC().Truncate(day)
		byDay[midnight], last, metrics = append(byDay[midnight], o), timeutil.Later(last, o.Hour.Start), metrics|o.Hour.Metrics()
	}
	for _, midnight := range slices.SortedFunc(maps.Keys(byDay), time.Time.Compare) {
		var added, corrected int
		expires := midnight.Add(day + t.keepHours())
		if key.isOwn() {
			expires = timeutil.Later(expires, t.now().Add(keepOwnHours))
		}
		err := update(ctx, t, key.hours(midnight), expires, func(hours *[]forecast.Observation) {
			before := len(*hours)
			*hours, corrected = merge(*hours, byDay[midnight], !key.isOwn())
			added = len(*hours) - before
		})
		if err != nil {
			return c, err
		}
		c.added, c.corrected, c.firstDay = c.added+added, c.corrected+corrected, cmp.Or(c.firstDay, midnight)
	}
	err = t.updateRecord(ctx, key, func(r *stationRecord) {
		c.before = *r
		if m.Station.Site != nil || r.Station.ID == "" { // a silent airport does not say where it is
			r.Station.ID, r.Station.Name, r.Station.Elevation = m.Station.ID, m.Station.Name, m.Station.Elevation
			r.Station.Site = cmp.Or(m.Station.Site, r.Station.Site)
		}
		if len(m.Hours) > 0 {
			r.Metrics = (metrics | r.measures()).Names()
		}
		r.LastHour, r.Updated, r.Writes, r.Failure = timeutil.Later(r.LastHour, last), t.now(), r.Writes+1, ""
	})
	return c, err
}

// measures returns the metrics that the station has ever measured.
func (r *stationRecord) measures() (all rule.Metrics) {
	for _, name := range r.Metrics {
		if m, err := rule.ParseMetric(name); err == nil {
			all |= rule.MetricsOf(m)
		}
	}
	return all
}

// merge adds newer hours to hours that are in order, and counts those that it
// corrects. Where both have a value for a metric, the newer counts. With whole, the
// newer hour has all that is known, as an airport's has after a correction.
func merge(hours, newer []forecast.Observation, whole bool) (_ []forecast.Observation, corrected int) {
	byStart := func(o forecast.Observation, t time.Time) int { return o.Hour.Start.Compare(t) }
	for _, o := range newer {
		switch i, found := slices.BinarySearchFunc(hours, o.Hour.Start, byStart); {
		case !found:
			hours = slices.Insert(hours, i, o)
		case whole:
			hours[i] = o
		default:
			if differ(&hours[i].Hour, &o.Hour) {
				corrected++
			}
			hours[i].Merge(o)
		}
	}
	return hours, corrected
}

// differ reports whether two accounts of an hour are further apart than rounding would put them.
func differ(a, b *rule.Hour) bool {
	for m := range (a.Metrics() & b.Metrics()).All() {
		x, _ := a.Value(m)
		y, _ := b.Value(m)
		if math.Abs(x-y) > 0.3+0.1*math.Abs(x) {
			return true
		}
	}
	return false
}
