package observe

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	// MaxHours is the most hours in one call of [Tracker.Observe]. Two years fit.
	MaxHours = 20_000

	maxNewInstrumentsPerDay = 1000 // of one owner
)

// Observe stores the hours of an owner's instrument, and learns from them. Bad
// input stores nothing.
func (t *Tracker) Observe(ctx context.Context, owner, name string, hours []forecast.Observation) (r spec.Observed, err error) {
	now := t.now()
	if r.Station, err = parseInstrument(name); err != nil {
		return spec.Observed{}, err
	}
	if err := checkHours(hours, now); err != nil {
		return spec.Observed{}, err
	}
	key := ownKey(owner, r.Station)
	m := forecast.Measurements{Station: forecast.Station{ID: r.Station}}
	for _, o := range hours {
		switch start := o.Hour.Start.UTC(); {
		case o.Hour.Metrics() == 0:
		case now.Sub(start) > t.oldestHour():
			r.TooOld++
		default:
			if len(m.Hours) == 0 || start.Before(r.From) {
				r.From = start
			}
			m.Hours, r.Until = append(m.Hours, o), timeutil.Later(r.Until, start.Add(time.Hour))
		}
	}
	m.Hours, _ = merge(nil, m.Hours, false)
	switch {
	case len(m.Hours) > 0:
	case r.TooOld > 0:
		return spec.Observed{}, spec.Invalidf("hours", "are all over %.0f days old, which is too old to keep", t.oldestHour().Hours()/24)
	default:
		return spec.Observed{}, spec.Invalidf("hours",
			"hold no value that an instrument could read; name each for its metric and unit, such as wind_speed_kmh or precip_mm")
	}
	r.Hours = len(m.Hours)
	if err := t.admitInstrument(ctx, owner, key); err != nil {
		return spec.Observed{}, err
	}
	stored, err := t.storeHours(ctx, key, m)
	if err == nil {
		err = t.takeIn(ctx, key, stored)
	}
	return r, err
}

// takeIn reviews an instrument whose hours have been stored, and learns from them. If
// they correct much of what it has taught, that is forgotten, and so are its doubts.
func (t *Tracker) takeIn(ctx context.Context, key stationKey, stored change) error {
	const leastCorrected, leastHistory = 12, 48 // hours
	before, now := &stored.before, t.now()
	corrected := stored.corrected >= max(leastCorrected, before.daysLearned()*24/10)
	if corrected {
		if err := t.forget(ctx, key, before); err != nil {
			return err
		}
	} else if err := t.teach(ctx, key, stored, now); err != nil {
		return err
	}
	if corrected || stored.added >= leastHistory {
		err := t.updateRecord(ctx, key, func(r *stationRecord) {
			taught := r.daysLearned() - before.daysLearned()
			r.Unlearned = r.Unlearned || corrected || stored.added-24*taught >= leastHistory
			if corrected {
				r.findings = findings{}
			}
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(t.review(ctx, key), t.alertHazards(ctx, key, before.Hazards))
}

func (r *stationRecord) daysLearned() (most int) {
	for _, days := range r.Learned {
		most = max(most, days)
	}
	return most
}

func parseInstrument(name string) (string, error) {
	switch name, err := forecast.ParseStationName(name); {
	case err != nil:
		return "", spec.Invalid("station", err)
	case name == "" || name == forecast.NoStation:
		return "", spec.Invalidf("station", "must name the instrument, such as north-mast")
	default:
		return name, nil
	}
}

func checkHours(hours []forecast.Observation, now time.Time) error {
	if len(hours) > MaxHours {
		return spec.Invalidf("hours", "has %d items; the limit is %d in one call", len(hours), MaxHours)
	}
	for _, o := range hours {
		switch start := o.Hour.Start.UTC(); {
		case start.IsZero():
			return spec.Invalidf("hours", "has an hour with no start")
		case !start.Equal(start.Truncate(time.Hour)):
			return spec.Invalidf("hours", "has one that starts at %s; each must start on a whole UTC hour", start.Format(time.RFC3339))
		case start.After(now.Add(time.Hour / 2)): // a reading stands for the nearest hour
			return spec.Invalidf("hours", "has one that starts at %s, which is in the future; "+
				"check the instrument's clock and time zone", start.Format(time.RFC3339))
		}
	}
	return nil
}

// admitInstrument limits how fast an owner can fill the store with new names.
func (t *Tracker) admitInstrument(ctx context.Context, owner string, key stationKey) error {
	record, err := load[stationRecord](ctx, t, string(key))
	if err != nil || record.Writes > 0 {
		return err
	}
	today := t.now().Truncate(day)
	counter := fmt.Sprintf("%snew/%s/%s", keyPrefix, url.PathEscape(owner), today.Format(time.DateOnly))
	_, taken, err := t.Store.Take(ctx, counter, 1, maxNewInstrumentsPerDay, today.Add(day))
	if err == nil && !taken {
		return spec.Invalidf("station", "is new, and the limit is %d new instruments a day; send it tomorrow", maxNewInstrumentsPerDay)
	}
	return err
}
