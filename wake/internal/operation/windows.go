package operation

import (
	"cmp"
	"context"
	"fmt"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
)

const maxLocations = 50

// WindowsArgs is a wake's fields, with several locations in place of one.
type WindowsArgs struct {
	Locations []LabelledLocation `json:"locations"`
	Limit     int                `json:"limit,omitempty"`
	Order     string             `json:"order,omitempty"`
	wake.Request

	Location struct{} `json:"-"` // hides the request's own from the schema
}

// LabelledLocation is one site of a search.
type LabelledLocation struct {
	forecast.Location
	Label string `json:"label,omitempty"`
}

// WindowsFields describes [WindowsArgs].
func WindowsFields(engine *wake.Engine, explained bool) api.Fields {
	fields := RequestFields(engine, explained).With(api.Fields{
		"locations": {Doc: fmt.Sprintf("1 to %d, each latitude and longitude or a location_id.", maxLocations)},
		"limit":     api.Count("", 1, 100, 5),
		"order":     api.Choice("", "soonest", "likeliest"),
	})
	for name := range api.LocationFields() {
		delete(fields, name)
	}
	if !explained {
		delete(fields, "rules")
	}
	return fields
}

// FindWindows ranks the windows at the locations.
func FindWindows(ctx context.Context, engine *wake.Engine, in WindowsArgs) (wake.Windows, error) {
	if n := len(in.Locations); n < 1 || n > maxLocations {
		return wake.Windows{}, api.Invalid("locations", "has %d items; it must have from 1 to %d", n, maxLocations)
	}
	q := wake.WindowQuery{Limit: in.Limit, Likeliest: in.Order == "likeliest"}
	for i, site := range in.Locations {
		if _, err := site.Place(); err != nil {
			return wake.Windows{}, api.Refuse(fmt.Sprintf("locations[%d]", i), fmt.Errorf("locations[%d]: %w", i, err))
		}
		request := in.Request
		request.Location, request.Label = site.Location, site.Label
		if len(in.Locations) == 1 {
			request.Label = cmp.Or(site.Label, in.Label)
		}
		spec, err := request.Spec()
		if err != nil {
			return wake.Windows{}, err
		}
		q.Specs = append(q.Specs, spec)
	}
	return engine.FindWindows(ctx, q)
}
