package wake

import (
	"cmp"
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/webhook"
)

// event builds the outbox row for a wake's move to the state next. o is the
// outlook that the move was decided on; expiry needs none.
func (e *Engine) event(w *entry, next *state, kind webhook.EventType, o *outlook, now time.Time) (*store.Event, error) {
	event := webhook.Event{
		Type:        kind,
		Timestamp:   now.Truncate(time.Second),
		WakeID:      w.record.ID,
		WebhookID:   eventID(w.record.ID, next.Sequence),
		Sequence:    next.Sequence,
		Label:       w.terms.Label,
		Condition:   w.terms.Condition,
		Resume:      w.terms.Resume,
		Source:      cmp.Or(next.Seen.Source, w.plan.Source),
		Attribution: e.source(next.Seen.Source).Attribution,
		Stats:       next.stats(),
		Notice:      webhook.Notice,
	}
	switch kind {
	case webhook.Met:
		event.Window, event.Unchecked = o.wireWindow(*next.Window), o.unchecked(w.plan, *next.Window)
		event.Confidence, event.Basis = next.Chance, next.Basis
	case webhook.Revoked:
		lost := *w.state.Window
		event.Window = o.wireWindow(lost)
		event.Closest = o.closest(w.plan, rule.Search{ForHours: w.plan.ForHours, Earliest: lost.Start, Deadline: lost.End})
	default:
		event.Reason, event.Closest, event.Unreached = next.Reason, next.Closest, next.Unreached
	}
	body, err := event.Encode()
	return &store.Event{ID: event.WebhookID, WakeID: event.WakeID, Sequence: event.Sequence, State: store.Pending, CreatedAt: now, Due: now, Body: body}, err
}

func (s *state) stats() webhook.Stats { return webhook.Stats{Checks: s.Checks, UpstreamCalls: s.Calls} }

func (o *outlook) wireWindow(w Window) *webhook.Window {
	return &webhook.Window{Start: w.Start, End: w.End, ClearUntil: w.ClearUntil, Hours: wireHours(o.series.Hours(w.Start, w.End))}
}

func wireHours(hours []rule.Hour) []webhook.Hour {
	out := make([]webhook.Hour, len(hours))
	for i := range hours {
		h := &hours[i]
		out[i] = webhook.Hour{Start: h.Start.UTC(), Values: map[string]float64{}, Categories: map[string]string{}}
		for m := range h.Metrics().All() {
			if name, ok := h.Category(m); ok {
				out[i].Categories[m.String()] = name
			} else {
				out[i].Values[m.String()], _ = h.Value(m)
			}
		}
	}
	return out
}

func (o *outlook) unchecked(p *plan, w Window) []string {
	return ruleTexts(p.rules.Unchecked(o.series, rule.Window(w)))
}

// closest returns the closest miss within a search, or nil if there is none.
func (o *outlook) closest(p *plan, q rule.Search) *webhook.Miss {
	miss, ok := p.rules.Explain(o.series, q)
	if !ok {
		return nil
	}
	out := &webhook.Miss{Start: miss.Start.UTC(), End: miss.End.UTC(), Summary: miss.Summary, Failures: []webhook.Failure{}}
	for _, f := range miss.Failures {
		failure := webhook.Failure{Rule: f.Rule.String(), Missing: f.Missing, Hours: []time.Time{}}
		for _, h := range f.Hours {
			failure.Hours = append(failure.Hours, h.UTC())
		}
		if f.Measured {
			failure.Worst, failure.Limit, failure.By = &f.Worst, &f.Limit, &f.By
		}
		out.Failures = append(out.Failures, failure)
	}
	if s := miss.Suggestion; s != nil {
		out.Suggestion = &webhook.Suggestion{ForHours: s.ForHours, Start: s.Start.UTC()}
		if s.ForHours == 0 {
			out.Suggestion.Replaces, out.Suggestion.Rule = s.Replaces.String(), s.Rule.String()
		}
	}
	return out
}
