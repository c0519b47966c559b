package observe

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

const eventsPerPage = 500

// judged is an outcome, and whether the station measured all that the rules read.
type judged struct {
	spec.Outcome
	Complete bool
}

// Judge works out outcomes. It makes no upstream call.
type Judge struct {
	Store    store.Store
	Clock    clockwork.Clock
	Rules    *predict.Rules
	Stations *Tracker
}

// announcement is the part of a wake.met event that an outcome needs. The event
// has the rules as they were then, whatever was changed since.
type announcement struct {
	Type       webhook.EventType `json:"type"`
	Condition  webhook.Condition `json:"condition"`
	Confidence *float64          `json:"confidence"`
	Window     struct{ Start, End time.Time }
}

// Latest returns the outcome of the last of a wake's windows to have passed, or nil.
func (j *Judge) Latest(ctx context.Context, w *record.Wake) (*spec.Outcome, error) {
	passed, err := j.passed(ctx, w)
	if err != nil || len(passed) == 0 {
		return nil, err
	}
	o, err := j.outcome(ctx, w, passed[len(passed)-1], j.Stations.Measured)
	if o == nil {
		return nil, err
	}
	return &o.Outcome, nil
}

// passed returns the windows that a wake announced and did not revoke, and that have ended.
func (j *Judge) passed(ctx context.Context, w *record.Wake) (windows []announcement, err error) {
	now := j.Clock.Now()
	if w.State.Sequence == 0 || w.Plan.Job != nil || !j.Stations.follows(SubjectOf(&w.Plan)) {
		return nil, nil
	}
	for q, more := (store.EventQuery{WakeID: w.Row.ID, Limit: eventsPerPage}), true; more; {
		events, err := j.Store.Events(ctx, q)
		if err != nil {
			return nil, fmt.Errorf("read the events of wake %s: %w", w.Row.ID, err)
		}
		for _, e := range events {
			var a announcement
			if isCopy := e.Sequence == q.AfterSequence; !isCopy && json.Unmarshal(e.Body, &a) == nil { // each target has a copy
				windows = a.applyTo(windows, now)
			}
			q.AfterWakeID, q.AfterSequence, q.AfterTarget = e.WakeID, e.Sequence, e.Target
		}
		more = len(events) == q.Limit
	}
	return windows, nil
}

func (a announcement) applyTo(passed []announcement, now time.Time) []announcement {
	switch last := len(passed) - 1; {
	case a.Type == webhook.Met && !a.Window.End.After(now):
		return append(passed, a)
	case a.Type == webhook.Revoked && last >= 0 && passed[last].Window.Start.Equal(a.Window.Start):
		return passed[:last]
	}
	return passed
}

type measureFunc func(context.Context, Subject, time.Time, time.Time) (Measured, error)

// outcome returns nil if the window was announced with no station.
func (j *Judge) outcome(ctx context.Context, w *record.Wake, a announcement, measure measureFunc) (*judged, error) {
	c := a.Condition
	o := &judged{Outcome: spec.Outcome{Result: spec.Unknown, Start: a.Window.Start, End: a.Window.End, Stated: a.Confidence}}
	site := siteOf(c)
	subject := Subject{Owner: w.Plan.Owner, Name: c.Station, Site: site}
	if !j.Stations.follows(subject) {
		return nil, nil
	}
	zone := predict.ZoneOrUTC(cmp.Or(c.Timezone, w.State.LastForecast.Zone))
	var rules []*rule.Set
	from, until := o.Start, o.End
	for _, text := range c.Rules {
		parsed, err := j.Rules.ParseSpec(&spec.Spec{Rules: []string{text}, ForHours: c.ForHours, Hazard: c.Hazard})
		if err != nil {
			o.Reason = err.Error()
			return o, nil //nolint:nilerr // the rule reads a metric that this engine's sources lack, so the outcome is unknown
		}
		needs := parsed.Set.NeedsAt(c.ForHours, o.Start, zone)
		from, until = timeutil.Earlier(from, o.Start.Add(-timeutil.Hours(needs.Before))),
			timeutil.Later(until, o.End.Add(timeutil.Hours(needs.After)))
		rules = append(rules, parsed.Set)
	}
	if c.Hazard {
		from, until = from.Add(-hazardSlack), until.Add(hazardSlack)
	}
	m, err := measure(ctx, subject, from.Truncate(time.Hour), until)
	if err != nil {
		return nil, err
	}
	o.Station, o.DistanceKM, o.Reason = m.Station, Rounded(m.DistanceKM), m.Why
	if len(m.Hours) > 0 {
		at := rule.Place{Lat: site.Lat, Lng: site.Lng, Zone: zone}
		b, over := boundsOf(m.Hours, from, until, at), !until.After(j.Clock.Now())
		if c.Hazard {
			o.judgeHazard(rules, c.ForHours, b, m.doubts, over)
		} else {
			o.judge(rules, b, m.doubts, over)
		}
	}
	return o, nil
}

func siteOf(c webhook.Condition) forecast.Site {
	return forecast.Site{Lat: c.Location.Latitude, Lng: c.Location.Longitude}
}

// Rounded returns a distance to a tenth of a kilometre.
func Rounded(km *float64) *float64 {
	if km == nil {
		return nil
	}
	return new(math.Round(*km*10) / 10)
}

// Traces returns what a wake's station measured in [from, until), and each of
// the wake's rules laid over those hours.
func (j *Judge) Traces(ctx context.Context, w *record.Wake, from, until time.Time) (m Measured, traces []rule.Trace, err error) {
	p := &w.Plan
	zone := predict.ZoneOrUTC(cmp.Or(p.Timezone, w.State.LastForecast.Zone))
	from, until = timeutil.RoundUp(from, time.Hour), timeutil.Earlier(until, j.Clock.Now())
	before := timeutil.Hours(p.Set.NeedsAt(p.ForHours, from, zone).Before)
	if m, err = j.Stations.Measured(ctx, SubjectOf(p), from.Add(-before), until); err != nil || len(m.Hours) == 0 {
		return m, nil, err
	}
	hours := make([]rule.Hour, len(m.Hours))
	for i, o := range m.Hours {
		hours[i] = o.Hour
	}
	series := rule.NewSeries(hours, rule.Place{Lat: p.Site.Lat, Lng: p.Site.Lng, Zone: zone})
	for _, r := range p.Set.Rules() {
		traces = append(traces, r.Trace(series, from, until, p.ForHours))
	}
	for len(m.Hours) > 0 && m.Hours[0].Hour.Start.Before(from) {
		m.Hours = m.Hours[1:]
	}
	return m, traces, nil
}
