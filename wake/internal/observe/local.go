package observe

import (
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
)

// catchUpWithin is how long a wake whose rules read an airport's past hours waits
// for the latest of them. After a failure no wake waits, until the airport answers again.
const catchUpWithin = 2 * time.Second

// SubjectOf returns what chooses a wake's station.
func SubjectOf(p *decision.Plan) Subject { return Subject{p.Owner, p.Station, p.Site} }

// Local implements [prepared.Stations]. If the store fails, the forecast stays as it is.
func (t *Tracker) Local(ctx context.Context, p *decision.Plan, f *forecast.Forecast, use predict.Use) predict.Local {
	if !t.Follows(SubjectOf(p)) {
		return predict.Local{}
	}
	local, err := t.local(ctx, p, f, use)
	if err != nil && ctx.Err() == nil {
		t.Log.WarnContext(ctx, "could not read what stations measured", "error", err)
	}
	return local
}

func (t *Tracker) local(ctx context.Context, p *decision.Plan, f *forecast.Forecast, use predict.Use) (local predict.Local, err error) {
	subject, now := SubjectOf(p), t.now()
	candidates, err := t.candidates(ctx, subject, f.Elevation, use != predict.ForCheck)
	if err != nil || len(candidates) == 0 {
		return local, err
	}
	c := &candidates[0]
	if from := firstHourRead(p, now); subject.Name != "" && from.Before(now.Truncate(time.Hour)) {
		if use != predict.ForStatus && t.catchUp(ctx, c) {
			if *c, err = t.named(ctx, subject, f.Elevation, true); err != nil {
				return local, err
			}
		}
		if local.Past, err = t.pastHours(ctx, c, f, from); err != nil {
			return local, err
		}
	}
	if !t.Learn {
		return local, nil
	}
	name := c.learnerName(f)
	if !c.tooFar() {
		local.Model, err = t.model(ctx, c, name)
	}
	local.Basis = t.basis(c, f.Source, local.Model, c.record.Learned[name])
	return local, err
}

// firstHourRead returns the start of the first hour that the rules could read
// for a window that is under way or still to come.
func firstHourRead(p *decision.Plan, now time.Time) time.Time {
	start := timeutil.Later(now.Truncate(time.Hour), p.NotBefore)
	return start.Add(-timeutil.Hours(p.Set.NeedsAt(p.ForHours, start, nil).Before))
}

// basis tells in words what the chances rest on.
func (t *Tracker) basis(c *candidate, source string, model *confidence.Model, days int) string {
	problem := t.problem(c)
	switch {
	case model == nil && problem == "":
		return fmt.Sprintf("%s It will learn from %s, which has taught it 0 days so far.", confidence.Default().Basis(), c)
	case model == nil:
		return fmt.Sprintf("%s It cannot learn: %s.", confidence.Default().Basis(), problem)
	case problem != "":
		problem = "; " + problem
	}
	unit := "days"
	if days == 1 {
		unit = "day"
	}
	return fmt.Sprintf("Learned from %d %s of %s forecasts against what %s measured, starting from the built-in model%s.", days, unit, source, c, problem)
}

// catchUp asks an airport for the hours that have ended since it was last asked,
// and reports whether it did.
func (t *Tracker) catchUp(ctx context.Context, c *candidate) bool {
	hour := t.now().Truncate(time.Hour)
	due := func(r *stationRecord) bool { return r.Failure == "" && r.Tried.Before(hour) }
	if !c.airport || t.observer == nil || c.tooFar() || !due(&c.record) || !t.withinShare(ctx) {
		return false
	}
	limited, cancel := timeutil.WithTimeout(ctx, t.Clock, catchUpWithin)
	defer cancel()
	_, err := t.poll(ctx, limited, c.name, due)
	return err == nil
}

type pastKey struct {
	station stationKey
	writes  int
	from    time.Time
	hour    time.Time // in which it was read
	source  string
	cell    forecast.Site
}

// pastHours returns what a station measured in the hours from a time that have
// ended, or nil if it measured none. The source's last word on each hour comes
// with them, since a station leaves gaps and reports late.
func (t *Tracker) pastHours(ctx context.Context, c *candidate, f *forecast.Forecast, from time.Time) (*predict.PastHours, error) {
	if c.tooFar() || c.record.Writes == 0 {
		return nil, nil
	}
	key := pastKey{c.key, c.record.Writes, from.Truncate(day), t.now().Truncate(time.Hour), f.Source, f.Site.Cell()}
	if past, ok := t.past.Get(key); ok {
		return past, nil
	}
	measured, err := t.loadHours(ctx, c.key, key.from, key.hour)
	if err != nil || len(measured) == 0 {
		return nil, err
	}
	past := &predict.PastHours{Measured: make([]rule.Hour, len(measured))}
	for i, o := range measured {
		past.Measured[i] = o.Estimated()
	}
	if kept, _ := t.Client.Kept(ctx, f.Source, f.Site); kept != nil { // without it, the gaps stay missing
		past.Forecast = kept.Hours
	}
	t.past.Add(key, past)
	return past, nil
}
