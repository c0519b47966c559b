package wake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	maxSites            = 10_000
	defaultWindows      = 5
	sitesSearchedAtOnce = 8
)

// MaxWindows is the highest [WindowQuery.Limit].
const MaxWindows = 10_000

// WindowQuery asks when, and where first, some work can be done.
type WindowQuery struct {
	// Specs has one spec for each site, up to 10,000. Their rules may differ. A
	// spec's Label names its site, and defaults to the coordinates.
	Specs []Spec

	Limit     int  // the most windows to return: 5 by default, 10,000 at most
	Likeliest bool // order by chance, and not by start
}

// Windows is the answer to a [WindowQuery]. Times are in UTC.
type Windows struct {
	Items       []FoundWindow `json:"items"`                // one for each clear run, the best first
	Sites       []SiteOutlook `json:"sites"`                // in the order of the specs
	Unmodelled  []string      `json:"unmodelled,omitempty"` // rules with no error model, for which no chance is stated
	Warnings    []string      `json:"warnings,omitempty"`
	Attribution string        `json:"attribution"`
	Notice      string        `json:"notice"`
}

// FoundWindow is the first window of a clear run, or its likeliest.
type FoundWindow struct {
	Site       int       `json:"site"` // an index into Sites
	Label      string    `json:"label"`
	Start      time.Time `json:"start"`
	End        time.Time `json:"end"`
	StartLocal string    `json:"start_local"` // such as "Tue 2 Mar 09:00 EST"
	ClearUntil time.Time `json:"clear_until"`
	Confidence *float64  `json:"confidence,omitempty"` // the chance that it holds

	// LeastMarginRule comes nearest to failing, by LeastMargin in the rule's unit.
	LeastMarginRule string   `json:"least_margin_rule,omitempty"`
	LeastMargin     *float64 `json:"least_margin,omitempty"`

	Steps     []webhook.StepWindow `json:"steps,omitempty"`     // of a job, the first included
	Unchecked []string             `json:"unchecked,omitempty"` // rules that pass only for want of data
}

// SiteOutlook is how one site stands until the deadline.
type SiteOutlook struct {
	Label       string   `json:"label"`
	ChanceOfAny *float64 `json:"chance_of_any,omitempty"` // that some window comes, as far as the forecast reaches
	Windows     int      `json:"windows"`                 // clear runs, those beyond the limit included
	Closest     string   `json:"closest,omitempty"`       // the closest miss, if there is no window
	Error       string   `json:"error,omitempty"`         // why there is no forecast

	Unreached []string `json:"unreached,omitempty"` // rules that need hours beyond the forecast

	Source   string `json:"source,omitempty"`
	Timezone string `json:"timezone,omitempty"`

	// For drawing: the hours searched, and each clear run from Start to ClearUntil.
	From, Until time.Time        `json:"-"`
	Runs        []webhook.Window `json:"-"`
}

// FindWindows ranks the windows at several sites, and stores nothing. It spends
// the budget for lookups, as a preview of each site would, and refuses what
// Register would. A site with no forecast gets an Error, unless all sites fail:
// then FindWindows returns the first site's error.
func (e *Engine) FindWindows(ctx context.Context, q WindowQuery) (Windows, error) {
	if e.refusal != nil {
		return Windows{}, e.refusal
	}
	limit := cmp.Or(q.Limit, defaultWindows)
	if len(q.Specs) == 0 || len(q.Specs) > maxSites {
		return Windows{}, spec.Invalidf("locations", "has %d sites; it must have from 1 to %d", len(q.Specs), maxSites)
	}
	if err := between("limit", limit, 1, MaxWindows); err != nil {
		return Windows{}, err
	}
	now := e.now()
	searches := make([]siteSearch, len(q.Specs))
	for i, t := range q.Specs {
		s := &searches[i]
		s.index, s.now, s.likeliest = i, now, q.Likeliest
		s.site.Label = cmp.Or(t.Label, fmt.Sprintf("%v,%v", t.Site.Lat, t.Site.Lng))
		done, err := e.takeSearchTurn(ctx)
		if err != nil {
			return Windows{}, err
		}
		s.plan, s.err = e.servablePlan(t, now)
		done()

		// A source that cannot serve one site may still serve the others.
		if bad, ok := errors.AsType[*FieldError](s.err); ok && bad.Field != "source" {
			if i > 0 { // the first site's spec passed, so the fault is this site's own
				return Windows{}, spec.Invalid(bad.Field, fmt.Errorf("site %d (%.60q): %w", i+1, s.site.Label, bad.Err))
			}
			return Windows{}, s.err
		}
	}

	var group errgroup.Group
	group.SetLimit(sitesSearchedAtOnce)
	for i := range searches {
		if s := &searches[i]; s.err == nil && ctx.Err() == nil {
			group.Go(func() error {
				s.err = s.run(ctx, e)
				return ctx.Err()
			})
		}
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return Windows{}, err
	}
	if !slices.ContainsFunc(searches, func(s siteSearch) bool { return s.err == nil }) {
		return Windows{}, searches[0].err
	}
	return combine(searches, limit, q.Likeliest), nil
}

func combine(searches []siteSearch, limit int, likeliest bool) Windows {
	out := Windows{Items: []FoundWindow{}, Notice: webhook.Notice}
	var all []candidate
	var credits []string
	for i := range searches {
		s := &searches[i]
		if s.err != nil {
			s.site.Error = s.err.Error()
		} else {
			out.Unmodelled = appendNew(out.Unmodelled, s.plan.Unmodelled...)
		}
		out.Sites, all = append(out.Sites, s.site), append(all, s.candidates...)
		credits = appendNew(credits, s.attribution)
		out.Warnings = appendNew(out.Warnings, s.warnings...)
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return a.compare(b, likeliest) })
	for _, c := range all[:min(limit, len(all))] {
		out.Items = append(out.Items, c.FoundWindow)
	}
	out.Attribution = strings.Join(credits, "; ")
	return out
}

// appendNew adds the texts that are not yet in a list, while the list is short
// enough to be read.
func appendNew(list []string, texts ...string) []string {
	const longest = 50
	for _, text := range texts {
		if text != "" && len(list) < longest && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}
