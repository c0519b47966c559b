package observe

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
)

// reportedWithin is how long after its start an hour may still be on its way from a
// station. Until then the forecast stands in for it.
const reportedWithin = 2 * time.Hour

// reportLasts is how long a station's latest hour is of use for those to come. No airport is asked for it.
const reportLasts = 6 * time.Hour

// retryAfter is how soon a check asks again an airport that could not be read.
const retryAfter = 15 * time.Minute

// measurable is what a station is expected to give, until it has shown what it measures.
var measurable = rule.MetricsOf(rule.WindGust, rule.WindSpeed, rule.WindDirection,
	rule.Precip, rule.Temperature, rule.DewPoint, rule.Humidity)

// SubjectOf returns what chooses a wake's station.
func SubjectOf(p *decision.Plan) Subject { return Subject{p.Owner, p.Station, p.Site} }

// Local implements [predict.Stations]. If the store fails, the forecast stays as it is.
func (t *Tracker) Local(ctx context.Context, p *decision.Plan, f *forecast.Forecast, q *forecast.Query) predict.Local {
	if !t.follows(SubjectOf(p)) {
		return predict.Local{}
	}
	local, err := t.local(ctx, p, f, q)
	if err != nil && ctx.Err() == nil {
		t.Log.WarnContext(ctx, "could not read what stations measured", "error", err)
	}
	return local
}

func (t *Tracker) local(ctx context.Context, p *decision.Plan, f *forecast.Forecast, q *forecast.Query) (local predict.Local, err error) {
	subject, now := SubjectOf(p), t.now()
	candidates, err := t.candidates(ctx, subject, f.Elevation, q == nil || q.Preview) // checks are many, and may read a minute late
	if err != nil || len(candidates) == 0 {
		return local, err
	}
	c := &candidates[0]
	if from := firstHourRead(p, f, now); subject.Name != "" && from.Before(now.Truncate(time.Hour)) {
		if q != nil && t.catchUp(ctx, c, q) {
			if *c, err = t.named(ctx, subject, f.Elevation, true); err != nil {
				return local, err
			}
		}
		past, err := t.pastHours(ctx, c, f, from, true)
		if err != nil {
			return predict.Local{Past: &predict.PastHours{Owed: measurable, Due: now.Add(-reportedWithin)}}, err
		}
		local.Past, local.Lack = &past.PastHours, t.lack(c, past, p.Needs.Metrics, from)
	} else if p.HeedsReport() && now.Sub(c.record.LastHour) < reportLasts {
		past, err := t.pastHours(ctx, c, f, now.Add(-reportLasts), false)
		if err != nil {
			return local, err
		}
		local.Past = &past.PastHours
	}
	if doubt := doubtOf(c.record.Doubts, p.Needs.Metrics, now, now); doubt != "" {
		local.Doubt = fmt.Sprintf("%s %s. What it has taught is not used until that is mended, or confirmed as real.", c.name, doubt)
	}
	switch name := c.learnerName(f); {
	case !t.Learn:
	case local.Doubt != "":
		local.Basis = confidence.Default().Basis() + " " + local.Doubt
	case c.tooFar():
		local.Basis = t.basis(c, f.Source, nil, 0)
	default:
		local.Model, err = t.model(ctx, c, name)
		local.Basis = t.basis(c, f.Source, local.Model, c.record.Learned[name])
	}
	return local, err
}

// firstHourRead returns the start of the first hour that the rules could read
// for a window that is under way or still to come.
func firstHourRead(p *decision.Plan, f *forecast.Forecast, now time.Time) time.Time {
	start := timeutil.Later(now.Truncate(time.Hour), p.NotBefore)
	zone := predict.ZoneOrUTC(cmp.Or(p.Timezone, f.Zone))
	return start.Add(-timeutil.Hours(p.Set.NeedsAt(p.ForHours, start, zone).Before))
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
	for _, d := range c.record.Doubts {
		if d.Confirmed && d.Until.IsZero() {
			problem += fmt.Sprintf("; it %s, which its owner has confirmed", d.Text)
		}
	}
	return fmt.Sprintf("Learned from %s of %s forecasts against what %s measured, starting from the built-in model%s.",
		textutil.Count(days, "day"), source, c, problem)
}

// catchUp asks an airport for the hours that have ended since it was last asked,
// and reports whether it did.
func (t *Tracker) catchUp(ctx context.Context, c *candidate, q *forecast.Query) bool {
	hour := t.now().Truncate(time.Hour)
	due := func(r *stationRecord) bool {
		return r.Tried.Before(hour) || r.Failure != "" && !timeutil.Recent(r.Tried, t.now(), retryAfter)
	}
	if !c.airport || t.observer == nil || c.tooFar() || !due(&c.record) {
		return false
	}
	_, err := t.poll(ctx, c.name, due, q)
	return err == nil
}

type pastKey struct {
	station stationKey
	writes  int
	doubted rule.Metrics
	owed    bool
	from    time.Time
	hour    time.Time // in which it was read
	source  string
	cell    forecast.Site
}

// pastHours is what a station measured in the hours that have ended.
type pastHours struct {
	predict.PastHours
	given map[int64]rule.Metrics // by the hour's start
}

// pastHours reads a station's hours from a time on. The source's last word on each
// hour comes with them, for what the station does not measure and, unless the hours are
// owed, for those that it has not given.
func (t *Tracker) pastHours(ctx context.Context, c *candidate, f *forecast.Forecast, from time.Time, owed bool) (*pastHours, error) {
	hour := t.now().Truncate(time.Hour)
	key := pastKey{c.key, c.record.Writes, c.record.doubted(hour), owed, from.Truncate(day), hour, f.Source, f.Site.Cell()}
	if past, ok := t.past.Get(key); ok {
		return past, nil
	}
	past := &pastHours{predict.PastHours{Owed: c.record.measures()}, map[int64]rule.Metrics{}}
	if owed {
		past.Due = hour.Add(time.Hour - reportedWithin)
	}
	if !c.tooFar() {
		measured, err := t.loadHours(ctx, c.key, key.from, hour)
		if err != nil {
			return nil, err
		}
		for _, o := range measured {
			h := c.record.trusted(o).Estimated()
			past.Measured, past.given[h.Start.Unix()], past.Owed = append(past.Measured, h), h.Metrics(), past.Owed|o.Hour.Metrics()
		}
	}
	past.Owed = cmp.Or(past.Owed, measurable)
	if kept, _ := t.Client.Kept(ctx, f.Source, f.Site); kept != nil { // without it, those values stay missing
		past.Forecast = kept.Hours
	}
	t.past.Add(key, past)
	return past, nil
}

// lack tells how many of the hours from a time on lack a value that rules read, or returns "".
func (t *Tracker) lack(c *candidate, past *pastHours, read rule.Metrics, from time.Time) string {
	missing := 0
	for start := from.Truncate(time.Hour); start.Before(past.Due); start = start.Add(time.Hour) {
		if read&past.Owed&^past.given[start.Unix()] != 0 {
			missing++
		}
	}
	if missing == 0 {
		return ""
	}
	cause := cmp.Or(t.problem(c), c.name+" has not measured them")
	return fmt.Sprintf("%d h of the past that the rules read are missing, and no forecast stands in for them: %s.", missing, cause)
}
