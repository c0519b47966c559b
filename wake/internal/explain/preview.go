package explain

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

// Preview is what a wake would see now.
type Preview struct {
	Forecast  *predict.Forecast
	Window    *webhook.Window
	Chance    *float64
	AnyChance *float64 // that some window comes
	Basis     string
	Unchecked []string
	Misses    record.Misses
	Warnings  []string
	Hours     []webhook.Hour
	Chart     Chart
}

// Preview judges a plan against a forecast, which it charges to the lookups budget.
func (e *Explainer) Preview(ctx context.Context, p *decision.Plan, now time.Time) (Preview, error) {
	var unchecked decision.State
	f, _, err := e.Fetcher.Fetch(ctx, p, &unchecked, forecast.Query{Scope: predict.Scope(p, &unchecked, now), Preview: true})
	if err != nil {
		return Preview{}, err
	}
	currentHour := now.Add(1 - time.Hour)
	out := Preview{Forecast: f, Hours: wireHours(f.Series.Hours(currentHour, p.ExpiresAt)), Chart: chartOf(f, p, currentHour, p.ExpiresAt)}
	switch choice := p.Choose(&f.Forecast, f, now); {
	case choice.Window != nil:
		out.Window, out.Unchecked = wireWindow(f, *choice.Window), uncheckedRules(f, p, *choice.Window)
		out.Chance, out.Basis = p.StatedChance(f, choice.Window.Start)
	case choice.TooUnlikely:
		out.Warnings = append(out.Warnings, "The forecast shows a window, but none with the required confidence.")
	default:
		out.Misses = record.Misses{Closest: closestMiss(f, p, p.Search(now)), Unreached: unreachedRules(f, p, p.Search(now))}
	}
	out.AnyChance = f.ChancesWithin(p, p.Search(now)).OfAny()
	out.Warnings = append(out.Warnings, f.Lacks(p, now)...)
	if f.Fetched.Warning != "" {
		out.Warnings = append(out.Warnings, f.Fetched.Warning)
	}
	return out, nil
}
