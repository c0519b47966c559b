package predict

import (
	"maps"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/webhook"
)

// WindowWithHours returns a window as events show it.
func (f *Forecast) WindowWithHours(w rule.Window) *webhook.Window {
	until := timeutil.Earlier(w.End, w.Start.Add(timeutil.Hours(rule.MaxForHours))) // a spell may be longer
	return &webhook.Window{
		Start: w.Start, End: w.End, ClearUntil: w.ClearUntil,
		Hours: f.Hours(w.Start, until), UncorrectedHours: f.UncorrectedHours(w.Start, until),
	}
}

// Hours returns the hours that start in [from, until), as events show them.
func (f *Forecast) Hours(from, until time.Time) []webhook.Hour {
	return shown(f.Series.Hours(from, until))
}

// UncorrectedHours returns the forecast's own values for hours that are corrected
// to a station, and otherwise nil.
func (f *Forecast) UncorrectedHours(from, until time.Time) []webhook.Hour {
	if f.Uncorrected == nil {
		return nil
	}
	return shown(f.Uncorrected.Hours(from, until))
}

func shown(hours []rule.Hour) []webhook.Hour {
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
	if f.job != nil {
		return f.job.unchecked(w.Start)
	}
	w.End = w.Start.Add(timeutil.Hours(p.ForHours))
	return RuleTexts(p.Set.Unchecked(f.Series, w))
}

// Unreached returns the rules that need hours beyond the forecast.
func (f *Forecast) Unreached(p *decision.Plan, search rule.Search) []string {
	if f.job != nil {
		return f.job.unreached(search)
	}
	return RuleTexts(p.Set.Unreached(f.Series, search))
}

// ClosestMiss returns the closest miss within a search, or nil if there is none.
func (f *Forecast) ClosestMiss(p *decision.Plan, search rule.Search) *webhook.Miss {
	if f.job != nil {
		return f.job.miss(f.Job.Explain(search.Earliest))
	}
	return wireMiss(p.Set.Explain(f.Series, search))
}

// MissFrom explains what fails from now on, for a window that has begun.
func (f *Forecast) MissFrom(p *decision.Plan, w rule.Window, now time.Time) *webhook.Miss {
	return wireMiss(p.Set.ExplainFrom(f.Series, w.Start, p.ForHours, now))
}

// Worst returns a spell's worst value as events show it, or nil.
func Worst(spell *decision.Spell) *webhook.Worst {
	if spell == nil || spell.Worst == nil {
		return nil
	}
	r := spell.Worst
	worst := &webhook.Worst{At: r.At.UTC(), Measured: r == spell.Reading, Rule: r.Rule.String(), Text: r.Extreme(), Unit: r.Unit}
	if r.Name == "" {
		worst.Value = new(r.Value)
	}
	return worst
}

func wireMiss(miss rule.Miss, ok bool) *webhook.Miss {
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

// Traces lays out each rule over the hours that start in [from, until): as it is
// judged and, if that is corrected to a station, on the forecast's own values.
func (f *Forecast) Traces(p *decision.Plan, from, until time.Time) (judged, uncorrected []rule.Trace) {
	for _, r := range p.Set.Rules() {
		judged = append(judged, r.Trace(f.Series, from, until, p.ForHours))
		if f.Uncorrected != nil {
			uncorrected = append(uncorrected, r.Trace(f.Uncorrected, from, until, p.ForHours))
		}
	}
	return judged, uncorrected
}

// MemberTraces returns a plan's rules as each model of a blend sees them.
func (f *Forecast) MemberTraces(p *decision.Plan, from, until time.Time) (all [][]rule.Trace) {
	for _, member := range f.Fetched.Members {
		series := rule.NewSeries(member.Hours, placeOf(f.Fetched, f.Location))
		var traces []rule.Trace
		for _, r := range p.Set.Rules() {
			traces = append(traces, r.Trace(series, from, until, p.ForHours))
		}
		all = append(all, traces)
	}
	return all
}
