package forecastmcp

import (
	"context"
	"strconv"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/rule"
)

type hourlyArgs struct {
	weatherArgs
	StartHourOffset int      `json:"start_hour_offset,omitempty"`
	Limit           int      `json:"limit,omitempty"`
	Fields          []string `json:"fields,omitempty"`
}

type hourlyReply struct {
	Items []hourItem `json:"items" jsonschema:"Each has start, start_local and the known values by their metrics' names."`
	position
	IssuedAt string `json:"issued_at,omitempty"`
	about
}

func (t tools) hourly() mcptool.Tool[hourlyArgs, hourlyReply] {
	return mcptool.Tool[hourlyArgs, hourlyReply]{
		Name:  "weather_get_hourly_forecast",
		Title: "Hourly forecast",
		Description: "The forecast hour by hour, from the hour under way. An amount covers the hour from its start. " +
			"An absent value is unknown, not zero. To wait for weather, register a wake instead of polling this.",
		Fields: t.weatherFields().With(api.Fields{
			"start_hour_offset": api.Count("Hours to skip: the last reply's next_offset.", 0, lookup.MaxDays*24, 0),
			"limit":             api.Count("", 1, 48, 24),
			"fields":            fieldsField(),
		}),
		Run: atSite(t.runHourly),
	}
}

func (t tools) runHourly(ctx context.Context, in hourlyArgs, q lookup.Query) (none mcptool.Reply[hourlyReply], _ error) {
	chosen, err := parseFields(in.Fields, in.Units)
	if err != nil {
		return none, err
	}
	f, err := t.svc.Hourly(ctx, q, in.StartHourOffset, in.Limit, chosen.fromSource())
	if err != nil {
		return none, err
	}
	head := newAbout(q, f.Origin, in.Units)
	if in.StartHourOffset+in.Limit > len(f.Hours) {
		head.note("This source's forecast ends at %s. Another source may reach further.",
			readable(f.Hours[len(f.Hours)-1].Start.Add(time.Hour), f.Location()))
	}
	if in.StartHourOffset < len(f.Hours) {
		head.noteLacking(chosen, f.Hours[in.StartHourOffset:min(in.StartHourOffset+in.Limit, len(f.Hours))])
	}
	asked := page{offset: in.StartHourOffset, limit: in.Limit, argument: "start_hour_offset", further: f.Further}
	return list(f.Hours, asked, func(hours []rule.Hour, at position) (hourlyReply, string) {
		view := newHourView(hours, chosen, in.Units, q.Site, f.Location())
		out := hourlyReply{Items: convert(hours, view.item), position: at, IssuedAt: utc(f.IssuedAt), about: head}
		return out, head.markdown("Hourly forecast", view.table(hours)+at.String())
	}), nil
}

// hourView is how a run of hours is shown.
type hourView struct {
	formats fields
	series  *rule.Series // which works out the computed metrics
	zone    *time.Location
}

// newHourView shows the chosen metrics, or else all that the hours hold.
func newHourView(hours []rule.Hour, chosen fields, u system, site forecast.Site, zone *time.Location) *hourView {
	if chosen == nil {
		for m := range rule.MetricsIn(hours).All() {
			chosen = append(chosen, u.formatOf(m))
		}
	}
	return &hourView{chosen, rule.NewSeries(hours, rule.Place{Lat: site.Lat, Lng: site.Lng, Zone: zone}), zone}
}

func (v *hourView) table(hours []rule.Hour) string {
	head := []string{"Hour from"}
	for _, g := range v.formats {
		head = append(head, g.word)
	}
	return table(head, hours, func(h rule.Hour) []string {
		cells := append(make([]string, 0, len(head)), readable(h.Start, v.zone))
		for _, g := range v.formats {
			cells = append(cells, v.cell(g, &h))
		}
		return cells
	})
}

func (v *hourView) cell(f metricFormat, h *rule.Hour) string {
	if value, ok := v.series.Value(f.metric, h.Start); ok && f.kind != rule.Category {
		return f.text(&value)
	}
	return f.cell(h)
}

func (v *hourView) item(h rule.Hour) hourItem { return hourItem{h, v} }

// hourItem is an hour in JSON. Its keys depend on the units and the fields.
type hourItem struct {
	hour rule.Hour
	view *hourView
}

// MarshalJSON escapes nothing, as every name comes from the table of metrics.
func (h hourItem) MarshalJSON() ([]byte, error) {
	b := make([]byte, 0, 512)
	b = h.hour.Start.UTC().AppendFormat(append(b, `{"start":"`...), time.RFC3339)
	b = h.hour.Start.In(h.view.zone).AppendFormat(append(b, `","start_local":"`...), time.RFC3339)
	b = append(b, '"')
	for _, g := range h.view.formats {
		v, known := h.view.series.Value(g.metric, h.hour.Start)
		if !known {
			continue
		}
		b = append(append(append(b, `,"`...), g.name...), `":`...)
		if g.kind == rule.Category {
			name, _ := h.hour.Category(g.metric)
			b = strconv.AppendQuote(b, name)
		} else {
			b = strconv.AppendFloat(b, g.number(v), 'f', -1, 64)
		}
	}
	return append(b, '}'), nil
}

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
		Run: atSite(t.runHistory),
	}
}

func (t tools) runHistory(ctx context.Context, in historyArgs, q lookup.Query) (none mcptool.Reply[historyReply], _ error) {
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
