package mcptool

import (
	"github.com/weatherwake/weatherwake/forecast"
)

// Location is the location argument: coordinates, or an id from a place search.
type Location struct {
	Latitude   *float64 `json:"latitude,omitempty"`
	Longitude  *float64 `json:"longitude,omitempty"`
	LocationID string   `json:"location_id,omitempty"`
}

// LocationFields describes a [Location] that is named "location".
func LocationFields() Fields {
	return Fields{
		"location":           {Doc: "Either latitude and longitude, or a location_id from weather_search_locations. Never a place name."},
		"location.latitude":  {Min: new(-90.0), Max: new(90.0)},
		"location.longitude": {Min: new(-180.0), Max: new(180.0)},
	}
}

// Place returns the place that l names. "One or the other" is checked here,
// because a schema would need oneOf to say it.
func (l Location) Place() (forecast.Place, error) {
	const choices = "give latitude and longitude, or a location_id from weather_search_locations"
	switch {
	case l.Latitude == nil && l.Longitude != nil:
		return forecast.Place{}, Invalid("location.latitude", "is missing; %s", choices)
	case l.Latitude != nil && l.Longitude == nil:
		return forecast.Place{}, Invalid("location.longitude", "is missing; %s", choices)
	case l.Latitude == nil && l.LocationID == "":
		return forecast.Place{}, Invalid("location", "is empty; %s", choices)
	case l.Latitude != nil && l.LocationID != "":
		return forecast.Place{}, Invalid("location", "has both coordinates and a location_id; %s, not both", choices)
	case l.Latitude != nil:
		return forecast.Place{Site: forecast.Site{Lat: *l.Latitude, Lng: *l.Longitude}}, nil
	}
	place, err := forecast.ParsePlace(l.LocationID)
	if err != nil {
		return forecast.Place{}, Invalid("location.location_id", "%v; %s", err, choices)
	}
	return place, nil
}
