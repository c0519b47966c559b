package forecast

import (
	"context"
	"time"
)

// Observer is a service that tells what weather stations measured. It must be
// safe for concurrent use, and should pass the suite in package sourcetest.
//
// Its methods make every request through up. A failure is an [*Error], or the
// error that up returned.
type Observer interface {
	// Info describes the service. Its Horizon is how far back it reaches.
	Info() Info

	// Stations returns the stations that are now reporting inside a box, or none
	// if the service cannot search.
	Stations(ctx context.Context, up *Upstream, southWest, northEast Site) ([]Station, error)

	// Measurements returns what a station, named by its ICAO id, measured in the
	// hours that start at or after from and end at or before until. It may return
	// more. A silent or unknown station has no hours, and is not an error.
	Measurements(ctx context.Context, up *Upstream, station string, from, until time.Time) (Measurements, error)
}

// Station is a weather station.
type Station struct {
	ID        string   `json:"id"`                    // its ICAO id, such as "KJFK"
	Name      string   `json:"name,omitempty"`        // such as "New York/JF Kennedy Intl, NY, US"
	Site      *Site    `json:"location,omitempty"`    // nil if unknown
	Elevation *float64 `json:"elevation_m,omitempty"` // in metres; nil if unknown
}

// Measurements are the hours that one station measured.
type Measurements struct {
	Station Station       `json:"station"`
	Hours   []Observation `json:"hours"` // ascending; there may be gaps
}
