package confidence

import (
	"time"

	"github.com/weatherwake/weatherwake/rule"
)

// Chances returns what [Outcomes.Chance] would for every window that q asks
// for, keyed by its start in UTC. It reads each outcome once, which is several
// times faster than asking for each window.
func (o *Outcomes) Chances(rules *rule.Set, q rule.Search) map[time.Time]float64 {
	first, end := o.series.Bounds()
	length := time.Duration(max(q.ForHours, 1)) * time.Hour
	slot := func(t time.Time) int { return int(t.Sub(first) / time.Hour) }

	// A run adds one at its first start, and takes it away after its last.
	changes, outcomes := make([]int, slot(end)+1), 0
	o.share(rules, func(x *rule.Series) bool {
		outcomes++
		for run := range rules.Runs(x, q) {
			changes[slot(run.Start)]++
			changes[slot(run.ClearUntil.Add(-length))+1]--
		}
		return false
	})

	chances, held := map[time.Time]float64{}, 0
	for i, change := range changes {
		held += change
		start := first.Add(time.Duration(i) * time.Hour)
		switch {
		case start.Before(q.Earliest) || (!q.Deadline.IsZero() && start.Add(length).After(q.Deadline)):
		case outcomes == 1: // nothing that the rules read is in doubt
			chances[start] = float64(held)
		default:
			chances[start] = (float64(held) + 0.5) / (draws + 1)
		}
	}
	return chances
}
