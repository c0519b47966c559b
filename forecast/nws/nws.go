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
	"net/url"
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

// territory errs on the wide side: the service has the last word on a site inside.
var territory = []feed.Box{
	{South: 22, North: 50.5, West: -131, East: -63},  // the contiguous states
	{South: 48, North: 76, West: -180, East: -128},   // Alaska
	{South: 48, North: 62, West: 168, East: 180},     // the western Aleutians
	{South: 15, North: 31, West: -180, East: -150},   // Hawaii
	{South: 16, North: 21, West: -69.5, East: -63},   // Puerto Rico and the Virgin Islands
	{South: 0, North: 23, West: 130, East: 174},      // Guam, the Marianas, Wake and Micronesia
	{South: -17, North: -10, West: -174, East: -167}, // American Samoa
}

func covers(site forecast.Site) bool {
	return slices.ContainsFunc(territory, func(b feed.Box) bool { return b.Contains(site) })
}

// cell is the square of a forecast office's grid that holds a site.
type cell struct {
	path       string // such as "/gridpoints/RAH/75,57"
	zone       string
	remembered bool
}

func cellKey(site forecast.Site) string { return "cell:" + feed.Point(site) }

// locate finds a site's cell. A 404 shows that a cell has been renumbered, but an
// old number may also answer for another place, so it is remembered for a week only.
func (s *Source) locate(ctx context.Context, up *forecast.Upstream, site forecast.Site) (cell, error) {
	if path, zone, ok := strings.Cut(up.Recall(ctx, cellKey(site)), " "); ok {
		return cell{path: path, zone: zone, remembered: true}, nil
	}
	return feed.IfCovered(ctx, up, "grid", site, func() (cell, error) {
		found, err := s.resolve(ctx, up, site)
		if err == nil {
			up.Remember(ctx, cellKey(site), found.path+" "+found.zone, 7*feed.Day)
		}
		return found, err
	})
}

func (s *Source) resolve(ctx context.Context, up *forecast.Upstream, site forecast.Site) (cell, error) {
	reply, err := s.get(ctx, up, "/points/"+feed.Point(site))
	if err != nil {
		return cell{}, err
	}
	if reply.Status == http.StatusNotFound && problemIn(reply).is("InvalidPoint") {
		outside := failure(reply)
		outside.Kind = forecast.NoCoverage
		return cell{}, outside
	}
	var body struct {
		Properties *struct {
			GridID, TimeZone string
			GridX, GridY     json.Number // quoted in some years
		}
	}
	if err := decode(reply, &body); err != nil {
		return cell{}, err
	}
	p := body.Properties
	switch {
	case p == nil:
		return cell{}, feed.Malformed("it describes no point")
	case p.GridID == "":
		return cell{}, forecast.Errorf(forecast.NoCoverage, "no forecast grid reaches %s", feed.Point(site))
	}
	// The path is built here, and not taken from the reply's links, so that no
	// reply can send us elsewhere.
	x, errX := p.GridX.Int64()
	y, errY := p.GridY.Int64()
	if errX != nil || errY != nil || !isCode(p.GridID) {
		return cell{}, feed.Malformed("it names no grid cell")
	}
	return cell{path: fmt.Sprintf("/gridpoints/%s/%d,%d", p.GridID, x, y), zone: feed.Zone(p.TimeZone)}, nil
}

// isCode reports whether the id of an office or a station is fit for a path.
func isCode(id string) bool {
	return id != "" && len(id) <= 32 && url.QueryEscape(id) == id && !strings.Contains(id, ".")
}

// getInCell requests the site's cell, with suffix added to its path. If a
// remembered cell is gone, it finds the site's new one.
func (s *Source) getInCell(ctx context.Context, up *forecast.Upstream, site forecast.Site, suffix string) (*forecast.Reply, cell, error) {
	at, err := s.locate(ctx, up, site)
	if err != nil {
		return nil, at, err
	}
	reply, err := s.get(ctx, up, at.path+suffix)
	if err == nil && reply.Status == http.StatusNotFound && at.remembered {
		old := at
		up.Remember(ctx, cellKey(site), "", 0)
		if at, err = s.locate(ctx, up, site); err == nil && at.path != old.path {
			reply, err = s.get(ctx, up, at.path+suffix)
		}
	}
	if err == nil && reply.Status == http.StatusNotFound && !problemIn(reply).is("MarineForecastNotSupported") {
		// The service has just named this cell. Whole offices vanish so for a while.
		gone := failure(reply)
		gone.Kind = forecast.Transient
		return nil, at, gone
	}
	return reply, at, err
}
