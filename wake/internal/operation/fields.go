package operation

import (
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
)

// RequestFields describes a wake's fields. The engine holds the defaults and
// checks the limits, so here they are only told. Every agent pays for these
// words in context, so only one of the tools that take a wake is explained.
func RequestFields(engine *wake.Engine, explained bool) api.Fields {
	sources := []string{forecast.Auto}
	for _, info := range engine.Sources() {
		sources = append(sources, info.Name)
	}
	fields := api.LocationFields().With(api.Fields{
		"source": api.Choice("", sources...),
		"rules": {Doc: `All must hold, such as ["wind_gust_kmh < 30", "precip_mm <= 0 during start..end+6h", "local_time in 07:00..18:00"]. ` +
			"A missing value fails. list_wake_metrics has the grammar, metrics and recipes."},
	})
	if !explained {
		return fields
	}
	return fields.With(api.Fields{
		"for_hours":          {Doc: "The window's length, 1 to 168. Default 1."},
		"within_hours":       {Doc: "The window must end within this many hours. Default 48, at most 2160, or 9600 with repeat."},
		"expires_at":         {Doc: "The deadline as an RFC 3339 time, in place of within_hours."},
		"lead_hours":         {Doc: "Fire once the window starts within this many hours, 1 to 384. Default: min_notice_hours + 6."},
		"confirmations":      {Doc: "Checks in a row, an hour or more apart, that must see the window, 1 to 12. Default 1."},
		"resume":             {Doc: "Any JSON, up to 16 KiB, handed back in the event: what is needed to go on, such as {\"run_id\":\"a1\"}. No secrets."},
		"idempotency_key":    {Doc: "Makes a retry safe: the same key and request return the first wake."},
		"label":              {Doc: "A name for people."},
		"notify":             {Doc: "Names of the operator's targets to tell, such as [\"phone\"]. Default: its default target."},
		"tags":               {Doc: "Up to 16, for finding the wake."},
		"station":            {Doc: "An ICAO id or an own instrument, whose measured hours rules that look back then read. Default: the nearest airport, for the outcome and learning only. Or none."},
		"timezone":           {Doc: "IANA zone for local_time and weekday. Default: the location's."},
		"not_before":         {Doc: "The earliest start, RFC 3339."},
		"min_notice_hours":   {Doc: "The window starts at least this long after the event."},
		"watch":              {Doc: "Keep checking an announced window. If it fails, send wake.revoked and look again."},
		"guard":              {Doc: "Watch, and check until the window ends: wake.interrupted if the rest fails. A forecast, not a safety system."},
		"repeat":             {Doc: "Fire for each clear spell until the deadline."},
		"notify_between":     {Doc: "Local hours for wake.met, such as 07:00..20:00. Bad news never waits."},
		"confidence":         {Doc: "Such as 0.9: aim for the earliest window at least that likely to hold, or else the likeliest."},
		"require_confidence": {Doc: "Expire rather than settle for less than confidence."},
	})
}
