package explain

import (
	"maps"
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/webhook"
)

// Condition returns terms as events and statuses show them.
func Condition(t *decision.Terms) webhook.Condition {
	return webhook.Condition{
		Location:          webhook.Location{Latitude: t.Site.Lat, Longitude: t.Site.Lng},
		Rules:             t.Rules,
		ForHours:          t.ForHours,
		NotBefore:         t.NotBefore,
		ExpiresAt:         t.ExpiresAt,
		LeadHours:         t.LeadHours,
		MinNoticeHours:    t.MinNoticeHours,
		Confirmations:     t.Confirmations,
		Source:            t.Source,
		Station:           t.Station,
		Timezone:          t.Timezone,
		Notify:            t.Notify,
		Watch:             t.Watch,
		Guard:             t.Guard,
		Repeat:            t.Repeat,
		NotifyBetween:     t.NotifyBetween,
		Confidence:        t.Confidence,
		RequireConfidence: t.RequireConfidence,
	}
}

// Stats returns the work that a wake has cost.
func Stats(s *decision.State) webhook.Stats {
	return webhook.Stats{Checks: s.Checks, UpstreamCalls: s.Calls}
}

func wireWindow(f *predict.Forecast, w decision.Window) *webhook.Window {
	return &webhook.Window{Start: w.Start, End: w.End, ClearUntil: w.ClearUntil, Hours: wireHours(f.Series.Hours(w.Start, w.End))}
}

func wireHours(hours []rule.Hour) []webhook.Hour {
	out := make([]webhook.Hour, len(hours))
	for i := range hours {
		h := &hours[i]
		out[i] = webhook.Hour{Start: h.Start.UTC(), Values: map[string]float64{}, Categories: map[string]string{}}
		maps.Insert(out[i].Values, h.Custom())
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

// uncheckedRules returns the rules that pass in a window only for want of data.
func uncheckedRules(f *predict.Forecast, p *decision.Plan, w decision.Window) []string {
	return predict.RuleTexts(p.Set.Unchecked(f.Series, rule.Window(w)))
}

// unreachedRules returns the rules that need hours beyond the forecast.
func unreachedRules(f *predict.Forecast, p *decision.Plan, search rule.Search) []string {
	return predict.RuleTexts(p.Set.Unreached(f.Series, search))
}

// closestMiss returns the closest miss within a search, or nil if there is none.
func closestMiss(f *predict.Forecast, p *decision.Plan, search rule.Search) *webhook.Miss {
	miss, ok := p.Set.Explain(f.Series, search)
	if !ok {
		return nil
	}
	out := &webhook.Miss{Start: miss.Start.UTC(), End: miss.End.UTC(), Summary: miss.Summary, Failures: []webhook.Failure{}}
	for _, failed := range miss.Failures {
		failure := webhook.Failure{Rule: failed.Rule.String(), Missing: failed.Missing, Hours: []time.Time{}}
		for _, h := range failed.Hours {
			failure.Hours = append(failure.Hours, h.UTC())
		}
		if failed.Measured {
			failure.Worst, failure.Limit, failure.By = &failed.Worst, &failed.Limit, &failed.By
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
