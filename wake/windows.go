package wake

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/windows"
	"github.com/weatherwake/weatherwake/webhook"
)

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
	Unmodelled  []string      `json:"unmodelled,omitempty"` // rules that the chances take as forecast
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

	Unchecked []string `json:"unchecked,omitempty"` // rules that pass only for want of data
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
	if e.scope.Err != nil {
		return Windows{}, publicError(e.scope.Err)
	}
	terms := make([]decision.Terms, len(q.Specs))
	for i, spec := range q.Specs {
		terms[i] = spec.terms()
		terms[i].Owner = e.scope.Owner
	}
	found, err := windows.Find(ctx, e.admitter, terms, q.Limit, q.Likeliest)
	if err != nil {
		return Windows{}, publicError(err)
	}
	out := Windows{Items: []FoundWindow{}, Unmodelled: found.Unmodelled, Warnings: found.Warnings, Attribution: found.Attribution, Notice: webhook.Notice}
	for _, item := range found.Items {
		out.Items = append(out.Items, FoundWindow(item))
	}
	for _, site := range found.Sites {
		out.Sites = append(out.Sites, SiteOutlook(site))
	}
	return out, nil
}
