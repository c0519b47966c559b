package wake

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

// Preview is what a wake would see now. Times are in UTC.
type Preview struct {
	// Window is the first before the deadline, however far off, or the one aimed
	// for under a target confidence. It is nil if there is none.
	Window     *webhook.Window `json:"window"`
	Confidence *float64        `json:"confidence,omitempty"` // the chance that it holds
	Basis      string          `json:"confidence_basis,omitempty"`
	Unmodelled []string        `json:"unmodelled,omitempty"` // rules with no error model, which the chance leaves out
	Unchecked  []string        `json:"unchecked,omitempty"`  // rules that pass only for want of data

	// ChanceOfAny is the chance that some window comes by the deadline, as far as
	// the forecast reaches, even if the forecast itself shows none.
	ChanceOfAny *float64 `json:"chance_of_any,omitempty"`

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
	terms, err := e.termsOf(spec)
	if err != nil {
		return Preview{}, publicError(err)
	}
	now := record.Now(e.cfg.Clock)
	plan, warnings, err := e.admitter.DryRun(terms, now)
	if err != nil {
		return Preview{}, publicError(err)
	}
	p, err := e.explainer.Preview(ctx, plan, now)
	if err != nil {
		return Preview{}, err
	}
	f := p.Forecast
	return Preview{
		Window: p.Window, Confidence: p.Chance, Basis: p.Basis, Unmodelled: slices.Clone(plan.Unmodelled), ChanceOfAny: p.AnyChance, Unchecked: p.Unchecked,
		Closest: p.Misses.Closest, Unreached: p.Misses.Unreached, Warnings: slices.Concat(warnings, p.Warnings),
		Condition: explain.Condition(&plan.Terms), Source: f.Source, Attribution: f.Fetched.Attribution, IssuedAt: f.IssuedAt.UTC(),
		Timezone: f.Location.String(), Hours: p.Hours, Notice: webhook.Notice, Chart: Chart(p.Chart),
	}, nil
}

// Chart returns the kept forecast for a wake, over the hours that start in
// [from, until). It makes no upstream call, so the chart has no traces if the
// wake has not been checked, or its forecast is no longer kept.
func (e *Engine) Chart(ctx context.Context, w Wake, from, until time.Time) (Chart, error) {
	if !e.scope.All() && (e.scope.Err != nil || w.Owner != e.scope.Owner) {
		return Chart{}, publicError(cmp.Or(e.scope.Err, spec.NotFound(w.ID)))
	}
	chart, err := e.explainer.Chart(ctx, w.Condition, w.Owner, w.Source, from, until)
	if err == nil && chart.Zone == nil {
		chart.Zone = predict.ZoneOrUTC(w.Timezone)
	}
	return Chart(chart), publicError(err)
}
