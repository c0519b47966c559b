package operation

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/units"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// PreviewArgs is a wake's fields, and what the reply's hours should hold.
type PreviewArgs struct {
	wake.Request
	Fields []string `json:"fields,omitempty"`
}

const noFields = "none"

// PreviewFields describes [PreviewArgs].
func PreviewFields(engine *wake.Engine, explained bool) api.Fields {
	return RequestFields(engine, explained).With(api.Fields{
		"fields": {Doc: `The metrics to keep in hours, such as ["wind_gust_kt"], or ["none"].`},
		"units":  {Doc: "Of the hours and the messages.", Enum: []string{"metric", "imperial"}},
	})
}

// Preview judges a wake without storing it.
func Preview(ctx context.Context, engine *wake.Engine, in PreviewArgs) (wake.Preview, error) {
	spec, err := in.Spec()
	if err != nil {
		return wake.Preview{}, err
	}
	columns, err := chooseColumns(Columns(engine), in.Fields, in.Units == "imperial")
	if err != nil {
		return wake.Preview{}, err
	}
	p, err := engine.Preview(ctx, spec)
	if err != nil || (len(in.Fields) == 0 && in.Units == "") {
		return p, err
	}
	p.Hours, p.UncorrectedHours = trimmed(p.Hours, columns), trimmed(p.UncorrectedHours, columns)
	if w := p.Window; w != nil {
		w.Hours, w.UncorrectedHours = trimmed(w.Hours, columns), trimmed(w.UncorrectedHours, columns)
	}
	return p, nil
}

// Column is a value that hours can hold, in one of its units.
type Column struct {
	Name     string // such as "wind_gust_mph"
	Metric   rule.Info
	from, to units.Unit
}

// Columns returns every metric of the engine's sources under every spelling.
func Columns(engine *wake.Engine) (all []Column) {
	unitOf := func(name string) units.Unit { return units.WithSuffix(name[max(0, strings.LastIndex(name, "_")):]) }
	for m := range rule.AllMetrics.All() {
		if info := m.Info(); !info.Computed {
			for _, name := range append([]string{info.Name}, info.Spellings...) {
				all = append(all, Column{name, info, unitOf(info.Name), unitOf(name)})
			}
		}
	}
	for _, info := range engine.CustomMetrics() {
		all = append(all, Column{Name: info.Name, Metric: info})
	}
	return all
}

// Value returns the column's number in an hour, whether or not the hour has
// already been restated in the column's unit.
func (c Column) Value(h webhook.Hour) (float64, bool) {
	if v, ok := h.Values[c.Name]; ok {
		return v, true
	}
	v, ok := h.Values[c.Metric.Name]
	return math.Round(units.Convert(v, c.from, c.to)*1e4)/1e4 + 0, ok // adding zero turns -0 into 0
}

// chooseColumns returns the named columns, or each metric once if none is named.
// Under imperial, a metric's own name stands for its first other spelling.
func chooseColumns(all []Column, names []string, imperial bool) (chosen []Column, _ error) {
	if len(names) == 0 {
		for _, c := range all {
			names = append(names, c.Metric.Name)
		}
	}
	for _, name := range slices.Compact(slices.Clone(names)) {
		name = strings.ToLower(strings.TrimSpace(name))
		i := slices.IndexFunc(all, func(c Column) bool { return c.Name == name })
		switch {
		case name == noFields:
			continue
		case i < 0:
			return nil, api.Invalid("fields", "%.60q is no metric that a source supplies; "+
				"list_wake_metrics has those, and their other units", name)
		case imperial && name == all[i].Metric.Name && all[i].from != units.None && len(all[i].Metric.Spellings) > 0:
			i++
		}
		if !slices.ContainsFunc(chosen, func(c Column) bool { return c.Name == all[i].Name }) {
			chosen = append(chosen, all[i])
		}
	}
	return chosen, nil
}

func trimmed(hours []webhook.Hour, columns []Column) []webhook.Hour {
	if len(columns) == 0 {
		return []webhook.Hour{}
	}
	out := make([]webhook.Hour, len(hours))
	for i, h := range hours {
		out[i] = webhook.Hour{Start: h.Start, Values: map[string]float64{}, Categories: map[string]string{}}
		for _, c := range columns {
			if v, ok := c.Value(h); ok {
				out[i].Values[c.Name] = v
			} else if name, ok := h.Categories[c.Name]; ok {
				out[i].Categories[c.Name] = name
			}
		}
	}
	return out
}
