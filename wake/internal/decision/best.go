package decision

import (
	"slices"

	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/webhook"
)

// BestOfRun returns the window that a wake would choose in one clear run or, if
// likeliest is set, the run's likeliest. It is nil if the plan requires more
// confidence than any window of the run has.
func (p *Plan) BestOfRun(run rule.Window, chances Chances, likeliest bool) *rule.Window {
	only := slices.Values([]rule.Window{run})
	chosen := p.chooseWindow(only, chances).Window
	if chosen == nil || !likeliest {
		return chosen
	}
	return p.likeliestOf(run, chances)
}

// Likeliest returns the likeliest window of a clear run, from its first on. It is
// nil for a hazard, or if no chance can be stated.
func (p *Plan) Likeliest(run rule.Window, chances Chances) *webhook.Likeliest {
	if p.Unsupported != nil || p.Hazard {
		return nil
	}
	best := p.likeliestOf(run, chances)
	if best == nil {
		return nil
	}
	return &webhook.Likeliest{Start: best.Start, End: best.End, Confidence: *p.Stated(chances.Chance(p, best.Start))}
}

func (p *Plan) likeliestOf(run rule.Window, chances Chances) *rule.Window {
	const allDrawsHold = 0.998 // no later window can beat that
	certain := *p
	certain.Confidence, certain.RequireConfidence = allDrawsHold, false
	return certain.chooseWindow(slices.Values([]rule.Window{run}), chances).Window
}
