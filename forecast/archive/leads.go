package archive

import (
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	day = 24 * time.Hour

	// issueEvery is how often the global models run.
	issueEvery = 6 * time.Hour

	// publishDelay is the longest that a model takes from its start to the end of its output.
	publishDelay = 8 * time.Hour

	// maxBackfillHours is as far ahead as a lead of 7 days reaches, once published.
	maxBackfillHours = int((7*day - publishDelay) / time.Hour)
)

// leadDays returns the shortest lead, in whole days, whose forecast is surely
// published for an hour that ends this far ahead.
func leadDays(ahead time.Duration) int { return int((ahead + publishDelay + day - 1) / day) }

// publishedBy returns the hours between now and until, each from the latest
// forecast that was published by now. Item i of byLead has a lead of i+1 days.
func publishedBy(now, until time.Time, byLead [][]rule.Hour) (hours []rule.Hour) {
	for start := now; start.Before(until); start = start.Add(time.Hour) {
		lead := leadDays(start.Add(time.Hour).Sub(now))
		if lead > len(byLead) {
			break
		}
		known := byLead[lead-1]
		i, found := slices.BinarySearchFunc(known, start, func(h rule.Hour, t time.Time) int { return h.Start.Compare(t) })
		if found && known[i].Metrics() != 0 {
			hours = append(hours, known[i])
		}
	}
	return hours
}

// leadsByModel returns each model's hours by lead. A source's only model has no name.
func leadsByModel(byLead []forecast.Forecast) map[string][][]rule.Hour {
	byModel := map[string][][]rule.Hour{}
	for lead, f := range byLead {
		for _, m := range append(f.Members, forecast.Member{Hours: f.Hours}) {
			if byModel[m.Model] == nil {
				byModel[m.Model] = make([][]rule.Hour, len(byLead))
			}
			byModel[m.Model][lead] = m.Hours
		}
	}
	return byModel
}
