package explain

import (
	"cmp"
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

// Event returns the outbox row for a decision that sends an event. The wake w
// has the decision applied, and f is the forecast that was decided on. An expiry
// needs no forecast.
func (e *Explainer) Event(w *record.Wake, result decision.Result, f *predict.Forecast, now time.Time) (*store.Event, error) {
	p, s := &w.Plan, &w.State
	event := webhook.Event{
		Type:           webhook.EventType(result.Event),
		Timestamp:      now.Truncate(time.Second),
		WakeID:         w.Row.ID,
		WebhookID:      record.EventID(w.Row.ID, s.Sequence),
		Sequence:       s.Sequence,
		Label:          p.Label,
		Condition:      Condition(&p.Terms),
		Resume:         p.Resume,
		Source:         cmp.Or(s.LastForecast.Source, p.Source),
		Attribution:    e.Fetcher.Attribution(s.LastForecast.Source),
		Stats:          Stats(s),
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
	case decision.EventMet:
		event.Window, event.Unchecked = wireWindow(f, *s.Window), uncheckedRules(f, p, *s.Window)
		event.Confidence, event.Basis, event.Unmodelled = s.Chance, s.Basis, p.Unmodelled
		details.Readings = summary.Readings(p.Set.Rules(), f.Series, s.Window.Start, s.Window.End)
	case decision.EventRevoked:
		lost := *result.Lost
		if f == nil { // an update ruled the window out, and no forecast was to be had
			event.Window = &webhook.Window{Start: lost.Start, End: lost.End, ClearUntil: lost.ClearUntil, Hours: []webhook.Hour{}}
			break
		}
		event.Window = wireWindow(f, lost)
		event.Closest = closestMiss(f, p, rule.Search{ForHours: p.ForHours, Earliest: lost.Start, Deadline: lost.End})
	case decision.EventInterrupted:
		event.Window, event.Closest = wireWindow(f, *result.Lost), missInHoursLeft(f, p, *result.Lost, now)
	case decision.EventExpired:
		event.Reason, event.Closest, event.Unreached = webhook.Reason(s.Reason), w.Misses.Closest, w.Misses.Unreached
		event.Gap = Gap(s)
		if s.Error != nil && s.Error.Kind == string(decision.NoCoverage) {
			details.Lacking = s.Error.Message
		}
	}
	event.Summary = summary.Of(&event, predict.ZoneOrUTC(cmp.Or(event.Timezone, "UTC")), details)
	body, err := event.Encode()
	return &store.Event{ID: event.WebhookID, WakeID: event.WakeID, Sequence: event.Sequence, State: store.Pending, CreatedAt: now, Due: now, Body: body}, err
}

// missInHoursLeft explains what fails in the rest of a window that is under way.
func missInHoursLeft(f *predict.Forecast, p *decision.Plan, w decision.Window, now time.Time) *webhook.Miss {
	over := int(now.Sub(w.Start) / time.Hour)
	return cmp.Or(
		closestMiss(f, p, rule.Search{ForHours: p.ForHours - over, Earliest: w.Start.Add(timeutil.Hours(over)), Deadline: w.End}),
		// A total may fail only when the hours that are over are counted too.
		closestMiss(f, p, rule.Search{ForHours: p.ForHours, Earliest: w.Start, Deadline: w.End}),
	)
}
