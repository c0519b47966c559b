package check

import (
	"cmp"
	"context"
	"time"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

// event returns the outbox row for a decision that sends an event. The wake w
// has the decision applied, and f is the forecast that was decided on, if any.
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
		Attribution:    c.Fetcher.Attribution(p, s.LastForecast.Source),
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
	case webhook.Met, webhook.Worsened:
		event.Confidence, event.Basis, event.Unmodelled = about.Chance, s.Basis, p.Unmodelled
		event.Worst = predict.Worst(result.Spell)
		if f == nil { // the station alone has shown it
			event.Window, details.Reading = withoutHours(about.Window), result.Spell.Reading
			break
		}
		event.Window, event.Unchecked = f.WindowWithHours(about.Window), f.Unchecked(p, about.Window)
		event.Likeliest, details.Doubt = about.Likeliest, f.Doubt
		if f.Uncorrected != nil {
			details.Uncorrected = summary.Uncorrected(f.Traces(p, about.Start, about.End))
		}
		if result.Spell == nil {
			details.Reasons = p.Set.Reasons(f.Series, about.Window)
			break
		}
		details.Reading = result.Spell.Reading
		if event.Worst == nil {
			event.Closest = f.ClosestMiss(p, p.SearchAround(about.Window))
		}
	case webhook.Revoked:
		if details.MovedFrom = about.MovedFrom; f == nil || about.MovedFrom != nil { // an update ruled the window out
			event.Window = withoutHours(about.Window)
			break
		}
		search := rule.Search{ForHours: p.ForHours, Earliest: about.Start, Deadline: about.End}
		if p.Hazard {
			search = p.SearchAround(about.Window)
		}
		event.Window, event.Closest = f.WindowWithHours(about.Window), f.ClosestMiss(p, search)
	case webhook.Interrupted:
		event.Window, event.Closest = f.WindowWithHours(about.Window), f.MissFrom(p, about.Window, now)
	case webhook.ForecastMissing:
		event.Gap, details.Resumed = result.Gap, s.Error == nil
		if about != nil {
			event.Window = withoutHours(about.Window)
		}
	case webhook.Expired:
		event.Reason, event.Closest, event.Unreached = s.Reason, w.Misses.Closest, w.Misses.Unreached
		event.Gap = s.Gap
		if s.Error != nil && s.Error.Kind == string(decision.NoCoverage) {
			details.Lacking = s.Error.Message
		}
	}
	details.Rules = p.Set.Rules()
	if p.Job != nil {
		addSteps(&event, &details, p, about, f)
	}
	event.Summary = summary.Of(&event, predict.ZoneOrUTC(cmp.Or(event.Timezone, "UTC")), details)
	body, err := event.Encode()
	return &store.Event{
		ID: event.WebhookID, WakeID: event.WakeID, Sequence: event.Sequence,
		State: store.Pending, CreatedAt: now, Due: now, Body: body,
	}, err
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

func withoutHours(w rule.Window) *webhook.Window {
	return &webhook.Window{Start: w.Start, End: w.End, ClearUntil: w.ClearUntil, Hours: []webhook.Hour{}}
}

// addSteps makes an event tell of a whole job. about and f may be nil.
func addSteps(event *webhook.Event, details *summary.Details, p *decision.Plan, about *decision.Announcement, f *predict.Forecast) {
	for _, step := range p.Job.Job[1:] {
		details.Rules = append(details.Rules, step.Rules.Rules()...)
	}
	if about == nil {
		return
	}
	event.Steps = p.StepWindows(about.Steps)
	switch {
	case f == nil || about.MovedFrom != nil:
	case event.Type == webhook.Met:
		event.Attribution = f.Attribution()
	case event.Type == webhook.Revoked || event.Type == webhook.Interrupted:
		event.Closest = f.JobLoss(*about, event.Timestamp)
	}
}
