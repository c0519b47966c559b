package observe

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

// reviewSpan is how far back an instrument is compared, which is as far as forecasts are kept.
const reviewSpan = 7 * day

// place notes where an instrument stands, by the forecast for a wake that names it,
// and reviews it.
func (t *Tracker) place(ctx context.Context, c *candidate, f *forecast.Forecast) error {
	if c.record.Writes > 0 && t.observer != nil {
		nearest, err := t.discover(ctx, Subject{Site: f.Site}, f.Elevation)
		c.record.Airport = ""
		if err != nil {
			return err
		}
		if nearest != nil {
			c.record.Airport = nearest.name
		}
	}
	err := t.updateRecord(ctx, c.key, func(r *stationRecord) {
		r.Station.ID, r.Station.Site, r.Source, r.Airport = cmp.Or(r.Station.ID, c.name), new(f.Site.Cell()), f.Source, c.record.Airport
	})
	if err != nil {
		return err
	}
	return t.review(ctx, c.key)
}

// review compares an instrument's last week with the forecast that is kept for its site.
func (t *Tracker) review(ctx context.Context, key stationKey) error {
	r, err := load[stationRecord](ctx, t, string(key))
	if err != nil || r.Station.Site == nil || r.LastHour.IsZero() {
		return err
	}
	end := r.LastHour.Add(time.Hour)
	hours, err := t.loadHours(ctx, key, end.Add(-reviewSpan), end)
	if err != nil {
		return err
	}
	expected := map[int64]rule.Hour{}
	if kept, _ := t.Client.Kept(ctx, r.Source, *r.Station.Site); kept != nil { // without it, the airport alone is compared
		for _, h := range kept.Hours {
			expected[h.Start.Truncate(time.Hour).Unix()] = h
		}
	}
	return t.reviewAgainst(ctx, key, hours, expected)
}

// reviewAgainst compares an instrument's hours with the forecasts of them and with its
// airport. If a fault has been mended, what was learned while it lasted is forgotten.
func (t *Tracker) reviewAgainst(ctx context.Context, key stationKey, hours []forecast.Observation, expected map[int64]rule.Hour) error {
	r, err := load[stationRecord](ctx, t, string(key))
	if err != nil || len(hours) == 0 {
		return err
	}
	var atAirport []forecast.Observation
	if r.Airport != "" {
		if atAirport, err = t.loadHours(ctx, airportKey(r.Airport), hours[0].Hour.Start, t.now()); err != nil {
			return err
		}
	}
	c := newComparison(hours, expected, atAirport, r.Airport)
	var mended bool
	err = t.updateRecord(ctx, key, func(stored *stationRecord) {
		mended = stored.update(c)
		stored.Doubts = slices.DeleteFunc(stored.Doubts, func(d doubt) bool {
			return !d.Until.IsZero() && t.now().Sub(d.Until) > t.Retention+reviewSpan
		})
		r = *stored
	})
	if err != nil || !mended {
		return err
	}
	return t.forget(ctx, key, &r)
}
