package openmeteo

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

var _ forecast.BatchSource = (*Source)(nil)

// Together implements [forecast.BatchSource]. One list of models serves all the
// sites of a request. One that spans over a month is made alone, since the
// past days in many such replies could pass the limit on a reply's size.
func (s *Source) Together(a, b forecast.Request) bool {
	return slices.Equal(s.modelsAt(a.Site), s.modelsAt(b.Site)) && a.From.Equal(b.From) && a.Until.Sub(a.From) <= 31*feed.Day
}

// FetchBatch implements [forecast.BatchSource].
func (s *Source) FetchBatch(ctx context.Context, up *forecast.Upstream, reqs []forecast.Request) ([]*forecast.Forecast, error) {
	var lats, lngs, zones, askedIn []string
	all := reqs[0]
	for _, req := range reqs {
		all.Metrics |= req.Metrics
		zone, in := knownZone(ctx, up, req), "GMT"
		if zone == "" {
			in = "auto" // only a reply in local time names the zone
		}
		lats, lngs = append(lats, feed.Coordinate(req.Site.Lat)), append(lngs, feed.Coordinate(req.Site.Lng))
		zones, askedIn = append(zones, zone), append(askedIn, in)
	}
	q := s.questionFor(all, up.Now())
	query := q.query(all.Site)
	query.Set("latitude", strings.Join(lats, ","))
	query.Set("longitude", strings.Join(lngs, ","))
	query.Set("timezone", askedIn[0])
	if slices.ContainsFunc(askedIn, func(in string) bool { return in != askedIn[0] }) {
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
		f, err := q.answer(r, req.Site, cmp.Or(zones[i], learned))
		if err == nil && r.offset()%time.Hour == 0 && (len(f.Members) > 0 || rule.MetricsIn(f.Hours) != 0) {
			forecasts[i] = f
		}
	}
	return forecasts, nil
}
