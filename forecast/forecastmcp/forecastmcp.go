// Package forecastmcp adds weather lookups to an mcp-go server, as seven
// read-only tools: weather_search_locations, weather_get_current_conditions,
// weather_get_hourly_forecast, weather_get_daily_forecast, weather_get_alerts,
// weather_get_historical_weather and weather_get_air_quality.
package forecastmcp

import (
	"context"
	"errors"

	"github.com/mark3labs/mcp-go/server"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/mcptool"
)

// Add puts the tools on s. They check their own arguments, more forgivingly
// than [server.WithInputSchemaValidation] would, so leave that off.
func Add(s *server.MCPServer, svc *lookup.Service) {
	t := tools{svc}
	add(s, t.search())
	add(s, t.current())
	add(s, t.hourly())
	add(s, t.daily())
	add(s, t.alerts())
	add(s, t.history())
	add(s, t.airQuality())
}

type tools struct{ svc *lookup.Service }

// add gives a tool what all seven share.
func add[In interface{ wantsJSON() bool }, Out any](s *server.MCPServer, tool mcptool.Tool[In, Out]) {
	tool.Hints = mcptool.Hints{ReadOnly: true, Idempotent: true, OpenWorld: true}
	tool.Fields = tool.Fields.With(api.Fields{"response_format": api.Choice("", "markdown", "json")})
	run := tool.Run
	tool.Run = func(ctx context.Context, in In) (mcptool.Reply[Out], error) {
		reply, err := run(ctx, in)
		if bad, ok := errors.AsType[*lookup.FieldError](err); ok {
			err = api.Refuse(bad.Field, err)
		}
		reply.JSON = in.wantsJSON()
		return reply, err
	}
	tool.Add(s)
}

type formatArg struct {
	ResponseFormat string `json:"response_format,omitempty"`
}

func (a formatArg) wantsJSON() bool { return a.ResponseFormat == "json" }

// siteArgs are the arguments of every tool that is about one location.
type siteArgs struct {
	Location forecast.Location `json:"location"`
	Source   string            `json:"source,omitempty"`
	Timezone string            `json:"timezone,omitempty"`
	formatArg
}

func (t tools) siteFields() api.Fields {
	return api.LocationFields().With(api.Fields{
		"source":   api.Choice("", t.svc.Sources()...),
		"timezone": {Doc: "IANA zone for times. Default: the location's."},
	})
}

func (a siteArgs) site() siteArgs { return a }

// atSite gives run the query that its arguments describe.
func atSite[In interface{ site() siteArgs }, Out any](
	run func(context.Context, In, lookup.Query) (Out, error),
) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (none Out, _ error) {
		a := in.site()
		place, err := a.Location.Place()
		if err != nil {
			return none, api.Invalid("location", "%v", err)
		}
		return run(ctx, in, lookup.Query{Place: place, Source: a.Source, Timezone: a.Timezone})
	}
}

// weatherArgs are the arguments of every tool whose values have units to choose.
type weatherArgs struct {
	siteArgs
	Units system `json:"units,omitempty"`
}

func (t tools) weatherFields() api.Fields {
	return t.siteFields().With(api.Fields{"units": api.Choice("", string(metric), string(imperial))})
}

// maxOffset is beyond the end of any list.
const maxOffset = 10_000

func offsetField() api.Field {
	return api.Count("Items to skip: the last reply's next_offset.", 0, maxOffset, 0)
}
