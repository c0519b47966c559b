// Package explain tells users how a wake stands and why: its status, its preview
// and its events. A check only looks for a window, so the closest miss and the
// chance are worked out here, when someone asks, from the forecast that was kept.
package explain

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/lease"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/webhook"
)

// Every source's hours start on a multiple of searchGrid.
const searchGrid = 15 * time.Minute

// Explainer explains wakes. It makes no upstream call but for a preview.
type Explainer struct {
	Store     store.Store
	Clock     clockwork.Clock
	Rules     *predict.Rules
	Fetcher   *predict.Fetcher
	Heartbeat lease.Monitor

	listed listedMisses

	inTx bool
}

// In returns an explainer that reads only in a caller's transaction. It does
// without the kept forecasts, which would take a second connection.
func (e *Explainer) In(tx store.Store) *Explainer {
	in := &Explainer{Store: tx, Clock: e.Clock, Rules: e.Rules, Fetcher: e.Fetcher, Heartbeat: e.Heartbeat, inTx: true}
	in.Heartbeat.Store = tx
	return in
}

// Batch explains many wakes, reading each site's kept forecast once. It lasts for
// one request or one batch of checks, and is not safe for concurrent use.
type Batch struct {
	*Explainer
	kept   map[keptKey]*predict.Forecast
	misses map[missKey]*webhook.Miss
}

// keptKey names what wakes must have in common to share a kept forecast. With a
// named station, the forecast holds the past hours that the wake's rules read.
type keptKey struct {
	predict.Key
	station, owner string
	rules          *decision.ParsedRules
	notBefore      time.Time
}

type missKey struct {
	forecast *predict.Forecast
	rules    *decision.ParsedRules
	search   rule.Search
}

// NewBatch returns an empty batch.
func (e *Explainer) NewBatch() *Batch {
	return &Batch{Explainer: e, kept: map[keptKey]*predict.Forecast{}, misses: map[missKey]*webhook.Miss{}}
}

// keptForecast returns the forecast that was kept for a wake, or nil.
func (b *Batch) keptForecast(ctx context.Context, p *decision.Plan, source string) *predict.Forecast {
	if source == "" || b.inTx {
		return nil
	}
	key := keptKey{Key: predict.Key{Source: source, Zone: p.Timezone, Cell: forecast.Site(p.Site).Cell()}, station: p.Station}
	if p.Station != "" {
		key.owner, key.rules, key.notBefore = p.Owner, p.ParsedRules, p.NotBefore
	}
	if p.ReadsWarnings() {
		return b.Fetcher.Kept(ctx, p, source) // warnings belong to the exact site, so it cannot be shared
	}
	f, ok := b.kept[key]
	if !ok {
		f = b.Fetcher.Kept(ctx, p, source)
		b.kept[key] = f
	}
	return f
}

// sharedMiss returns the closest miss, worked out once for wakes that are alike.
func (b *Batch) sharedMiss(f *predict.Forecast, p *decision.Plan, search rule.Search) *webhook.Miss {
	search.Earliest, search.Deadline = timeutil.RoundUp(search.Earliest, searchGrid), search.Deadline.Truncate(searchGrid)
	key := missKey{f, p.ParsedRules, search}
	miss, ok := b.misses[key]
	if !ok {
		miss = closestMiss(f, p, search)
		b.misses[key] = miss
	}
	return miss
}

// Expiry explains why a wake expired, over its whole life. If the kept forecast
// shows a past window that no check saw, Expiry explains what the last check saw.
func (b *Batch) Expiry(ctx context.Context, w *record.Wake) record.Misses {
	p, s := &w.Plan, &w.State
	if s.Reason == decision.Completed || s.Gap != nil {
		return record.Misses{} // the weather is not known to be the cause
	}
	f := b.keptForecast(ctx, p, s.LastForecast.Source)
	if f == nil {
		return record.Misses{}
	}
	life := p.Search(p.CreatedAt)
	closest := b.sharedMiss(f, p, life)
	if closest == nil && s.Reason != decision.Unconfirmed && s.Reason != decision.LowConfidence {
		closest = b.sharedMiss(f, p, p.Search(s.LastForecast.CheckedAt))
	}
	return record.Misses{Closest: closest, Unreached: unreachedRules(f, p, life)}
}
