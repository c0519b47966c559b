package predict

import (
	"maps"
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/webhook"
)

// WindowWithHours returns a window as events show it.
func (f *Forecast) WindowWithHours(w rule.Window) *webhook.Window {
	return &webhook.Window{Start: w.Start, End: w.End, ClearUntil: w.ClearUntil, Hours: f.Hours(w.Start, w.End)}
}

// Hours returns the hours that start in [from, until), as events show them.
func (f *Forecast) Hours(from, until time.Time) []webhook.Hour {
	hours := f.Series.Hours(from, until)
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

// Unchecked returns the rules that pass in a window only for want of data.
func (f *Forecast) Unchecked(p *decision.Plan, w rule.Window) []string {
	return RuleTexts(p.Set.Unchecked(f.Series, w))
}

// Unreached returns the rules that need hours beyond the forecast.
func (f *Forecast) Unreached(p *decision.Plan, search rule.Search) []string {
	return RuleTexts(p.Set.Unreached(f.Series, search))
}

// ClosestMiss returns the closest miss within a search, or nil if there is none.
func (f *Forecast) ClosestMiss(p *decision.Plan, search rule.Search) *webhook.Miss {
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

// Lacks warns if the forecast lacks a metric or the past hours that the rules need.
func (f *Forecast) Lacks(p *decision.Plan, now time.Time) (warnings []string) {
	if lacking := p.Lacking(&f.Forecast, now); lacking != "" {
		return []string{"No window can be announced from this forecast: " + lacking + "."}
	}
	return nil
}
