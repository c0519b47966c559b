package forecast

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

// NoStation is the name that asks for no station.
const NoStation = "none"

const (
	// NearStationKM is how far from a site a station may be and still be chosen for it.
	NearStationKM = 25

	// FarStationKM is how far from a site a station may be when the user names it. One
	// further off is more likely a slip of the keyboard than a choice.
	FarStationKM = 100

	maxHeightGapM       = 200
	earthRadiusKM       = 6371
	maxStationNameBytes = 64
)

var (
	stationName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN ._-]*$`)
	icaoID      = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{3}$`)
)

// ParseStationName checks the name of a station, and returns it without the space
// around it. Empty stays empty, and stands for the nearest station.
func ParseStationName(name string) (string, error) {
	name = strings.TrimSpace(name)
	switch {
	case strings.EqualFold(name, NoStation):
		return NoStation, nil
	case name != "" && (len(name) > maxStationNameBytes || !stationName.MatchString(name)):
		return "", fmt.Errorf("%q must be an ICAO id such as KJFK, or an instrument's name of up to %d letters, "+
			"digits, spaces, dots, dashes and underscores", textutil.Line(name, maxStationNameBytes+8), maxStationNameBytes)
	}
	return name, nil
}

// AirportID returns a station's name as an ICAO id, if it has that form.
func AirportID(name string) (id string, ok bool) {
	return strings.ToUpper(name), name != NoStation && icaoID.MatchString(name)
}

// DistanceKM returns the distance to another site, over the ground.
func (s Site) DistanceKM(to Site) float64 {
	haversine := func(degrees float64) float64 { return (1 - cosDegrees(degrees)) / 2 }
	h := haversine(to.Lat-s.Lat) + cosDegrees(s.Lat)*cosDegrees(to.Lat)*haversine(to.Lng-s.Lng)
	return 2 * earthRadiusKM * math.Asin(math.Sqrt(min(h, 1)))
}

func cosDegrees(degrees float64) float64 { return math.Cos(degrees * math.Pi / 180) }

const areaDegrees = 0.5

// Area returns the south-western corner of the half degree square that holds the
// site. One search for stations serves every site in it.
func (s Site) Area() Site {
	floor := func(degrees float64) float64 { return math.Floor(degrees/areaDegrees)*areaDegrees + 0 }
	return Site{Lat: floor(s.Lat), Lng: floor(s.Lng)}
}

// StationBox returns the corners of a box that holds every station near the site's
// [Site.Area]. The box stops at the poles and at the 180th meridian.
func (s Site) StationBox() (southWest, northEast Site) {
	const latMargin = NearStationKM * 180 / (math.Pi * earthRadiusKM)
	area := s.Area()
	south, north := max(area.Lat-latMargin, -90), min(area.Lat+areaDegrees+latMargin, 90)
	lngMargin := latMargin / cosDegrees(max(-south, north))
	return Site{Lat: south, Lng: max(area.Lng-lngMargin, -180)}, Site{Lat: north, Lng: min(area.Lng+areaDegrees+lngMargin, 180)}
}

// IsNear reports whether the station is within [NearStationKM] of a site, and within
// 200 m of its elevation where both elevations are known.
func (s Station) IsNear(site Site, elevation *float64) bool {
	return s.Site != nil && site.DistanceKM(*s.Site) <= NearStationKM &&
		(elevation == nil || s.Elevation == nil || math.Abs(*elevation-*s.Elevation) <= maxHeightGapM)
}

// NearStations returns the stations that are near a site, nearest first.
func NearStations(stations []Station, site Site, elevation *float64) []Station {
	near := slices.DeleteFunc(slices.Clone(stations), func(s Station) bool { return !s.IsNear(site, elevation) })
	slices.SortStableFunc(near, func(a, b Station) int { return cmp.Compare(site.DistanceKM(*a.Site), site.DistanceKM(*b.Site)) })
	return near
}
