package check

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// siteBatch is the due wakes of one site and source, with one query that serves
// them all. Wakes on other sources are left out, so that one that reaches far on a
// free source buys no pages from a billed source.
type siteBatch struct {
	wakes []*record.Wake
	query forecast.Query
}

// groupBySource returns the batches for each source, in the order of the wakes.
func (c *Checker) groupBySource(due []*record.Wake, now time.Time) map[string][]*siteBatch {
	type key struct {
		source string
		cell   forecast.Site
	}
	bySource, bySite := map[string][]*siteBatch{}, map[key]*siteBatch{}
	for _, w := range due {
		k := key{c.Fetcher.LikelySource(&w.Plan, &w.State).Name, w.Plan.Site.Cell()}
		b := bySite[k]
		if b == nil {
			b = &siteBatch{}
			bySite[k], bySource[k.source] = b, append(bySource[k.source], b)
		}
		b.wakes = append(b.wakes, w)
		b.query.Scope = b.query.Union(predict.Scope(&w.Plan, &w.State, now))
		b.query.PagedUntil = timeutil.Later(b.query.PagedUntil, w.Plan.DecisiveUntil(&w.State, now))
	}
	return bySource
}

// lastChance reports whether one of the wakes has no time for a later check.
func (b *siteBatch) lastChance(now time.Time) bool {
	return slices.ContainsFunc(b.wakes, func(w *record.Wake) bool { return w.Plan.Priority(&w.State, now).LastChance() })
}

// sortByPriority orders wakes for a budget that cannot serve them all.
func sortByPriority(wakes []*record.Wake, now time.Time) {
	priorities := make(map[*record.Wake]decision.Priority, len(wakes))
	for _, w := range wakes {
		priorities[w] = w.Plan.Priority(&w.State, now)
	}
	slices.SortStableFunc(wakes, func(a, b *record.Wake) int { return priorities[a].Compare(priorities[b]) })
}

// giveBack ends the lease on the wakes. They are due at the given time or, if
// that is zero, as they were before.
func (b *siteBatch) giveBack(due time.Time) []update {
	updates := make([]update, len(b.wakes))
	for i, w := range b.wakes {
		if updates[i] = giveBack(w.Row); !due.IsZero() {
			updates[i].change.Wake.Due, updates[i].deferred = due, true
		}
	}
	return updates
}
