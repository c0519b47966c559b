// Package windows finds and ranks the windows at several sites, for a planner
// who wants an answer now and parks no wake.
package windows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weatherwake/weatherwake/wake/internal/admit"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
	"github.com/weatherwake/weatherwake/webhook"
)

const (
	maxSites     = 10_000
	maxItems     = 10_000
	defaultItems = 5
	sitesAtOnce  = 8
)

// Result is the ranked windows and each site's outlook. Package wake documents
// the fields of Item and Site.
type Result struct {
	Items       []Item
	Sites       []Site
	Unmodelled  []string
	Warnings    []string
	Attribution string
}

// Item is one window.
type Item struct {
	Site            int
	Label           string
	Start           time.Time
	End             time.Time
	StartLocal      string
	ClearUntil      time.Time
	Confidence      *float64
	LeastMarginRule string
	LeastMargin     *float64
	Unchecked       []string
}

// Site is one site's outlook.
type Site struct {
	Label       string
	ChanceOfAny *float64
	Windows     int
	Closest     string
	Error       string
	Unreached   []string
	Source      string
	Timezone    string
	From, Until time.Time
	Runs        []webhook.Window
}

// Find checks all the terms, then judges each site and returns the best windows.
func Find(ctx context.Context, a *admit.Admitter, terms []decision.Terms, limit int, likeliest bool) (Result, error) {
	limit = cmp.Or(limit, defaultItems)
	if len(terms) == 0 || len(terms) > maxSites {
		return Result{}, spec.Invalidf("locations", "has %d sites; it must have from 1 to %d", len(terms), maxSites)
	}
	if err := spec.Between("limit", limit, 1, maxItems); err != nil {
		return Result{}, err
	}
	now := record.Now(a.Clock)
	searches := make([]search, len(terms))
	for i, t := range terms {
		s := &searches[i]
		s.index, s.now, s.likeliest = i, now, likeliest
		s.site.Label = cmp.Or(t.Label, fmt.Sprintf("%v,%v", t.Site.Lat, t.Site.Lng))
		s.plan, s.warnings, s.err = a.DryRun(t, now)

		// A source that cannot serve one site may still serve the others.
		if bad, ok := errors.AsType[*spec.FieldError](s.err); ok && bad.Field != "source" {
			if i > 0 { // the first site's terms passed, so the fault is this site's own
				return Result{}, spec.Invalid(bad.Field, fmt.Errorf("site %d (%.60q): %w", i+1, s.site.Label, bad.Err))
			}
			return Result{}, s.err
		}
	}

	var group errgroup.Group
	group.SetLimit(sitesAtOnce)
	for i := range searches {
		if s := &searches[i]; s.err == nil {
			group.Go(func() error {
				s.err = s.run(ctx, a.Fetcher)
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}
	if !slices.ContainsFunc(searches, func(s search) bool { return s.err == nil }) {
		return Result{}, searches[0].err
	}
	return combine(searches, limit, likeliest), nil
}

func combine(searches []search, limit int, likeliest bool) (out Result) {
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
		out.Items = append(out.Items, c.Item)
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

// candidate is a window to be ranked.
type candidate struct {
	Item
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
