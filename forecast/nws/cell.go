package nws

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/feed"
)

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
