package forecastmcp

import (
	"context"
	"reflect"
	"strconv"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/input"
	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/internal/problem"
	"github.com/weatherwake/weatherwake/rule"
)

type hourlyArgs struct {
	weatherArgs
	StartHourOffset int      `json:"start_hour_offset,omitempty"`
	Limit           int      `json:"limit,omitempty"`
	Fields          []string `json:"fields,omitempty"`
}

type hourlyReply struct {
	Items []hourItem `json:"items"`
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
		Fields: t.weatherFields().With(input.Fields{
			"start_hour_offset": input.Count("Hours to skip: the last reply's next_offset.", 0, lookup.MaxDays*24, 0),
			"limit":             input.Count("", 1, 48, 24),
			"fields":            fieldsField(rule.AllMetrics),
		}),
		Shapes: mcptool.Shapes{reflect.TypeFor[hourItem](): hourSchema()},
		Run:    t.runHourly,
	}
}

func (t tools) runHourly(ctx context.Context, in hourlyArgs) (none mcptool.Reply[hourlyReply], _ error) {
	q, err := in.query()
	if err != nil {
		return none, err
	}
	chosen, err := parseFields(in.Fields)
	if err != nil {
		return none, err
	}
	f, err := t.svc.Hourly(ctx, q, in.StartHourOffset, in.Limit, chosen)
	if err != nil {
		return none, err
	}
	head := newAbout(q, f.Origin, in.Units)
	if in.StartHourOffset+in.Limit > len(f.Hours) {
		head.note("This source's forecast ends at %s. Another source may reach further.",
			readable(f.Hours[len(f.Hours)-1].Start.Add(time.Hour), f.Location()))
	}
	lacking := chosen
	for i := in.StartHourOffset; i < min(in.StartHourOffset+in.Limit, len(f.Hours)); i++ {
		lacking &^= f.Hours[i].Metrics()
	}
	if lacking != 0 && in.StartHourOffset < len(f.Hours) {
		head.note("This source has no %s for these hours. Another source may.", lacking)
	}
	asked := page{offset: in.StartHourOffset, limit: in.Limit, argument: "start_hour_offset", further: f.Further}
	return list(f.Hours, asked, func(hours []rule.Hour, at position) (hourlyReply, string) {
		view := newHourView(hours, chosen, in.Units, f.Location())
		out := hourlyReply{Items: convert(hours, view.item), position: at, IssuedAt: utc(f.IssuedAt), about: head}
		return out, head.markdown("Hourly forecast", view.table(hours)+at.String())
	}), nil
}

// fieldsField offers those of the metrics that sources supply.
func fieldsField(metrics rule.Metrics) input.Field {
	f := input.Field{Doc: "Only these values, named as here whatever the units."}
	for m := range metrics.All() {
		if !m.Info().Computed {
			f.Enum = append(f.Enum, m.String())
		}
	}
	return f
}

func parseFields(names []string) (chosen rule.Metrics, _ error) {
	for _, name := range names {
		m, err := rule.ParseMetric(name)
		if err != nil {
			return 0, problem.Invalid("fields", "%v", err)
		}
		chosen |= rule.MetricsOf(m)
	}
	return chosen, nil
}

// hourView is how a run of hours is shown.
type hourView struct {
	formats []metricFormat
	zone    *time.Location
}

// newHourView shows the chosen metrics, or else all that the hours hold.
func newHourView(hours []rule.Hour, chosen rule.Metrics, u system, zone *time.Location) *hourView {
	if chosen == 0 {
		for i := range hours {
			chosen |= hours[i].Metrics()
		}
	}
	view := &hourView{zone: zone}
	for m := range chosen.All() {
		view.formats = append(view.formats, u.formatOf(m))
	}
	return view
}

func (v *hourView) table(hours []rule.Hour) string {
	head := []string{"Hour from"}
	for _, g := range v.formats {
		head = append(head, g.word)
	}
	return table(head, hours, func(h rule.Hour) []string {
		cells := append(make([]string, 0, len(head)), readable(h.Start, v.zone))
		for _, g := range v.formats {
			cells = append(cells, g.cell(&h))
		}
		return cells
	})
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
		v, known := h.hour.Value(g.metric)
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

func hourSchema() *jsonschema.Schema {
	schema := mcptool.HourSchema()
	schema.Properties["start_local"] = &jsonschema.Schema{Type: "string"}
	schema.Required = append(schema.Required, "start_local")
	return schema
}
