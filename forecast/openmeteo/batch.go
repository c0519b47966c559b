package openmeteo

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
)

var _ forecast.BatchSource = (*Source)(nil)

// Together implements [forecast.BatchSource]. Waves take a second request, and so
// are never part of a batch. Nor is a request that spans over a month, since the
// past days in many such replies could pass the limit on a reply's size.
func (s *Source) Together(a, b forecast.Request) bool {
	return !needsWaves(a) && !needsWaves(b) && a.From.Equal(b.From) && a.Until.Sub(a.From) <= 31*feed.Day
}

// FetchBatch implements [forecast.BatchSource].
func (s *Source) FetchBatch(ctx context.Context, up *forecast.Upstream, reqs []forecast.Request) (_ []*forecast.Forecast, err error) {
	defer func() { err = s.key.Hide(err) }()
	var lats, lngs, zones, askedIn []string
	for _, req := range reqs {
		zone, in := up.Recall(ctx, zoneKey(req.Site)), "GMT"
		if zone == "" {
			in = "auto" // only a reply in local time names the zone
		}
		lats, lngs = append(lats, feed.Coordinate(req.Site.Lat)), append(lngs, feed.Coordinate(req.Site.Lng))
		zones, askedIn = append(zones, zone), append(askedIn, in)
	}
	scope, pastDays := landScope(reqs[0], up.Now())
	query := landQuery(reqs[0].Site, pastDays)
	query.Set("latitude", strings.Join(lats, ","))
	query.Set("longitude", strings.Join(lngs, ","))
	if query.Set("timezone", askedIn[0]); slices.ContainsFunc(askedIn, func(in string) bool { return in != askedIn[0] }) {
		query.Set("timezone", strings.Join(askedIn, ","))
	}

	var replies []reply
	if err := get(ctx, s, up, forecastAPI, query, &replies); err != nil {
		return nil, err
	}
	if len(replies) != len(reqs) {
		return nil, feed.Malformed("it answers for %d sites of %d", len(replies), len(reqs))
	}
	forecasts := make([]*forecast.Forecast, len(reqs))
	for i, req := range reqs {
		r, learned := &replies[i], ""
		if zones[i] == "" {
			learned = rememberZone(ctx, up, req.Site, r)
		}
		// A site that is left out is fetched on its own, which tells what is wrong.
		if r.offset()%time.Hour == 0 && r.hasValues() {
			forecasts[i], _ = r.forecast(req.Site, cmp.Or(zones[i], learned), scope, pastDays, up.Now())
		}
	}
	return forecasts, nil
}
