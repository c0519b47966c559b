// Package metnorway reads Locationforecast 2.0 from the Norwegian Meteorological
// Institute (api.met.no). It needs no key and covers the world, but has gusts and
// probabilities only in the Nordic area, and tells no time zone.
//
// A fetch is one request. After about two days the service steps six hours at a
// time, and the hours between are worked out from those steps.
package metnorway

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// maxExpiry bounds how long one wrong header can stop a site's checks. Real
// replies expire in about half an hour.
const maxExpiry = 3 * time.Hour

// Config configures a [Source]. The zero Config is ready to use. The contact that
// the service requires is [forecast.Config]'s.
type Config struct {
	// BaseURL is a scheme and host to use in place of https://api.met.no.
	BaseURL string
}

// Source is MET Norway.
type Source struct {
	base string
	info forecast.Info
}

// New returns a source. It makes no request.
func New(cfg Config) (*Source, error) {
	base, err := feed.BaseURL(cfg.BaseURL)
	if err != nil {
		return nil, fmt.Errorf("met-norway: %w", err)
	}
	metrics := rule.MetricsOf(rule.Condition, rule.PrecipType)
	for _, v := range variables {
		metrics |= rule.MetricsOf(v.metric)
	}
	return &Source{
		base: cmp.Or(base, "https://api.met.no"),
		info: forecast.Info{
			Name:        "met-norway",
			Attribution: "Data from MET Norway, converted to hourly values, CC BY 4.0, https://creativecommons.org/licenses/by/4.0/",
			Terms:       "Free for any use with credit (CC BY 4.0). The service requires a contact in the User-Agent.",
			Metrics:     metrics,
			Horizon:     10 * feed.Day,
			Past:        -1,
			Rate:        feed.Rate(base, 2), // its 20 a second are shared by every installation
		},
	}, nil
}

// Info implements [forecast.Source].
func (s *Source) Info() forecast.Info { return s.info }

// Fetch implements [forecast.Source]. As the terms require, it passes on when a
// forecast expires, and asks only for one that has changed since the previous.
func (s *Source) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	header := http.Header{}
	if old := req.Previous; old != nil && old.Tag != "" {
		header.Set("If-Modified-Since", old.Tag)
	}
	reply, err := up.Get(ctx, s.base+"/weatherapi/locationforecast/2.0/complete?lat="+
		feed.Coordinate(req.Site.Lat)+"&lon="+feed.Coordinate(req.Site.Lng), header)
	if err != nil {
		return nil, err
	}
	f, err := read(reply, req.Previous)
	if err != nil {
		return nil, err
	}
	f.Expires = expiry(reply.Header, up.Now())
	f.Tag = cmp.Or(reply.Header.Get("Last-Modified"), f.Tag)
	return f, nil
}

func read(reply *forecast.Reply, previous *forecast.Forecast) (*forecast.Forecast, error) {
	f := &forecast.Forecast{Complete: true}
	switch reply.Status {
	case http.StatusOK:
	case http.StatusNonAuthoritativeInfo:
		f.Warning = "MET Norway marks this version of its API as beta or deprecated"
	case http.StatusNotModified:
		if previous == nil {
			return nil, feed.Malformed("it says \"not modified\", and we hold no copy")
		}
		*f = *previous
		f.Hours = slices.Clone(f.Hours)
		return f, nil
	default:
		return nil, failure(reply)
	}

	var body struct {
		Geometry   struct{ Coordinates feed.List[float64] } // longitude, latitude and altitude
		Properties series
	}
	if err := feed.Decode(reply, &body); err != nil {
		return nil, err
	}
	meta := body.Properties.Meta
	if len(body.Properties.Timeseries) == 0 && meta.Error != "" {
		return nil, forecast.Errorf(forecast.NoCoverage, "%s", meta.Error)
	}
	if meta.UpdatedAt.IsZero() {
		return nil, feed.Malformed("it has no updated_at")
	}
	if position := body.Geometry.Coordinates; len(position) == 3 {
		f.Elevation = &position[2]
	}
	hours, err := body.Properties.hours()
	f.Hours, f.IssuedAt = hours, meta.UpdatedAt.UTC()
	return f, err
}

func expiry(header http.Header, now time.Time) time.Time {
	expires, err := http.ParseTime(header.Get("Expires"))
	if err != nil {
		return time.Time{}
	}
	return now.Add(min(expires.Sub(now), maxExpiry))
}

func failure(reply *forecast.Reply) *forecast.Error {
	detail := feed.Excerpt(reply)
	switch reply.Status {
	case http.StatusForbidden:
		return reply.Failure("refused: the service requires a real contact in the User-Agent")
	case http.StatusNotFound, http.StatusUnprocessableEntity:
		outside := reply.Failure(cmp.Or(detail, "no data for this site"))
		outside.Kind = forecast.NoCoverage
		return outside
	default:
		return reply.Failure(detail)
	}
}
