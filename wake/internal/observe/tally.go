package observe

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// counter is a tally in the making.
type counter struct {
	spec.Tally
	stated, held float64 // sums over the scored windows
}

func (c *counter) add(o *judged) {
	c.Windows++
	switch o.Result {
	case spec.Held:
		c.Held++
	case spec.Failed:
		c.Failed++
	default:
		c.Unknown++
	}
	// A window with a rule that is never measured can be seen to fail, but not to hold.
	if o.Result != spec.Unknown && o.Complete && o.Stated != nil {
		c.Scored, c.stated = c.Scored+1, c.stated+*o.Stated
		if o.Result == spec.Held {
			c.held++
		}
	}
}

func (c *counter) tally() spec.Tally {
	if mean := func(sum float64) *float64 { return new(math.Round(sum/float64(c.Scored)*1000) / 1000) }; c.Scored > 0 {
		c.Stated, c.HeldShare = mean(c.stated), mean(c.held)
	}
	return c.Tally
}

type siteKey struct {
	cell    forecast.Site
	station string
}

type measureKey struct {
	subject     Subject
	from, until int64
}

// TrackRecord counts the outcomes of the wakes that each yields. If near is not
// nil, it counts only the windows at that site.
func (j *Judge) TrackRecord(ctx context.Context, each func(func(store.Wake) error) error, near *forecast.Site) (spec.TrackRecord, error) {
	var all counter
	sites, tags := map[siteKey]*counter{}, map[string]*counter{}
	measured := predict.NewLRU[measureKey, Measured](4096) // wakes on one site often share a window
	measure := func(ctx context.Context, s Subject, from, until time.Time) (m Measured, err error) {
		key := measureKey{s, from.Unix(), until.Unix()}
		m, ok := measured.Get(key)
		if !ok {
			m, err = j.Stations.Measured(ctx, s, from, until)
			measured.Add(key, m)
		}
		return m, err
	}
	err := each(func(row store.Wake) error {
		w, unreadable := record.Decode(row, j.Rules)
		if unreadable != nil {
			return nil //nolint:nilerr // one unreadable wake must not hide the others, and its status says so
		}
		passed, err := j.passed(ctx, w)
		for _, a := range passed {
			cell := siteOf(a.Condition).Cell()
			if near != nil && cell != near.Cell() {
				continue
			}
			o, err := j.outcome(ctx, w, a, measure)
			if err != nil {
				return err
			} else if o == nil {
				continue
			}
			all.add(o)
			counterAt(sites, siteKey{cell, o.Station}, spec.Tally{Site: &cell, Station: o.Station}).add(o)
			for _, tag := range w.Plan.Tags {
				counterAt(tags, tag, spec.Tally{Tag: tag}).add(o)
			}
		}
		return err
	})
	return spec.TrackRecord{All: all.tally(), Sites: tallies(sites), Tags: tallies(tags)}, err
}

func counterAt[K comparable](counters map[K]*counter, key K, name spec.Tally) *counter {
	if counters[key] == nil {
		counters[key] = &counter{Tally: name}
	}
	return counters[key]
}

// tallies returns the counters' tallies, those with the most windows first.
func tallies[K comparable](counters map[K]*counter) []spec.Tally {
	sorted := make([]spec.Tally, 0, len(counters))
	for c := range maps.Values(counters) {
		sorted = append(sorted, c.tally())
	}
	slices.SortFunc(sorted, func(a, b spec.Tally) int {
		p, q := cmp.Or(a.Site, &forecast.Site{}), cmp.Or(b.Site, &forecast.Site{})
		return cmp.Or(b.Windows-a.Windows, cmp.Compare(a.Tag, b.Tag), cmp.Compare(p.Lat, q.Lat),
			cmp.Compare(p.Lng, q.Lng), cmp.Compare(a.Station, b.Station))
	})
	return sorted
}
