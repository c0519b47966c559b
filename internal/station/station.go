// Package station says which weather station stands for a site, and what a
// station may be called.
package station

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

// None is the name that asks for no station.
const None = "none"

const (
	// NearKM is how far from a site a station may be and still be chosen for it.
	NearKM = 25

	// FarKM is how far from a site a station may be when the user names it. One
	// further off is more likely a slip of the keyboard than a choice.
	FarKM = 100

	maxHeightGapM = 200
	earthRadiusKM = 6371
	maxNameBytes  = 64
)

var (
	validName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN ._-]*$`)
	icaoID    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{3}$`)
)

// ParseName checks the name of a station, and returns it without the space
// around it. Empty stays empty, and stands for the nearest station.
func ParseName(name string) (string, error) {
	switch name = strings.TrimSpace(name); {
	case strings.EqualFold(name, None):
		return None, nil
	case name != "" && (len(name) > maxNameBytes || !validName.MatchString(name)):
		return "", fmt.Errorf("%q must be an ICAO id such as KJFK, or an instrument's name of up to %d letters, digits, spaces, dots, dashes and underscores",
			textutil.Line(name, maxNameBytes+8), maxNameBytes)
	}
	return name, nil
}

// ICAO returns a name as an airport's id, if it has that form.
func ICAO(name string) (id string, ok bool) {
	return strings.ToUpper(name), name != None && icaoID.MatchString(name)
}

// DistanceKM returns the distance between two sites over the ground.
func DistanceKM(a, b forecast.Site) float64 {
	haversine := func(degrees float64) float64 { return (1 - cos(degrees)) / 2 }
	h := haversine(b.Lat-a.Lat) + cos(a.Lat)*cos(b.Lat)*haversine(b.Lng-a.Lng)
	return 2 * earthRadiusKM * math.Asin(math.Sqrt(min(h, 1)))
}

func cos(degrees float64) float64 { return math.Cos(degrees * math.Pi / 180) }

// Area is half a degree square. One search for stations serves every site in it.
type Area struct{ southWest forecast.Site }

const areaDegrees = 0.5

// AreaOf returns the area that holds a site.
func AreaOf(site forecast.Site) Area {
	floor := func(degrees float64) float64 { return math.Floor(degrees/areaDegrees)*areaDegrees + 0 }
	return Area{forecast.Site{Lat: floor(site.Lat), Lng: floor(site.Lng)}}
}

// String returns the area's south-western corner.
func (a Area) String() string { return a.southWest.String() }

// Box returns the corners of a box that holds every point within [NearKM] of
// the area. The box stops at the poles and at the 180th meridian.
func (a Area) Box() (southWest, northEast forecast.Site) {
	const latMargin = NearKM * 180 / (math.Pi * earthRadiusKM)
	south, north := max(a.southWest.Lat-latMargin, -90), min(a.southWest.Lat+areaDegrees+latMargin, 90)
	lngMargin := latMargin / cos(max(-south, north))
	return forecast.Site{Lat: south, Lng: max(a.southWest.Lng-lngMargin, -180)},
		forecast.Site{Lat: north, Lng: min(a.southWest.Lng+areaDegrees+lngMargin, 180)}
}

// IsNear reports whether a station is within [NearKM] of a site, and within
// 200 m of its elevation where both elevations are known.
func IsNear(s forecast.Station, site forecast.Site, elevation *float64) bool {
	return s.Site != nil && DistanceKM(site, *s.Site) <= NearKM &&
		(elevation == nil || s.Elevation == nil || math.Abs(*elevation-*s.Elevation) <= maxHeightGapM)
}

// Near returns the stations that are near a site, nearest first.
func Near(stations []forecast.Station, site forecast.Site, elevation *float64) []forecast.Station {
	near := slices.DeleteFunc(slices.Clone(stations), func(s forecast.Station) bool { return !IsNear(s, site, elevation) })
	slices.SortStableFunc(near, func(a, b forecast.Station) int {
		return cmp.Compare(DistanceKM(site, *a.Site), DistanceKM(site, *b.Site))
	})
	return near
}
