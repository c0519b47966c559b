package wake

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/webhook"
)

// Preview is what a wake would see now. Times are in UTC.
type Preview struct {
	// Window is the first before the deadline, however far off, or the one aimed
	// for under a target confidence. It is nil if there is none.
	Window     *webhook.Window    `json:"window"`
	Confidence *float64           `json:"confidence,omitempty"` // the chance that it holds
	Basis      string             `json:"confidence_basis,omitempty"`
	Likeliest  *webhook.Likeliest `json:"likeliest,omitempty"`  // in its clear run, or else of those that are too unlikely
	Unmodelled []string           `json:"unmodelled,omitempty"` // rules with no error model, for which no chance is stated
	Unchecked  []string           `json:"unchecked,omitempty"`  // rules that pass only for want of data

	// Steps is the plan of a job, with Window's step first.
	Steps []webhook.StepWindow `json:"steps,omitempty"`

	// ChanceOfAny is the chance that some window comes by the deadline, as far as
	// the forecast reaches, even if the forecast itself shows none.
	ChanceOfAny *float64 `json:"chance_of_any,omitempty"`

	// Worst is the worst value in a hazard's spell, if the forecast itself shows the spell.
	Worst *webhook.Worst `json:"worst,omitempty"`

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

	// UncorrectedHours has the forecast's own values, if Hours is corrected to the wake's station.
	UncorrectedHours []webhook.Hour `json:"uncorrected_hours,omitempty"`

	Chart Chart `json:"-"`
}

// Chart is a forecast as a wake's rules see it, for drawing.
type Chart struct {
	Zone      *time.Location
	FetchedAt time.Time
	Traces    []rule.Trace // one for each rule, in order; none if no forecast is kept

	// Uncorrected has the forecast's own values, if Traces is corrected to the wake's station.
	Uncorrected []rule.Trace

	// Models has the traces of each model that the forecast blends. A preview has none.
	Models [][]rule.Trace

	Later []Chart // one for each later step of a job
}

// Preview judges a spec against the forecast now, and stores no wake. It spends
// the budget for lookups. It refuses what Register would, and returns a
// [*forecast.Error] if no forecast can be had.
func (e *Engine) Preview(ctx context.Context, s Spec) (Preview, error) {
	now := e.now()
	p, err := e.servablePlan(s, now)
	if err != nil {
		return Preview{}, err
	}
	f, err := e.lookUp(ctx, p, now)
	if err != nil {
		return Preview{}, err
	}
	done, err := e.takeSearchTurn(ctx)
	if err != nil {
		return Preview{}, err
	}
	defer done()
	currentHour, search := now.Add(1-time.Hour), p.Search(now)
	out := Preview{
		Unmodelled: slices.Clone(p.Unmodelled), ChanceOfAny: f.StatedChanceOfAny(p, search), Warnings: e.warnings(p, now),
		Condition: p.Condition(), Source: f.Source, Attribution: f.Attribution(), IssuedAt: f.IssuedAt.UTC(),
		Timezone: f.Location.String(), Hours: f.Hours(currentHour, p.ExpiresAt), Notice: webhook.Notice,
		UncorrectedHours: f.UncorrectedHours(currentHour, p.ExpiresAt), Chart: chartOf(f, p, currentHour, p.ExpiresAt),
	}
	lacks := f.Lacks(p, now)
	if out.ChanceOfAny != nil {
		out.Basis = f.Basis()
	}
	switch choice := p.Choose(&f.Forecast, f, now); {
	case choice.Window != nil && len(lacks) > 0: // a wake would never announce it
		out.ChanceOfAny = nil
	case choice.TooSoon && tightDeadline(p, now) == nil:
		out.Warnings = append(out.Warnings, "The forecast shows a window, "+
			"but it is over before confirmations and notify_between let it be announced.")
	case choice.Window != nil:
		out.Window, out.Unchecked = f.WindowWithHours(*choice.Window), f.Unchecked(p, *choice.Window)
		out.Confidence, out.Basis = p.StatedChance(f, *choice.Window)
		out.Steps = p.StepWindows(f.StepStarts(choice.Window))
		out.Worst, out.Likeliest = predict.Worst(choice.Spell), p.Likeliest(*choice.Window, f)
	case choice.TooUnlikely:
		out.Warnings = append(out.Warnings, tooUnlikely)
		if choice.Likeliest != nil {
			out.Likeliest = p.Likeliest(*choice.Likeliest, f)
		}
	default:
		out.Closest, out.Unreached = f.ClosestMiss(p, search), f.Unreached(p, search)
	}
	out.Warnings = slices.Concat(out.Warnings, f.StationWarnings(), lacks)
	out.Warnings = appendNew(append(out.Warnings, e.notice(ctx, f.Source)...), f.Fetched.Warning)
	return out, nil
}

const tooUnlikely = "The forecast shows a window, but none with the required confidence."

// servablePlan checks a spec as Register does, but for its targets and the caps.
func (e *Engine) servablePlan(s Spec, now time.Time) (*decision.Plan, error) {
	p, err := e.plan(s, now)
	if err != nil {
		return nil, err
	}
	return p, e.servable(p, now)
}

// lookUp fetches a plan's forecast, and charges it to the budget for lookups.
func (e *Engine) lookUp(ctx context.Context, p *decision.Plan, now time.Time) (*predict.Forecast, error) {
	if e.owner != "" {
		ctx = forecast.WithOwner(ctx, e.owner)
	}
	var unchecked decision.State
	f, _, err := e.fetcher.Fetch(ctx, p, &unchecked, forecast.Query{Scope: predict.Scope(p, &unchecked, now), Preview: true})
	if err == nil {
		e.forgetInTime(f)
	}
	return f, err
}

// forgetInTime drops a forecast from memory when its source's terms say, since the
// process may run no worker, which would.
func (e *Engine) forgetInTime(f *predict.Forecast) {
	if info, _ := e.cfg.Forecast.Info(f.Source); info.Keep > 0 {
		until := f.FetchedAt.Add(time.Second)
		e.cfg.Clock.AfterFunc(info.Keep-e.cfg.Clock.Since(f.FetchedAt), func() {
			e.cfg.Forecast.Sweep()
			e.fetcher.Cache.Sweep(until)
		})
	}
}

// Chart returns the kept forecast for a wake, over the hours that start in
// [from, until). It makes no upstream call, so the chart has no traces if the
// wake has not been checked, or its forecast is no longer kept.
func (e *Engine) Chart(ctx context.Context, w Wake, from, until time.Time) (Chart, error) {
	if !e.sees(w.Owner) {
		return Chart{}, cmp.Or(e.refusal, notFound(w.ID))
	}
	s, err := w.Request().Spec()
	if err != nil {
		return Chart{}, err
	}
	p, err := newPlan(e.rules, s, w.CreatedAt)
	if err != nil {
		return Chart{}, err
	}
	p.Owner = w.Owner
	f := e.fetcher.NewKept().Forecast(ctx, p, w.Source)
	if f == nil {
		return Chart{Zone: predict.ZoneOrUTC(w.Timezone)}, nil
	}
	var chart Chart
	err = e.inOwnTurn(ctx, func() {
		chart = chartOf(f, p, from, until)
		chart.Models = f.MemberTraces(p, from, until)
	})
	return chart, err
}

func chartOf(f *predict.Forecast, p *decision.Plan, from, until time.Time) Chart {
	chart := Chart{Zone: f.Location, FetchedAt: f.FetchedAt}
	chart.Traces, chart.Uncorrected = f.Traces(p, from, until)
	for i := range p.Then {
		chart.Later = append(chart.Later, chartOf(f.Step(i+1), p.Step(i+1), from, until))
	}
	return chart
}
