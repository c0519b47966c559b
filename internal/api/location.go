package api

// LocationFields describes a forecast.Location that is named "location". That
// it holds coordinates or an id, and not both, is left for its Place method to
// check, because a schema would need oneOf to say so.
func LocationFields() Fields {
	return Fields{
		"location":           {Doc: "Either latitude and longitude, or a location_id from weather_search_locations. Never a place name."},
		"location.latitude":  {Min: new(-90.0), Max: new(90.0)},
		"location.longitude": {Min: new(-180.0), Max: new(180.0)},
	}
}
