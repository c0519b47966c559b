// Package nws reads the US National Weather Service (api.weather.gov). It needs
// no key, and covers the states, the territories and nearby waters.
//
// Forecasts come from the raw grid, the only product that has gusts and amounts.
// A fetch is one request, and one more each week to find the site's grid cell.
// The source also gives station observations and alerts.
package nws

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
	"github.com/weatherwake/weatherwake/rule"
)

// Config configures a [Source]. The zero Config is ready to use.
type Config struct {
	// BaseURL is a scheme and host to use in place of https://api.weather.gov.
	BaseURL string
}

// Source is the National Weather Service.
type Source struct {
	base string
	info forecast.Info
}

// New returns a source. It makes no request.
func New(cfg Config) (*Source, error) {
	base, err := feed.BaseURL(cfg.BaseURL)
	if err != nil {
		return nil, fmt.Errorf("nws: %w", err)
	}
	metrics := rule.MetricsOf(rule.Condition, rule.PrecipType)
	for _, l := range new(grid).layers() {
		metrics |= rule.MetricsOf(l.metric)
	}
	return &Source{
		base: cmp.Or(base, "https://api.weather.gov"),
		info: forecast.Info{
			Name:        "nws",
			Attribution: "Data from the US National Weather Service, https://www.weather.gov/",
			Terms:       "Open data, free for any use. The service asks for a contact in the User-Agent.",
			Metrics:     metrics,
			Horizon:     8 * feed.Day,
			Past:        7 * time.Hour,
			SetupCalls:  1,
			Zones:       true,
			Covers:      covers,
			Rate:        feed.Rate(base, 5),
		},
	}, nil
}

// Info implements [forecast.Source].
func (s *Source) Info() forecast.Info { return s.info }

// Fetch implements [forecast.Source]. The grid also holds the few hours before
// it was issued, which are returned as past hours.
func (s *Source) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	reply, at, err := s.getInCell(ctx, up, req.Site, "")
	if err != nil {
		return nil, err
	}
	var body struct{ Properties grid }
	if err := decode(reply, &body); err != nil {
		return nil, err
	}
	hours, err := body.Properties.hours()
	if err != nil {
		return nil, err
	}
	// Caches serve old grids under fresh headers, so only the body can date one.
	issued := body.Properties.UpdateTime.UTC()
	f := &forecast.Forecast{Hours: hours, Zone: at.zone, IssuedAt: issued, Complete: true, GridCell: at.path}
	if elevation := body.Properties.Elevation; unitOf(elevation.UnitCode) == "m" {
		f.Elevation = elevation.Value
	}
	return f, nil
}

func (s *Source) get(ctx context.Context, up *forecast.Upstream, path string) (*forecast.Reply, error) {
	reply, err := up.Get(ctx, s.base+path, http.Header{"Accept": {"application/geo+json"}})
	if err == nil && reply.Status == http.StatusForbidden {
		// We always send a User-Agent, so this is how the service throttles.
		throttled := reply.Failure("access denied, as happens after too many requests")
		throttled.Kind = forecast.Transient
		if throttled.RetryAt.IsZero() {
			throttled.RetryAt = up.Now().Add(30 * time.Second)
		}
		return nil, throttled
	}
	return reply, err
}

func decode[T any](reply *forecast.Reply, v *T) error {
	if reply.Status != http.StatusOK {
		return failure(reply)
	}
	return feed.Decode(reply, v)
}

// problem is the body of an error.
type problem struct {
	Type, Title, Detail string
	ParameterErrors     feed.List[struct{ Message string }]
}

func (p problem) is(name string) bool { return strings.HasSuffix(p.Type, "/"+name) }

func problemIn(reply *forecast.Reply) problem {
	var p problem
	_ = json.Unmarshal(reply.Body, &p) // gateways answer in HTML, and then the status says all
	return p
}

func failure(reply *forecast.Reply) *forecast.Error {
	p := problemIn(reply)
	parts := []string{p.Title, p.Detail}
	for _, e := range p.ParameterErrors {
		parts = append(parts, e.Message)
	}
	parts = slices.DeleteFunc(slices.Compact(parts), func(s string) bool { return s == "" })
	return reply.Failure(strings.Join(parts, ": "))
}

// mayBeLocal reports whether err may be the fault of one path, so that another is
// worth asking: the service was reached, and did not tell us to wait.
func mayBeLocal(err error) bool {
	failed, ok := errors.AsType[*forecast.Error](err)
	return ok && failed.Kind == forecast.Transient && failed.RetryAt.IsZero() && failed.Err == nil
}
