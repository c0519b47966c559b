package google

import (
	"context"
	"math"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

const (
	hoursPath = "forecast/hours"
	pageHours = 24
	maxHours  = 240

	// sparePages allows for short pages, but not without end.
	sparePages = 2
)

type interval struct{ StartTime, EndTime time.Time }

type hour struct {
	Interval interval
	conditions
}

// Fetch implements [forecast.Source].
func (s *Source) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	f, err := feed.IfCovered(ctx, up, hoursPath, req.Site, func() (*forecast.Forecast, error) { return s.ahead(ctx, up, req) })
	if err == nil && !req.From.IsZero() && req.From.Before(f.Scope.From) && !isStale(f, up.Now()) {
		err = s.addPast(ctx, up, req.Site, f)
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// ahead fetches the hours from the one under way, in as few pages as reach req.Until.
func (s *Source) ahead(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	now := up.Now()
	current := now.Truncate(time.Hour)
	// A page costs the same however full it is, so the last one is filled too.
	pages := int(min(max(math.Ceil(req.Until.Sub(current).Hours()/pageHours), 1), maxHours/pageHours))
	wanted := pages * pageHours

	f, listed := &forecast.Forecast{}, wanted
	if old := req.Previous; old != nil && old.Scope.Until.Before(req.Until) {
		// Somebody is reading on. A token leads only through the hours first named, so
		// all are named now, and each further day then costs one page.
		listed = maxHours
		if old.Tag != "" && old.Scope.From.Equal(current) {
			f = &forecast.Forecast{Hours: old.Hours, Zone: old.Zone, IssuedAt: old.IssuedAt, Tag: old.Tag}
		}
	}
	c := call{hoursPath, req.Site, url.Values{"hours": {strconv.Itoa(listed)}, "pageSize": {strconv.Itoa(pageHours)}}}
	for fetched := 1; ; fetched++ {
		var page struct {
			paging
			ForecastHours feed.List[hour]
		}
		if err := get(ctx, s, up, c, f.Tag, &page); err != nil {
			return nil, err
		}
		hours, err := convert(page.paging, page.ForecastHours)
		if err != nil {
			return nil, err
		}
		had := len(f.Hours)
		f.Hours, f.Tag = merge(f.Hours, hours), page.NextPageToken
		if len(f.Hours) == 0 {
			return nil, feed.Malformed("it has no hours")
		}
		if had == 0 {
			f.Zone = feed.Zone(page.TimeZone.ID)
			// The first hour was under way when the reply was made, which dates an old one.
			if made := f.Hours[0].Start.Add(time.Hour); now.Sub(made) > time.Hour {
				f.IssuedAt = made
			}
		}
		if f.Tag == "" || len(f.Hours) >= wanted || isStale(f, now) {
			break
		}
		if len(f.Hours) == had || fetched == pages+sparePages {
			return nil, feed.Malformed("its pages do not end")
		}
	}

	f.Scope = forecast.Scope{Metrics: rule.AllMetrics, From: current, Until: current.Add(time.Duration(wanted) * time.Hour)}
	// Japan and South Korea have only 72 hours.
	if wanted == maxHours || len(f.Hours) < wanted || f.Tag == "" && len(f.Hours) < listed {
		f.Scope.Until = now.Add(feed.Unbounded)
	}
	if listed < maxHours {
		f.Tag = "" // it is no token for the longer list
	}
	return f, nil
}

// isStale reports whether the client will refuse f, so that more of it would be
// paid for in vain.
func isStale(f *forecast.Forecast, now time.Time) bool {
	return !f.IssuedAt.IsZero() && now.Sub(f.IssuedAt) > feed.Day
}

// addPast adds all the past hours that the service has, which is one page.
func (s *Source) addPast(ctx context.Context, up *forecast.Upstream, site forecast.Site, f *forecast.Forecast) error {
	var page struct {
		paging
		HistoryHours feed.List[hour]
	}
	f.Scope.From = up.Now().Add(-feed.Unbounded)
	err := get(ctx, s, up, call{"history/hours", site, url.Values{"hours": {strconv.Itoa(pageHours)}}}, "", &page)
	if feed.Is(err, forecast.NoCoverage) {
		return nil // some countries have forecasts and no history
	}
	if err != nil {
		return err
	}
	past, err := convert(page.paging, page.HistoryHours)
	f.Hours = merge(f.Hours, past)
	return err
}

func convert(p paging, page feed.List[hour]) ([]rule.Hour, error) {
	if err := vetPage(p, page); err != nil {
		return nil, err
	}
	if len(page) > maxHours {
		return nil, feed.Malformed("a page has %d hours, and the limit is %d", len(page), maxHours)
	}
	hours := make([]rule.Hour, len(page))
	for i, h := range page {
		if h.Interval.StartTime.IsZero() {
			return nil, feed.Malformed("an hour has no start")
		}
		var err error
		if hours[i], err = h.values(); err != nil {
			return nil, err
		}
		hours[i].Start = h.Interval.StartTime.UTC()
	}
	return hours, nil
}

// merge returns the hours of both in order. Where both have one, it is first's.
func merge(first, second []rule.Hour) []rule.Hour {
	all := slices.Concat(first, second)
	slices.SortStableFunc(all, func(a, b rule.Hour) int { return a.Start.Compare(b.Start) })
	return slices.CompactFunc(all, func(a, b rule.Hour) bool { return a.Start.Equal(b.Start) })
}
