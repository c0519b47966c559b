package observe

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/station"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	// MaxHours is the most hours in one call of [Tracker.Observe]. A year fits.
	MaxHours = 10_000

	maxNewInstrumentsPerDay = 1000 // of one owner
)

// Observe stores the hours of an owner's instrument, and learns from them. Bad
// input stores nothing.
func (t *Tracker) Observe(ctx context.Context, owner, name string, hours []forecast.Observation) (r spec.Observed, err error) {
	now := t.now()
	if r.Station, err = station.ParseName(name); err != nil {
		return spec.Observed{}, spec.Invalid("station", err)
	}
	if err := checkHours(r.Station, hours, now); err != nil {
		return spec.Observed{}, err
	}
	m := forecast.Measurements{Station: forecast.Station{ID: r.Station}}
	for _, o := range hours {
		switch start := o.Hour.Start.UTC(); {
		case o.Hour.Metrics() == 0:
		case now.Sub(start) > t.keepHours():
			r.TooOld++
		default:
			if len(m.Hours) == 0 || start.Before(r.From) {
				r.From = start
			}
			m.Hours, r.Until = append(m.Hours, o), timeutil.Later(r.Until, start.Add(time.Hour))
		}
	}
	switch m.Hours = merge(nil, m.Hours); {
	case len(m.Hours) > 0:
	case r.TooOld > 0:
		return spec.Observed{}, spec.Invalidf("hours", "are all over %.0f days old, and no wake can use them; older hours belong in an archive's truth file", t.keepHours().Hours()/24)
	default:
		return spec.Observed{}, spec.Invalidf("hours", "hold no value that an instrument could read; name each for its metric and unit, such as wind_speed_kmh or precip_mm")
	}
	r.Hours = len(m.Hours)
	key := ownKey(owner, r.Station)
	if err := t.admitInstrument(ctx, owner, key); err != nil {
		return spec.Observed{}, err
	}
	return r, t.addHours(ctx, key, m, now)
}

func checkHours(name string, hours []forecast.Observation, now time.Time) error {
	switch {
	case name == "" || name == station.None:
		return spec.Invalidf("station", "must name the instrument, such as north-mast")
	case len(hours) > MaxHours:
		return spec.Invalidf("hours", "has %d items; the limit is %d in one call", len(hours), MaxHours)
	}
	for _, o := range hours {
		switch start := o.Hour.Start.UTC(); {
		case start.IsZero():
			return spec.Invalidf("hours", "has an hour with no start")
		case !start.Equal(start.Truncate(time.Hour)):
			return spec.Invalidf("hours", "has one that starts at %s; each must start on a whole UTC hour", start.Format(time.RFC3339))
		case start.After(now.Add(time.Hour / 2)): // a reading stands for the nearest hour
			return spec.Invalidf("hours", "has one that starts at %s, which is in the future; check the instrument's clock and time zone", start.Format(time.RFC3339))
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
