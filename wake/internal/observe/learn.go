package observe

import (
	"cmp"
	"context"
	"errors"
	"sort"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	// learnerPeriod is how often a [confidence.Learner] takes a forecast, and
	// learnerWaits how long it then waits for that forecast's hours.
	learnerPeriod = 6 * time.Hour
	learnerWaits  = 12 * day

	// maxLearners bounds the sources, and the distant sites, that one station teaches.
	maxLearners = 64
)

// learnerName names the learner for a source's forecasts at a site. The sites
// near a station share one. A site further off has its own, since its forecasts
// would mislead the others.
func (c *candidate) learnerName(f *forecast.Forecast) string {
	if c.near {
		return f.Source
	}
	return f.Source + "@" + f.Site.Cell().String()
}

func (k stationKey) learner(name string) string { return string(k) + "/learned/" + name }

// changeLearner applies a change to a stored learner, and notes its days in the station's record.
func (t *Tracker) changeLearner(ctx context.Context, key stationKey, name string, change func(*confidence.Learner) bool) error {
	var days int
	var revised bool
	err := t.swap(ctx, key.learner(name), t.now().Add(keepLearned), func(old []byte) ([]byte, error) {
		var l confidence.Learner
		if len(old) > 0 {
			if err := l.UnmarshalBinary(old); err != nil {
				return nil, err // it may be a newer engine's, so it is not replaced
			}
		}
		before := l
		changed := change(&l)
		days, revised = l.Days(), l.Revision() != before.Revision() || l.Days() != before.Days()
		if !changed {
			return old, nil
		}
		return l.MarshalBinary()
	})
	if err != nil {
		return err
	}
	return t.updateRecord(ctx, key, func(r *stationRecord) {
		if r.Learned == nil {
			r.Learned = map[string]int{}
		}
		if r.Revisions == nil {
			r.Revisions = map[string]int64{}
		}
		r.Learned[name] = days
		if revised {
			r.Revisions[name]++ // a learner's own revision begins again when it forgets
		}
	})
}

// offer gives a station's learner a forecast to compare with the hours to come, and
// has an instrument reviewed against it. It does so once in each period.
func (t *Tracker) offer(ctx context.Context, c *candidate, f *forecast.Forecast) error {
	name, period := c.learnerName(f), f.FetchedAt.Truncate(learnerPeriod)
	_, known := c.record.Learned[name]
	if last, ok := t.offered.Get(c.key.learner(name)); ok && period.Equal(last) || !known && len(c.record.Learned) >= maxLearners {
		return nil
	}
	t.offered.Add(c.key.learner(name), period)
	if !c.airport {
		if err := t.place(ctx, c, f); err != nil {
			return err
		}
	}
	if !t.Learn {
		return nil
	}
	var keep time.Duration
	for _, s := range t.Client.Sources() {
		if info := s.Info(); info.Name == f.Source {
			keep = info.Keep
		}
	}
	return t.changeLearner(ctx, c.key, name, func(l *confidence.Learner) bool { return l.AddForecast(f, keep) })
}

// teach gives a station's learners the hours that were just stored, with those that
// had not settled last time, as far as they ended by settled.
func (t *Tracker) teach(ctx context.Context, key stationKey, stored change, settled time.Time) error {
	if len(stored.before.Learned) == 0 || stored.firstDay.IsZero() {
		return nil
	}
	from := timeutil.Earlier(stored.firstDay, stored.before.LastHour.Truncate(day))
	hours, err := t.loadHours(ctx, key, timeutil.Later(from, settled.Add(-2*learnerWaits)), settled)
	for name := range stored.before.Learned {
		err = errors.Join(err, t.changeLearner(ctx, key, name,
			func(l *confidence.Learner) bool { return l.AddObservations(hours, settled) }))
	}
	return err
}

// forget drops all that a station has taught.
func (t *Tracker) forget(ctx context.Context, key stationKey, r *stationRecord) (err error) {
	for name := range r.Learned {
		t.offered.Remove(key.learner(name))
		err = errors.Join(err, t.changeLearner(ctx, key, name, func(l *confidence.Learner) bool {
			*l = confidence.Learner{}
			return true
		}))
	}
	return err
}

// LearnHistory replaces what an owner's instrument has taught about a source with
// what its stored hours teach about that source's past forecasts.
func (t *Tracker) LearnHistory(ctx context.Context, owner, name string, past *archive.Archive, progress func(done, total int)) error {
	key, _, err := t.instrument(ctx, owner, name)
	if err != nil {
		return err
	}
	first, _ := past.Span()
	hours, err := t.loadHours(ctx, key, first, t.now())
	if err != nil {
		return err
	}
	var learner confidence.Learner
	var f forecast.Forecast
	expected, waiting := map[int64]rule.Hour{}, hours
	for i := range past.Len() {
		progress(i, past.Len())
		if i > 0 && past.IssuedAt(i).Truncate(learnerPeriod).Equal(f.FetchedAt.Truncate(learnerPeriod)) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		is := past.At(i)
		ended := sort.Search(len(waiting), func(k int) bool { return waiting[k].Hour.Start.Add(time.Hour).After(is.IssuedAt) })
		learner.AddObservations(waiting[:ended], is.IssuedAt)
		waiting = waiting[ended:]
		f = forecast.Forecast{Site: is.Site, Source: is.Source, FetchedAt: is.IssuedAt, Hours: is.Hours, Members: is.Members}
		learner.AddForecast(&f, 0)
		for _, h := range is.Hours {
			expected[h.Start.Unix()] = h
		}
	}
	learner.AddObservations(waiting, t.now())
	if learner.Days() == 0 {
		return spec.Invalidf("station", "has no day that the past forecasts cover, and that a working sensor measured")
	}
	if err := t.reviewAgainst(ctx, key, hours, expected); err != nil {
		return err
	}
	err = t.changeLearner(ctx, key, f.Source, func(l *confidence.Learner) bool {
		*l = learner
		return true
	})
	if err != nil {
		return err
	}
	return t.updateRecord(ctx, key, func(r *stationRecord) {
		r.Station.Site, r.Source, r.Unlearned = &f.Site, cmp.Or(r.Source, f.Source), false
		r.Revisions[f.Source]++ // the same days may have taught something else
	})
}

// learnedModel is the model of one revision of a learner.
type learnedModel struct {
	revision int64
	model    *confidence.Model
}

// model returns what a learner has learned, or nil if that is nothing.
func (t *Tracker) model(ctx context.Context, c *candidate, name string) (*confidence.Model, error) {
	key, revision := c.key.learner(name), c.record.Revisions[name]
	if c.record.Learned[name] == 0 {
		return nil, nil
	}
	if cached, ok := t.models.Get(key); ok && cached.revision == revision {
		return cached.model, nil
	}
	data, err := t.Store.Load(ctx, keyPrefix+key, t.now())
	if err != nil {
		return nil, err
	}
	var l confidence.Learner
	var model *confidence.Model
	if l.UnmarshalBinary(data) == nil {
		model = l.Model("Learned from " + c.name + ".")
	}
	t.models.Add(key, learnedModel{revision, model})
	return model, nil
}
