package wake

import (
	"cmp"
	"context"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/webhook"
)

// siteSearch is the work for one site.
type siteSearch struct {
	index     int
	plan      *decision.Plan
	now       time.Time
	likeliest bool

	site        SiteOutlook
	candidates  []candidate
	warnings    []string
	attribution string
	err         error
}

// run fetches the site's forecast as a preview would, and judges it.
func (s *siteSearch) run(ctx context.Context, e *Engine) error {
	p := s.plan
	f, err := e.lookUp(ctx, p, s.now)
	if err != nil {
		return err
	}
	done, err := e.takeSearchTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	s.warnings = e.warnings(p, s.now)
	s.attribution, s.warnings = f.Attribution(), append(s.warnings, f.Fetched.Warning)
	for _, lack := range f.Lacks(p, s.now) {
		s.warnings = append(s.warnings, s.site.Label+": "+lack)
	}
	s.judge(f)
	return nil
}

func (s *siteSearch) judge(f *predict.Forecast) {
	p, q, site := s.plan, s.plan.Search(s.now), &s.site
	first, end := f.Series.Bounds()
	site.Source, site.Timezone = f.Source, f.Location.String()
	site.From = first.Add(max(0, q.Earliest.Sub(first)+time.Hour-1).Truncate(time.Hour))
	site.Until = first.Add(timeutil.Earlier(end, q.Deadline).Sub(first).Truncate(time.Hour))
	site.Unreached = f.Unreached(p, q)

	site.ChanceOfAny = f.StatedChanceOfAny(p, q)
	for run := range p.Runs(&f.Forecast, q) {
		site.Runs = append(site.Runs, webhook.Window{Start: run.Start, End: run.End, ClearUntil: run.ClearUntil})
		if w := p.BestOfRun(run, f, s.likeliest); w != nil {
			s.candidates = append(s.candidates, s.describe(f, *w))
		}
	}
	if site.Windows = len(s.candidates); site.Windows > 0 {
		return
	}
	if len(site.Runs) > 0 {
		site.Closest = tooUnlikely
	} else if miss := f.ClosestMiss(p, q); miss != nil {
		site.Closest = miss.Summary
	}
}

func (s *siteSearch) describe(f *predict.Forecast, w rule.Window) candidate {
	p := s.plan
	c := candidate{FoundWindow: FoundWindow{
		Site: s.index, Label: s.site.Label, Start: w.Start, End: w.End, ClearUntil: w.ClearUntil,
		StartLocal: w.Start.In(f.Location).Format("Mon 2 Jan 15:04 MST"),
		Steps:      p.StepWindows(f.StepStarts(&w)),
		Unchecked:  f.Unchecked(p, w),
	}}
	if c.Confidence, _ = p.StatedChance(f, w); c.Confidence != nil {
		c.chance = f.Chance(p, w.Start)
		c.belowTarget = c.chance < p.Confidence
	}
	if margin, ok := p.Set.LeastMargin(f.Series, w); ok {
		c.LeastMarginRule, c.LeastMargin = margin.Rule.String(), &margin.By
	}
	return c
}

// candidate is a window to be ranked.
type candidate struct {
	FoundWindow
	chance      float64 // 0 if none can be stated
	belowTarget bool    // the spec asks for more confidence, and would settle for this
}

// compare puts the better window first. As for a wake, those that reach a
// target confidence come before the rest, of which the likeliest is best.
func (c candidate) compare(other candidate, likeliest bool) int {
	sooner, likelier := c.Start.Compare(other.Start), cmp.Compare(other.chance, c.chance)
	switch {
	case c.belowTarget && !other.belowTarget:
		return 1
	case other.belowTarget && !c.belowTarget:
		return -1
	case likeliest || c.belowTarget:
		return cmp.Or(likelier, sooner)
	default:
		return cmp.Or(sooner, likelier)
	}
}
