package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	// hazardSlack is how early or late a spell may come, and still be the one that was warned of.
	hazardSlack = 3 * time.Hour

	// lookForHazardsEvery is how often an instrument's uploads are tried on the hazards that name it.
	lookForHazardsEvery = 2 * time.Minute

	maxHazards = 200 // that one instrument's readings bring forward
)

// Recent returns the last hours as a hazard's named station measured them, with the one
// that is under way, or nil. It leaves out what a doubted sensor read. siteZone is
// empty if no forecast has told it.
func (t *Tracker) Recent(ctx context.Context, p *decision.Plan, siteZone string) *rule.Series {
	subject, zoneName := SubjectOf(p), cmp.Or(p.Timezone, siteZone)
	if !p.Hazard || subject.Name == "" || !t.follows(subject) || p.NeedsZone() && zoneName == "" {
		return nil
	}
	hour, zone := t.now().Truncate(time.Hour), predict.ZoneOrUTC(zoneName)
	from := hour.Add(-timeutil.Hours(p.ForHours + 2 + p.Set.NeedsAt(p.ForHours, hour, zone).Before))
	c, err := t.named(ctx, subject, nil, true)
	var hours []forecast.Observation
	if err == nil && !c.tooFar() && c.record.Writes > 0 {
		hours, err = t.recentHours(ctx, &c, from)
	}
	if err != nil && ctx.Err() == nil {
		t.Log.WarnContext(ctx, "could not read what stations measured", "error", err)
	}
	if len(hours) == 0 {
		return nil
	}
	for i := range hours {
		hours[i] = c.record.trusted(hours[i])
	}
	b := boundsOf(hours, from, hour.Add(time.Hour), rule.Place{Lat: p.Site.Lat, Lng: p.Site.Lng, Zone: zone})
	for _, extremes := range []*rule.Series{b.coldest, b.warmest} {
		if _, found := p.Set.Find(extremes, rule.Search{ForHours: p.ForHours, Earliest: from, Deadline: hour.Add(time.Hour)}); found {
			return extremes
		}
	}
	return b.low
}

// recentHours returns a station's hours from a time on. The hour that uploads are
// filling has the latest values, and the extremes so far.
func (t *Tracker) recentHours(ctx context.Context, c *candidate, from time.Time) ([]forecast.Observation, error) {
	hours, err := t.loadHours(ctx, c.key, from, t.now())
	open := c.record.OpenHour
	if err != nil || open.Before(from) {
		return hours, err
	}
	uploaded, err := t.uploaded(ctx, c.key, open, open)
	running := forecast.Observation{Hour: rule.Hour{Start: open}}
	for _, r := range uploaded {
		if r.Time().Before(open) {
			continue
		}
		strongest, _ := running.Hour.Value(rule.WindGust)
		running.Merge(forecast.Observation{Hour: r.Values, Coldest: running.Coldest, Warmest: running.Warmest})
		if gust, ok := running.Hour.Value(rule.WindGust); ok {
			running.Hour.Set(rule.WindGust, max(gust, strongest))
		}
		if v, ok := r.Values.Value(rule.Temperature); ok {
			running.Coldest, running.Warmest = new(min(v, *cmp.Or(running.Coldest, &v))), new(max(v, *cmp.Or(running.Warmest, &v)))
		}
	}
	running.Hour.Start = open
	return append(hours, running), err
}

// noteHazard remembers that a hazard names an instrument.
func (t *Tracker) noteHazard(ctx context.Context, c *candidate, id string) error {
	if id == "" || slices.Contains(c.record.Hazards, id) {
		return nil
	}
	return t.updateRecord(ctx, c.key, func(r *stationRecord) {
		if !slices.Contains(r.Hazards, id) && len(r.Hazards) < maxHazards {
			r.Hazards = append(r.Hazards, id)
		}
	})
}

// alertHazards makes due the hazards for which an instrument's latest readings are news.
func (t *Tracker) alertHazards(ctx context.Context, key stationKey, ids []string) error {
	for _, id := range ids {
		w, err := t.hazard(ctx, key, id)
		if err != nil {
			return err
		}
		now := record.Now(t.Clock)
		if w == nil || !w.State.Due.After(now) {
			continue
		}
		if !w.Plan.IsNews(&w.State, t.Recent(ctx, &w.Plan, w.State.LastForecast.Zone), now) {
			continue
		}
		w.State.Due = now
		row, err := w.Encode(now)
		if err == nil {
			_, err = t.Store.CommitWakes(ctx, []store.Change{{Wake: row}}) // after a conflict, the next reading tries again
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// hazard reads a wake that was noted as an instrument's hazard. If it is that no
// longer, hazard strikes it out and returns nil.
func (t *Tracker) hazard(ctx context.Context, key stationKey, id string) (*record.Wake, error) {
	row, err := t.Store.Get(ctx, id)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if err == nil && spec.Status(row.State).Live() {
		if w, err := record.Decode(row, t.Rules); err == nil && w.Plan.Hazard && ownKey(w.Plan.Owner, w.Plan.Station) == key {
			return w, nil
		}
	}
	return nil, t.updateRecord(ctx, key, func(r *stationRecord) {
		r.Hazards = slices.DeleteFunc(r.Hazards, func(other string) bool { return other == id })
	})
}

// judgeHazard sets the outcome of a warning, which held if the weather came in any
// window near its spell, even between two hours.
func (o *judged) judgeHazard(rules []*rule.Set, forHours int, b bounds, doubts []doubt, over bool) {
	length, spell := timeutil.Hours(forHours), o.Outcome
	var verdict *judged
	rank := map[spec.Result]int{spec.Failed: 0, spec.Unknown: 1, spec.Held: 2}
	complete := true
	for start := spell.Start.Add(-hazardSlack); !start.Add(length).After(spell.End.Add(hazardSlack)); start = start.Add(time.Hour) {
		inSpell := !start.Before(spell.Start) && start.Before(spell.End)
		for _, x := range []bounds{{b.low, b.high, b.low, b.low}, only(b.coldest), only(b.warmest)} {
			window := &judged{Outcome: spell}
			window.Start, window.End = start, start.Add(length)
			window.judge(rules, x, doubts, over)
			if window.Result != spec.Held && over && !inSpell {
				continue // an hour that is missing outside the spell leaves it failed
			}
			complete = complete && window.Complete
			if verdict == nil || rank[window.Result] > rank[verdict.Result] {
				verdict = window
			}
		}
	}
	if verdict != nil {
		*o = *verdict
		o.Start, o.End, o.Complete = spell.Start, spell.End, complete && over
	}
}

func only(x *rule.Series) bounds { return bounds{x, x, x, x} }
