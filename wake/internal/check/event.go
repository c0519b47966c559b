package check

import (
	"cmp"
	"context"
	"time"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

// event returns the outbox row for a decision that sends an event. The wake w
// has the decision applied, and f is the forecast that was decided on. An expiry
// needs no forecast.
func (c *Checker) event(w *record.Wake, result decision.Result, f *predict.Forecast, now time.Time) (*store.Event, error) {
	p, s, about := &w.Plan, &w.State, result.About
	event := webhook.Event{
		Type:           result.Event,
		Timestamp:      now.Truncate(time.Second),
		WakeID:         w.Row.ID,
		WebhookID:      record.EventID(w.Row.ID, s.Sequence),
		Sequence:       s.Sequence,
		Label:          p.Label,
		Condition:      p.Condition(),
		Resume:         p.Resume,
		Source:         cmp.Or(s.LastForecast.Source, p.Source),
		Attribution:    c.Fetcher.Attribution(s.LastForecast.Source),
		Stats:          s.Stats(),
		IdempotencyKey: p.Key,
		Owner:          p.Owner,
		Tags:           p.Tags,
		Timezone:       cmp.Or(p.Timezone, s.LastForecast.Zone),
		Notice:         webhook.Notice,
	}
	if p.Updates > 0 {
		event.Revision = p.Updates + 1
	}
	var details summary.Details
	switch result.Event {
	case webhook.Met:
		event.Window, event.Unchecked = f.WindowWithHours(about.Window), f.Unchecked(p, about.Window)
		event.Confidence, event.Basis, event.Unmodelled = about.Chance, s.Basis, p.Unmodelled
		details.Readings = summary.Readings(p.Set.Rules(), f.Series, about.Start, about.End)
	case webhook.Revoked:
		lost := about.Window
		if details.MovedFrom = about.MovedFrom; f == nil || about.MovedFrom != nil { // an update ruled the window out
			event.Window = &webhook.Window{Start: lost.Start, End: lost.End, ClearUntil: lost.ClearUntil, Hours: []webhook.Hour{}}
			break
		}
		event.Window = f.WindowWithHours(lost)
		event.Closest = f.ClosestMiss(p, rule.Search{ForHours: p.ForHours, Earliest: lost.Start, Deadline: lost.End})
	case webhook.Interrupted:
		event.Window, event.Closest = f.WindowWithHours(about.Window), missInHoursLeft(f, p, about.Window, now)
	case webhook.Expired:
		event.Reason, event.Closest, event.Unreached = s.Reason, w.Misses.Closest, w.Misses.Unreached
		event.Gap = s.Gap
		if s.Error != nil && s.Error.Kind == string(decision.NoCoverage) {
			details.Lacking = s.Error.Message
		}
	}
	event.Summary = summary.Of(&event, predict.ZoneOrUTC(cmp.Or(event.Timezone, "UTC")), details)
	body, err := event.Encode()
	return &store.Event{ID: event.WebhookID, WakeID: event.WakeID, Sequence: event.Sequence, State: store.Pending, CreatedAt: now, Due: now, Body: body}, err
}

// missInHoursLeft explains what fails in the rest of a window that is under way.
func missInHoursLeft(f *predict.Forecast, p *decision.Plan, w rule.Window, now time.Time) *webhook.Miss {
	over := int(now.Sub(w.Start) / time.Hour)
	return cmp.Or(
		f.ClosestMiss(p, rule.Search{ForHours: p.ForHours - over, Earliest: w.Start.Add(timeutil.Hours(over)), Deadline: w.End}),
		// A total may fail only when the hours that are over are counted too.
		f.ClosestMiss(p, rule.Search{ForHours: p.ForHours, Earliest: w.Start, Deadline: w.End}),
	)
}

// explainExpiry explains why a wake expired, over its whole life. If the kept forecast
// shows a past window that no check saw, it explains what the last check saw.
func explainExpiry(ctx context.Context, kept *predict.Kept, w *record.Wake) record.Misses {
	p, s := &w.Plan, &w.State
	if s.Reason == webhook.Completed || s.Gap != nil {
		return record.Misses{} // the weather is not known to be the cause
	}
	f := kept.Forecast(ctx, p, s.LastForecast.Source)
	if f == nil {
		return record.Misses{}
	}
	life := p.Search(p.CreatedAt)
	closest := kept.ClosestMiss(f, p, life)
	if closest == nil && s.Reason != webhook.Unconfirmed && s.Reason != webhook.LowConfidence {
		closest = kept.ClosestMiss(f, p, p.Search(s.LastForecast.CheckedAt))
	}
	return record.Misses{Closest: closest, Unreached: f.Unreached(p, life)}
}
