package predict

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/webhook"
)

// SearchGrid is the step on which every source's hours start.
const SearchGrid = 15 * time.Minute

// Kept explains many wakes from the forecasts that were kept, and reads each of
// those once. It lasts for one request or one batch of checks, and is not safe
// for concurrent use.
type Kept struct {
	fetcher   *Fetcher
	forecasts map[keptKey]*Forecast
	misses    map[missKey]*webhook.Miss
}

// keptKey names what wakes must have in common to share a kept forecast. With a
// named station, the forecast holds the past hours that the wake's rules read.
type keptKey struct {
	Key
	station, owner string
	rules          *decision.ParsedRules
	notBefore      time.Time
	heedsReport    bool
}

type missKey struct {
	forecast *Forecast
	rules    *decision.ParsedRules
	search   rule.Search
}

// NewKept returns a reader of kept forecasts. It makes no upstream call.
func (f *Fetcher) NewKept() *Kept {
	return &Kept{fetcher: f, forecasts: map[keptKey]*Forecast{}, misses: map[missKey]*webhook.Miss{}}
}

// Forecast returns the forecast that was kept from a source for a wake, or nil.
func (k *Kept) Forecast(ctx context.Context, p *decision.Plan, source string) *Forecast {
	if source == "" {
		return nil
	}
	if p.Job != nil {
		return k.job(ctx, p, source)
	}
	if p.ReadsWarnings() {
		return k.fetcher.Kept(ctx, p, source) // warnings belong to the exact site, so it cannot be shared
	}
	key := keptKey{Key: Key{Source: source, Zone: p.Timezone, Cell: p.Site.Cell()}, station: p.Station}
	if p.Station != "" {
		key.owner, key.rules, key.notBefore, key.heedsReport = p.Owner, p.ParsedRules, p.NotBefore, p.HeedsReport()
	}
	f, ok := k.forecasts[key]
	if !ok {
		f = k.fetcher.Kept(ctx, p, source)
		k.forecasts[key] = f
	}
	return f
}

// ClosestMiss returns the closest miss, worked out once for wakes that are alike.
func (k *Kept) ClosestMiss(f *Forecast, p *decision.Plan, search rule.Search) *webhook.Miss {
	search.Earliest = timeutil.RoundUp(search.Earliest, SearchGrid)
	search.Deadline = search.Deadline.Truncate(SearchGrid)
	key := missKey{f, p.ParsedRules, search}
	miss, ok := k.misses[key]
	if !ok {
		miss = f.ClosestMiss(p, search)
		k.misses[key] = miss
	}
	return miss
}
