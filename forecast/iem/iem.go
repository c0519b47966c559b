// Package iem reads the history of airports' weather reports from the Iowa
// Environmental Mesonet (mesonet.agron.iastate.edu). It needs no key, covers the
// world, and reaches back decades. Only stations in the United States report
// precipitation. It cannot search for stations; package metar can.
//
// A station's hours are one request for each 92 days.
package iem

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/airport"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
)

// spanPerRequest keeps a reply near 1 MB, which arrives well within a request's time.
const spanPerRequest = 92 * feed.Day

// Config configures an [Observer]. The zero Config is ready to use.
type Config struct {
	// BaseURL is a scheme and host to use in place of https://mesonet.agron.iastate.edu.
	BaseURL string
}

// Observer is the Iowa Environmental Mesonet.
type Observer struct {
	base string
	info forecast.Info
}

// New returns an observer. It makes no request.
func New(cfg Config) (*Observer, error) {
	base, err := feed.BaseURL(cfg.BaseURL)
	if err != nil {
		return nil, fmt.Errorf("iem: %w", err)
	}
	return &Observer{base: cmp.Or(base, "https://mesonet.agron.iastate.edu"), info: forecast.Info{
		Name:        "iem",
		Attribution: "Station reports from the Iowa Environmental Mesonet, https://mesonet.agron.iastate.edu/",
		Terms:       "Public domain, with credit appreciated. One request a second.",
		Metrics:     airport.Metrics,
		Horizon:     30 * 365 * feed.Day,
		Timeout:     2 * time.Minute, // it reads a month of reports from its database
		Rate:        feed.Rate(base, 0.5),
	}}, nil
}

// Info implements [forecast.Observer].
func (o *Observer) Info() forecast.Info { return o.info }

// Stations implements [forecast.Observer]. It makes no request, and finds none.
func (*Observer) Stations(context.Context, *forecast.Upstream, forecast.Site, forecast.Site) ([]forecast.Station, error) {
	return nil, nil
}

// Measurements implements [forecast.Observer].
func (o *Observer) Measurements(
	ctx context.Context, up *forecast.Upstream, station string, from, until time.Time,
) (forecast.Measurements, error) {
	all := table{station: forecast.Station{ID: station}}
	from, until = from.Add(-airport.Margin), until.Add(airport.Margin)
	for start := from; start.Before(until); start = start.Add(spanPerRequest) {
		end := start.Add(min(spanPerRequest, until.Sub(start)))
		reply, err := up.Get(ctx, o.base+"/cgi-bin/request/asos.py?"+query(station, start, end).Encode(), nil)
		if err == nil && reply.Status != http.StatusOK {
			err = reply.Failure(feed.Excerpt(reply))
		}
		if err == nil {
			err = all.read(reply.Body)
		}
		if err != nil {
			return forecast.Measurements{}, err
		}
	}
	markSpecials(all.reports)
	return forecast.Measurements{Station: all.station, Hours: airport.Hours(all.reports)}, nil
}

func query(station string, from, until time.Time) url.Values {
	return url.Values{
		"station": {serviceID(station)},
		"data":    {"tmpf,dwpf,drct,sknt,gust,peak_wind_gust,peak_wind_time,p01i,vsby,wxcodes,metar"},
		"sts":     {from.UTC().Format(time.RFC3339)}, "ets": {until.UTC().Format(time.RFC3339)}, "tz": {"UTC"},
		"format": {"onlycomma"}, "latlon": {"yes"}, "elev": {"yes"}, "missing": {"M"}, "trace": {"T"},
		"report_type": {"3,4"}, // routine and special, without the five-minute reports
	}
}

// serviceID returns the service's id of a station, which lacks the K of the
// contiguous United States.
func serviceID(icao string) string { return strings.TrimPrefix(icao, "K") }

// markSpecials tells special reports from routine ones, which a reply does not.
// A station makes its routine reports at the same minutes of every hour.
func markSpecials(reports []airport.Report) {
	var byMinute [60]int
	most := 0
	for _, r := range reports {
		byMinute[r.Time.Minute()]++
		most = max(most, byMinute[r.Time.Minute()])
	}
	for i, r := range reports {
		reports[i].Special = 3*byMinute[r.Time.Minute()] <= most
	}
}
