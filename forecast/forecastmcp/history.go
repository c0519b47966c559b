package forecastmcp

import (
	"context"
	"time"

	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/rule"
)

type historyArgs struct {
	weatherArgs
	StartDate  string   `json:"start_date"`
	EndDate    string   `json:"end_date"`
	Resolution string   `json:"resolution,omitempty"`
	Fields     []string `json:"fields,omitempty"`
	Limit      int      `json:"limit,omitempty"`
	Offset     int      `json:"offset,omitempty"`
}

type historyReply struct {
	Items      []pastItem `json:"items" jsonschema:"As in the hourly or the daily forecast."`
	Resolution string     `json:"resolution"`
	position
	about
}

// pastItem is an hourItem or a dayItem, according to the resolution.
type pastItem any

func (t tools) history() mcptool.Tool[historyArgs, historyReply] {
	return mcptool.Tool[historyArgs, historyReply]{
		Name:  "weather_get_historical_weather",
		Title: "Past weather",
		Description: "Past weather since 1940, by the hour or the day, for up to 366 days. " +
			"It is a model's reanalysis, not station readings. Prefer daily for more than a few days.",
		Fields: t.weatherFields().With(api.Fields{
			"start_date": {Doc: "First local date, YYYY-MM-DD."},
			"end_date":   {Doc: "Last local date, included."},
			"resolution": api.Choice("", "hourly", "daily"),
			"fields":     fieldsField(),
			"limit":      api.Count("", 1, maxOffset, 48),
			"offset":     offsetField(),
		}),
		Run: t.runHistory,
	}
}

func (t tools) runHistory(ctx context.Context, in historyArgs) (none mcptool.Reply[historyReply], _ error) {
	q, err := in.query()
	if err != nil {
		return none, err
	}
	chosen, err := parseFields(in.Fields, in.Units)
	if err != nil {
		return none, err
	}
	daily := in.Resolution == "daily"
	if daily && chosen != nil {
		return none, api.Invalid("fields", "trims hours only; leave it out when resolution is daily")
	}
	past, err := t.svc.History(ctx, q, in.StartDate, in.EndDate)
	if err != nil {
		return none, err
	}

	head := newAbout(q, past.Origin, in.Units)
	if n := len(past.Hours); n == 0 {
		head.note("The source has no record of these dates yet.")
	} else {
		head.note("The record found runs from %s to %s.",
			readable(past.Hours[0].Start, past.Location()), readable(past.Hours[n-1].Start.Add(time.Hour), past.Location()))
		head.noteLacking(chosen, past.Hours)
	}
	reply := func(items []pastItem, table string, at position) (historyReply, string) {
		return historyReply{items, in.Resolution, at, head}, head.markdown("Past weather", table+at.String())
	}
	asked := page{offset: in.Offset, limit: in.Limit, argument: "offset"}
	if daily {
		view := dayView{in.Units, past.Location()}
		return list(past.Days(q.Site), asked, func(days []lookup.Day, at position) (historyReply, string) {
			return reply(convert(days, func(d lookup.Day) pastItem { return view.item(d) }), view.table(days), at)
		}), nil
	}
	return list(past.Hours, asked, func(hours []rule.Hour, at position) (historyReply, string) {
		view := newHourView(hours, chosen, in.Units, q.Site, past.Location())
		return reply(convert(hours, func(h rule.Hour) pastItem { return view.item(h) }), view.table(hours), at)
	}), nil
}
