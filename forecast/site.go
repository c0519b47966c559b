package forecast

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

// Site is a point on Earth, in WGS 84 degrees.
type Site struct {
	Lat float64 `json:"latitude"`
	Lng float64 `json:"longitude"`
}

// Validate reports a coordinate that is out of range or not a number.
func (s Site) Validate() error {
	if !(math.Abs(s.Lat) <= 90) {
		return fmt.Errorf("latitude is %v; it must be from -90 to 90", s.Lat)
	}
	if !(math.Abs(s.Lng) <= 180) {
		return fmt.Errorf("longitude is %v; it must be from -180 to 180", s.Lng)
	}
	return nil
}

// String returns "latitude,longitude" with no trailing zeros.
func (s Site) String() string {
	return strconv.FormatFloat(s.Lat, 'f', -1, 64) + "," + strconv.FormatFloat(s.Lng, 'f', -1, 64)
}

// Cell returns the site rounded to three decimals, or about 100 metres. Sites
// in one cell share a forecast.
func (s Site) Cell() Site { return s.rounded(1e3) }

func (s Site) rounded(scale float64) Site {
	// Adding zero turns -0 into 0, which would print differently.
	return Site{math.Round(s.Lat*scale)/scale + 0, math.Round(s.Lng*scale)/scale + 0}
}

// Place is a site with its time zone.
type Place struct {
	Site Site
	Zone string // an IANA name; empty if unknown
}

// ID returns the place's location_id, such as "59.9127,10.7461,Europe/Oslo".
// It holds the whole place, so using one needs no lookup.
func (p Place) ID() string {
	if p.Zone == "" {
		return p.Site.String()
	}
	return p.Site.String() + "," + p.Zone
}

// ParsePlace reads what [Place.ID] wrote.
func ParsePlace(id string) (Place, error) {
	latText, rest, _ := strings.Cut(id, ",")
	lngText, zoneText, hasZone := strings.Cut(rest, ",")
	lat, latErr := strconv.ParseFloat(strings.TrimSpace(latText), 64)
	lng, lngErr := strconv.ParseFloat(strings.TrimSpace(lngText), 64)
	if latErr != nil || lngErr != nil {
		return Place{}, fmt.Errorf("%q is not an id from a place search, such as 59.9127,10.7461,Europe/Oslo", textutil.Line(id, 60))
	}
	place := Place{Site: Site{lat, lng}}
	if err := place.Site.Validate(); err != nil {
		return Place{}, err
	}
	if hasZone {
		zone, err := LoadZone(zoneText)
		if err != nil {
			return Place{}, err
		}
		place.Zone = zone.String()
	}
	return place, nil
}

// Location is a place as it arrives from outside a program: either both
// coordinates, or an id from a place search.
type Location struct {
	Latitude  *float64 `json:"latitude,omitempty"`
	Longitude *float64 `json:"longitude,omitempty"`
	ID        string   `json:"location_id,omitempty"`
}

// Place checks the location and converts it.
func (l Location) Place() (Place, error) {
	switch {
	case l.ID != "" && (l.Latitude != nil || l.Longitude != nil):
		return Place{}, errors.New("give latitude and longitude, or location_id, but not both")
	case l.ID != "":
		place, err := ParsePlace(l.ID)
		if err != nil {
			err = fmt.Errorf("location_id: %w", err)
		}
		return place, err
	case l.Latitude == nil || l.Longitude == nil:
		return Place{}, errors.New("needs both latitude and longitude, or a location_id")
	}
	site := Site{*l.Latitude, *l.Longitude}
	return Place{Site: site}, site.Validate()
}

var (
	zones    sync.Map // of *time.Location by name: loading one reads a file
	zoneWord = regexp.MustCompile(`[a-z]+`)
)

// LoadZone returns the time zone with an IANA name, whatever its letter case
// and with spaces for underscores. A program that may run where there is no
// zone database should import time/tzdata.
func LoadZone(name string) (*time.Location, error) {
	typed := strings.Join(strings.Fields(name), "_")
	key := strings.ToLower(typed)
	if zone, ok := zones.Load(key); ok {
		return zone.(*time.Location), nil
	}
	// These would name the host's zone, which may not be the next host's.
	if key != "" && key != "local" && key != "localtime" {
		for _, spelling := range []string{zoneWord.ReplaceAllStringFunc(key, spellZoneWord), typed} {
			if zone, err := time.LoadLocation(spelling); err == nil {
				zones.Store(key, zone)
				return zone, nil
			}
		}
	}
	return nil, fmt.Errorf("%q is not an IANA time zone, such as Europe/Oslo or UTC", textutil.Line(name, 60))
}

func spellZoneWord(word string) string {
	switch word {
	case "au", "es", "of":
		return word
	case "gmt", "us", "utc":
		return strings.ToUpper(word)
	case "mcmurdo":
		return "McMurdo"
	case "dumontdurville":
		return "DumontDUrville"
	}
	return strings.ToUpper(word[:1]) + word[1:]
}
