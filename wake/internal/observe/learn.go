package observe

import (
	"context"
	"errors"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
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
	var revision int64
	err := t.swap(ctx, key.learner(name), t.now().Add(keepLearned), func(old []byte) ([]byte, error) {
		var l confidence.Learner
		if len(old) > 0 {
			if err := l.UnmarshalBinary(old); err != nil {
				return nil, err // it may be a newer engine's, so it is not replaced
			}
		}
		changed := change(&l)
		days, revision = l.Days(), l.Revision()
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
		r.Learned[name], r.Revisions[name] = days, revision
	})
}

// offer gives a station's learner a forecast to compare with the hours to come.
func (t *Tracker) offer(ctx context.Context, c *candidate, f *forecast.Forecast) error {
	name, period := c.learnerName(f), f.FetchedAt.Truncate(learnerPeriod)
	_, known := c.record.Learned[name]
	if last, ok := t.offered.Get(c.key.learner(name)); ok && period.Equal(last) || !known && len(c.record.Learned) >= maxLearners {
		return nil
	}
	var keep time.Duration
	for _, s := range t.Client.Sources() {
		if info := s.Info(); info.Name == f.Source {
			keep = info.Keep
		}
	}
	t.offered.Add(c.key.learner(name), period)
	return t.changeLearner(ctx, c.key, name, func(l *confidence.Learner) bool { return l.AddForecast(f, keep) })
}

// teach gives a station's learners its stored hours from a time on.
func (t *Tracker) teach(ctx context.Context, key stationKey, learners []string, from, settled time.Time) error {
	if len(learners) == 0 {
		return nil
	}
	hours, err := t.loadHours(ctx, key, timeutil.Later(from, settled.Add(-2*learnerWaits)), settled)
	for _, name := range learners {
		err = errors.Join(err, t.changeLearner(ctx, key, name, func(l *confidence.Learner) bool { return l.AddObservations(hours, settled) }))
	}
	return err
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
