package decision

import (
	"slices"

	"github.com/weatherwake/weatherwake/rule"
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
	certain := *p
	certain.Confidence, certain.RequireConfidence = 1, false
	return certain.chooseWindow(only, chances).Window
}
