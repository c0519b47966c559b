package windows

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/webhook"
)

// search is the work for one site.
type search struct {
	index     int
	plan      *decision.Plan
	now       time.Time
	likeliest bool

	site        Site
	candidates  []candidate
	warnings    []string
	attribution string
	err         error
}

// run fetches the site's forecast as a preview would, and judges it.
func (s *search) run(ctx context.Context, fetcher *predict.Fetcher) error {
	p, unchecked := s.plan, &decision.State{}
	f, _, err := fetcher.Fetch(ctx, p, unchecked, forecast.Query{Scope: predict.Scope(p, unchecked, s.now), Preview: true})
	if err != nil {
		return err
	}
	s.attribution, s.warnings = f.Fetched.Attribution, append(s.warnings, f.Fetched.Warning)
	for _, lack := range f.Lacks(p, s.now) {
		s.warnings = append(s.warnings, s.site.Label+": "+lack)
	}
	s.judge(f)
	return nil
}

func (s *search) judge(f *predict.Forecast) {
	p, q, site := s.plan, s.plan.Search(s.now), &s.site
	first, end := f.Series.Bounds()
	site.Source, site.Timezone = f.Source, f.Location.String()
	site.From = first.Add(max(0, q.Earliest.Sub(first)+time.Hour-1).Truncate(time.Hour))
	site.Until = first.Add(timeutil.Earlier(end, q.Deadline).Sub(first).Truncate(time.Hour))
	site.Unreached = predict.RuleTexts(p.Set.Unreached(f.Series, q))

	chances := f.ChancesWithin(p, q)
	site.ChanceOfAny = chances.OfAny()
	for run := range p.Set.Runs(f.Series, q) {
		site.Runs = append(site.Runs, webhook.Window{Start: run.Start, End: run.End, ClearUntil: run.ClearUntil})
		if w := p.BestOfRun(decision.Window(run), chances, s.likeliest); w != nil {
			s.candidates = append(s.candidates, s.describe(f, rule.Window(*w), chances))
		}
	}
	if site.Windows = len(s.candidates); site.Windows > 0 {
		return
	}
	if len(site.Runs) > 0 {
		site.Closest = "The forecast shows a window, but none with the required confidence."
	} else if miss, ok := p.Set.Explain(f.Series, q); ok {
		site.Closest = miss.Summary
	}
}

func (s *search) describe(f *predict.Forecast, w rule.Window, chances decision.Chances) candidate {
	p := s.plan
	c := candidate{Item: Item{
		Site: s.index, Label: s.site.Label, Start: w.Start, End: w.End, ClearUntil: w.ClearUntil,
		StartLocal: w.Start.In(f.Location).Format("Mon 2 Jan 15:04 MST"),
		Unchecked:  predict.RuleTexts(p.Set.Unchecked(f.Series, w)),
	}}
	if c.Confidence, _ = p.StatedChance(chances, w.Start); c.Confidence != nil {
		c.chance = chances.Chance(p, w.Start)
		c.belowTarget = c.chance < p.Confidence
	}
	if margin, ok := p.Set.LeastMargin(f.Series, w); ok {
		c.LeastMarginRule, c.LeastMargin = margin.Rule.String(), &margin.By
	}
	return c
}
