package check

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/prepared"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// siteBatch is the due wakes of one site, with one query that serves them all.
type siteBatch struct {
	wakes    []*record.Wake
	query    forecast.Query
	priority decision.Priority // the highest among the wakes; set only when calls are short
}

func groupBySite(due []*record.Wake, now time.Time) []*siteBatch {
	var batches []*siteBatch
	bySite := map[forecast.Site]*siteBatch{}
	for _, w := range due {
		cell := forecast.Site(w.Plan.Site).Cell()
		b := bySite[cell]
		if b == nil {
			b = &siteBatch{}
			bySite[cell], batches = b, append(batches, b)
		}
		b.wakes = append(b.wakes, w)
		b.query.Scope = b.query.Union(prepared.Scope(&w.Plan, &w.State, now))
		b.query.PagedUntil = decision.Later(b.query.PagedUntil, w.Plan.DecisiveUntil(&w.State, now))
	}
	return batches
}

// sortByPriority orders the batches for a budget that cannot serve them all, and
// has their calls paced.
func sortByPriority(batches []*siteBatch, now time.Time) {
	for _, b := range batches {
		for i, w := range b.wakes {
			if p := w.Plan.Priority(&w.State, now); i == 0 || p.Compare(b.priority) < 0 {
				b.priority = p
			}
		}
		if b.query.Pace = budget.Routine; b.priority.Urgent {
			b.query.Pace = budget.Urgent
		}
	}
	slices.SortStableFunc(batches, func(a, b *siteBatch) int { return a.priority.Compare(b.priority) })
}
