package check

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/hourcache"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/predict"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

const anchorLasts = 7 * 24 * time.Hour

// Anchors remembers when each site was first fetched. All the wakes on a site
// count their routine checks from that anchor, whenever they were registered, so
// they fall due together and share their fetches.
type Anchors struct {
	store store.Store
	known *lru.Cache[string, time.Time]
}

// NewAnchors returns anchors that all the workers on a store share.
func NewAnchors(s store.Store) *Anchors {
	return &Anchors{s, predict.NewLRU[string, time.Time](8 * hourcache.MaxSites)}
}

// of returns the anchor of f's site, and sets it if the site has none. If the
// store fails the anchor is zero, which costs no more than an unshared fetch.
func (a *Anchors) of(ctx context.Context, f *forecast.Forecast, now time.Time) time.Time {
	cell := f.Source + "/" + f.GridCell // sites that share fetches must fall due together too
	if f.GridCell == "" {
		cell = f.Site.Cell().String()
	}
	anchor, ok := a.known.Get(cell)
	if ok && now.Sub(anchor) < anchorLasts {
		return anchor
	}
	key := "beat/" + cell // released workers share this key
	if anchor = record.LoadTime(ctx, a.store, key, now); anchor.IsZero() {
		anchor = f.FetchedAt.Truncate(time.Microsecond)
		if won, err := a.store.Swap(ctx, key, nil, record.EncodeTime(anchor), now, anchor.Add(anchorLasts)); err != nil || !won {
			return record.LoadTime(ctx, a.store, key, now)
		}
	}
	a.known.Add(cell, anchor)
	return anchor
}
