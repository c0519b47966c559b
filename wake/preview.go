package wake

import (
	"context"
	"fmt"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/webhook"
)

// Preview is what a wake would see now. Times are in UTC.
type Preview struct {
	// Window is the first before the deadline, however far off, or the one aimed
	// for under a target confidence. It is nil if there is none.
	Window     *webhook.Window `json:"window"`
	Confidence *float64        `json:"confidence,omitempty"` // the chance that it holds
	Basis      string          `json:"confidence_basis,omitempty"`
	Unchecked  []string        `json:"unchecked,omitempty"` // rules that pass only for want of data

	Closest   *webhook.Miss `json:"closest,omitempty"`   // when there is no window
	Unreached []string      `json:"unreached,omitempty"` // rules that need hours beyond the forecast
	Warnings  []string      `json:"warnings,omitempty"`

	Condition   webhook.Condition `json:"condition"`
	Source      string            `json:"source"`
	Attribution string            `json:"attribution"`
	IssuedAt    time.Time         `json:"issued_at,omitzero"`
	Timezone    string            `json:"timezone"` // UTC if the site's is unknown
	Hours       []webhook.Hour    `json:"hours"`    // from the current one to the deadline
	Notice      string            `json:"notice"`

	Chart Chart `json:"-"`
}

// Chart is a forecast as a wake's rules see it, for drawing.
type Chart struct {
	Zone      *time.Location
	FetchedAt time.Time
	Traces    []rule.Trace // one for each rule, in order; none if no forecast is kept
}

// Preview judges a spec against the forecast now, and stores no wake. It spends
// the budget for lookups. It refuses what Register would, and returns a
// [*forecast.Error] if no forecast can be had.
func (e *Engine) Preview(ctx context.Context, spec Spec) (Preview, error) {
	now := e.now()
	_, p, err := e.plans.prepare(spec, now)
	if err == nil {
		err = e.vet(p, now)
	}
	if err != nil {
		return Preview{}, err
	}
	o, _, err := e.fetch(ctx, p, &state{}, forecast.Query{Scope: p.scope(&state{}, now), Preview: true})
	if err != nil {
		return Preview{}, err
	}
	f, current := o.forecast, now.Add(1-time.Hour)
	out := Preview{
		Condition: p.Condition, Source: f.Source, Attribution: f.Attribution, IssuedAt: f.IssuedAt.UTC(), Timezone: o.zone.String(),
		Hours: wireHours(o.series.Hours(current, p.ExpiresAt)), Notice: webhook.Notice, Chart: o.chart(p, current, p.ExpiresAt),
		Warnings: p.cramped(now),
	}
	switch target := p.aim(p.unannounced(nil, o.series, now), o); {
	case target.window != nil:
		out.Window, out.Unchecked = o.wireWindow(*target.window), o.unchecked(p, *target.window)
		out.Confidence, out.Basis = o.statedChance(p, target.window.Start)
	case target.doubted:
		out.Warnings = append(out.Warnings, "The forecast shows a window, but none with the required confidence.")
	default:
		out.Closest = o.closest(p, p.search(now))
		out.Unreached = ruleTexts(p.rules.Unreached(o.series, p.search(now)))
	}
	if p.needs.Before > 0 && p.firstJudged(o.series).After(now.Add(hours(p.LeadHours))) {
		out.Warnings = append(out.Warnings, fmt.Sprintf(
			"A rule looks %d h back from the window, and %s has too few past hours to judge it once the window is within the lead. Raise lead_hours, or name another source.",
			p.needs.Before, f.Source))
	}
	if f.Warning != "" {
		out.Warnings = append(out.Warnings, f.Warning)
	}
	return out, nil
}

// Chart returns the kept forecast for a wake, over the hours that start in
// [from, until). It makes no upstream call, so the chart has no traces if the
// wake has not been checked, or its forecast is no longer kept.
func (e *Engine) Chart(ctx context.Context, w Wake, from, until time.Time) (Chart, error) {
	p, err := e.plans.plan(w.Condition)
	if err != nil {
		return Chart{}, err
	}
	if o := e.newReader(false).outlook(ctx, p, w.Source); o != nil {
		return o.chart(p, from, until), nil
	}
	return Chart{Zone: zoneOrUTC(w.Timezone)}, nil
}

func (o *outlook) chart(p *plan, from, until time.Time) Chart {
	if _, end := o.series.Bounds(); end.Before(until) {
		until = end
	}
	chart := Chart{Zone: o.zone, FetchedAt: o.forecast.FetchedAt}
	for _, r := range p.rules.Rules() {
		chart.Traces = append(chart.Traces, r.Trace(o.series, from, until, p.ForHours))
	}
	return chart
}
