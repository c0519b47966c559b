package observe

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// instrument returns the key and the record of an owner's instrument, which must have sent hours.
func (t *Tracker) instrument(ctx context.Context, owner, name string) (stationKey, stationRecord, error) {
	key := ownKey(owner, strings.TrimSpace(name))
	r, err := load[stationRecord](ctx, t, string(key))
	if err == nil && r.Writes == 0 {
		err = spec.Invalidf("station", "%q has sent nothing; list the stations to see their names", textutil.Line(name, 70))
	}
	return key, r, err
}

// Unsent warns of a subject that names an instrument which has never sent anything, or returns "".
func (t *Tracker) Unsent(ctx context.Context, s Subject) string {
	if s.Name == "" || s.Name == forecast.NoStation {
		return ""
	}
	c, err := t.named(ctx, s, nil, true)
	_, isCode := strings.CutPrefix(s.Name, c.name) // written in capitals, as an airport's id is
	switch {
	case err != nil || c.record.Writes > 0 && (!c.airport || !c.record.LastHour.IsZero()):
		return ""
	case c.airport && c.record.Writes == 0 && (isCode || strings.HasPrefix(c.name, "K")):
		return ""
	case c.airport:
		return fmt.Sprintf("The station %q has never sent anything. "+
			"Until an instrument of that name does, it is taken for an airport's id.", s.Name)
	}
	return fmt.Sprintf("The station %q has never sent anything. "+
		"Until it does, this wake has no outcome, learns nothing and has no past hours. "+
		"Leave station out to use the nearest airport.", s.Name)
}

// Station describes an owner's instrument.
func (t *Tracker) Station(ctx context.Context, owner, name string) (spec.Station, error) {
	key, r, err := t.instrument(ctx, owner, name)
	if err != nil {
		return spec.Station{}, err
	}
	return t.describe(ctx, key, r)
}

// List describes an owner's instruments or, for no owner, every instrument and airport.
func (t *Tracker) List(ctx context.Context, owner string) (stations []spec.Station, _ error) {
	prefixes := []string{"own/" + url.PathEscape(owner) + "/"}
	if owner == "" {
		prefixes = []string{"own/", "airport/"}
	}
	for _, prefix := range prefixes {
		for after := ""; ; {
			keys, err := t.Store.Keys(ctx, keyPrefix+prefix, after, t.now(), 1)
			if err != nil {
				return nil, err
			}
			if len(keys) == 0 {
				break
			}
			key := stationKey(strings.TrimPrefix(keys[0], keyPrefix))
			after = keys[0]
			if key != key.station() {
				after = keyPrefix + string(key.station()) + "/~" // past all its hours and learners
				continue
			}
			r, err := load[stationRecord](ctx, t, string(key))
			if err != nil {
				return nil, err
			}
			s, err := t.describe(ctx, key, r)
			if err != nil {
				return nil, err
			}
			stations = append(stations, s)
		}
	}
	return stations, nil
}

// station returns the key of the station that a value's key belongs to.
func (k stationKey) station() stationKey {
	parts := 2
	if k.isOwn() {
		parts = 3
	}
	return stationKey(strings.Join(strings.Split(string(k), "/")[:parts], "/"))
}

func (t *Tracker) describe(ctx context.Context, key stationKey, r stationRecord) (spec.Station, error) {
	parts := strings.Split(string(key), "/")
	name, _ := url.PathUnescape(parts[len(parts)-1]) // ownKey escaped it
	s := spec.Station{
		Name: cmp.Or(r.Station.ID, name), Airport: !key.isOwn(), Site: r.Station.Site, Metrics: r.Metrics,
		LastReading: r.LastHour, DaysLearned: r.daysLearned(), Unlearned: r.Unlearned, Biases: r.Biases,
	}
	s.Problem = t.problem(&candidate{name: s.Name, airport: s.Airport, record: r})
	if key.isOwn() {
		s.Owner, _ = url.PathUnescape(parts[1])
	}
	for _, d := range r.Doubts {
		if d.Until.IsZero() {
			s.Doubts = append(s.Doubts, d.Doubt)
		}
	}
	prefix := keyPrefix + string(key) + "/hours/"
	days, err := t.Store.Keys(ctx, prefix, "", t.now(), 1)
	if err != nil {
		return s, err
	}
	if len(days) > 0 {
		s.FirstHour, _ = time.Parse(time.DateOnly, strings.TrimPrefix(days[0], prefix)) // as stationKey.hours wrote it
	}
	latest, err := t.uploaded(ctx, key, r.OpenHour, r.OpenHour)
	if len(latest) > 0 {
		s.LastReading = timeutil.Later(s.LastReading, latest[len(latest)-1].Time())
	}
	return s, err
}

// Confirm takes the word of an instrument's owner that what is in doubt is real. A
// stuck sensor is not, and stays in doubt until it moves.
func (t *Tracker) Confirm(ctx context.Context, owner, name string) error {
	key, _, err := t.instrument(ctx, owner, name)
	if err != nil {
		return err
	}
	return t.updateRecord(ctx, key, func(r *stationRecord) {
		for i, d := range r.Doubts {
			r.Doubts[i].Confirmed = d.Confirmed || d.Until.IsZero() && d.Kind != kindStuck
		}
	})
}

// Forget drops what an instrument has taught, and what was confirmed of it. Its hours stay.
func (t *Tracker) Forget(ctx context.Context, owner, name string) error {
	key, r, err := t.instrument(ctx, owner, name)
	if err == nil {
		err = t.forget(ctx, key, &r)
	}
	if err != nil {
		return err
	}
	return t.updateRecord(ctx, key, func(r *stationRecord) { r.findings, r.Unlearned = findings{}, false })
}

// Hours returns the hours that an owner's instrument measured, of those that start in [from, until).
func (t *Tracker) Hours(ctx context.Context, owner, name string, from, until time.Time) ([]forecast.Observation, error) {
	key, _, err := t.instrument(ctx, owner, name)
	if err != nil {
		return nil, err
	}
	return t.loadHours(ctx, key, from, until)
}
