// Package metar reads airports' weather reports from the Aviation Weather
// Center (aviationweather.gov). It needs no key, covers the world, and reaches
// 15 days back. Only stations in the United States report precipitation.
//
// A search for stations is one request. So are a station's hours, unless they
// hold over 400 reports.
package metar

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/airport"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
)

const (
	reach = 15 * feed.Day

	reportsPerReply = 400 // the service leaves out the rest
	maxPages        = 5   // enough for 15 days of a report every 12 minutes

	// A station is reporting if it did so within this many hours.
	reportingHours = 3
)

// Config configures an [Observer]. The zero Config is ready to use.
type Config struct {
	// BaseURL is a scheme and host to use in place of https://aviationweather.gov.
	BaseURL string
}

// Observer is the Aviation Weather Center.
type Observer struct {
	base string
	info forecast.Info
}

// New returns an observer. It makes no request.
func New(cfg Config) (*Observer, error) {
	base, err := feed.BaseURL(cfg.BaseURL)
	if err != nil {
		return nil, fmt.Errorf("metar: %w", err)
	}
	return &Observer{base: cmp.Or(base, "https://aviationweather.gov"), info: forecast.Info{
		Name:        "metar",
		Attribution: "Station reports from NOAA's Aviation Weather Center, https://aviationweather.gov/",
		Terms:       "Free, with no key, for up to 100 requests a minute.",
		Metrics:     airport.Metrics,
		Horizon:     reach,
		Rate:        feed.Rate(base, 1),
	}}, nil
}

// Info implements [forecast.Observer].
func (o *Observer) Info() forecast.Info { return o.info }

// Stations implements [forecast.Observer].
func (o *Observer) Stations(ctx context.Context, up *forecast.Upstream, southWest, northEast forecast.Site) ([]forecast.Station, error) {
	items, err := o.get(ctx, up, url.Values{
		"bbox": {feed.Point(southWest) + "," + feed.Point(northEast)}, "hours": {strconv.Itoa(reportingHours)},
	})
	var stations []forecast.Station
	for _, it := range items {
		stations = append(stations, it.station())
	}
	slices.SortStableFunc(stations, func(a, b forecast.Station) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(stations, func(a, b forecast.Station) bool { return a.ID == b.ID }), err
}

// Measurements implements [forecast.Observer].
func (o *Observer) Measurements(
	ctx context.Context, up *forecast.Upstream, station string, from, _ time.Time,
) (forecast.Measurements, error) {
	found := forecast.Measurements{Station: forecast.Station{ID: station}}
	var reports []airport.Report
	query, end := url.Values{"ids": {station}}, up.Now()
	for range maxPages {
		span := min(max(end.Sub(from), 0)+airport.Margin, reach)
		query.Set("hours", strconv.Itoa(int(math.Ceil(span.Hours()))))
		items, err := o.get(ctx, up, query)
		if err != nil {
			return forecast.Measurements{}, err
		}
		oldest := end
		for _, it := range items {
			if it.ID != station {
				continue
			}
			r := it.report()
			found.Station, reports = it.station(), append(reports, r)
			if r.Time.Before(oldest) {
				oldest = r.Time
			}
		}
		if len(items) < reportsPerReply || !oldest.Before(end) || oldest.Before(from) {
			break
		}
		end = oldest // the reply was cut short, so the next one ends where it began
		query.Set("date", end.Format(time.RFC3339))
	}
	found.Hours = airport.Hours(reports)
	return found, nil
}

func (o *Observer) get(ctx context.Context, up *forecast.Upstream, query url.Values) ([]item, error) {
	query.Set("format", "json")
	reply, err := up.Get(ctx, o.base+"/api/data/metar?"+query.Encode(), nil)
	switch {
	case err != nil:
		return nil, err
	case reply.Status == http.StatusNoContent:
		return nil, nil
	case reply.Status != http.StatusOK:
		return nil, reply.Failure(feed.Excerpt(reply))
	}
	var items feed.List[item]
	if err := feed.Decode(reply, &items); err != nil {
		return nil, err
	}
	for i := range items {
		if items[i].ID = strings.ToUpper(items[i].ID); items[i].ID == "" || items[i].Time == 0 {
			return nil, feed.Malformed("report %d has no icaoId or no obsTime", i+1)
		}
	}
	return items, nil
}
