package wakemcp

import (
	"cmp"
	"context"
	"fmt"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/mcptool"
	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/webhook"
)

type referenceArgs struct {
	Topic string `json:"topic,omitempty"`
}

type reference struct {
	answer
	Grammar *grammar         `json:"grammar,omitempty"`
	Metrics []metric         `json:"metrics,omitempty"`
	Sources []source         `json:"sources,omitempty"`
	Recipes []recipes.Recipe `json:"recipes,omitempty"`
	Targets []string         `json:"targets,omitzero" jsonschema:"The names that notify takes."`
	Caution string           `json:"caution,omitempty"`
	Notice  string           `json:"notice"`
}

type grammar struct {
	Syntax   []string `json:"syntax"`
	Notes    []string `json:"notes"`
	Examples []string `json:"examples"`
}

type metric struct {
	Name       string    `json:"name"`
	Kind       rule.Kind `json:"kind"`
	Unit       string    `json:"unit,omitempty"`
	Meaning    string    `json:"meaning"`
	OtherUnits []string  `json:"other_units,omitempty"`
	Values     []string  `json:"values,omitempty"`
	Computed   bool      `json:"computed,omitempty" jsonschema:"Worked out here, so no source lists it."`
}

type source struct {
	Name         string   `json:"name"`
	Metrics      []string `json:"metrics" jsonschema:"What it forecasts, at least in some places."`
	HorizonHours int      `json:"horizon_hours"`
	Terms        string   `json:"terms"`
	Attribution  string   `json:"attribution"`
	Unavailable  string   `json:"unavailable,omitempty" jsonschema:"What the operator must supply before it can be used."`
}

func (t tools) reference() mcptool.Tool[referenceArgs, reference] {
	return mcptool.Tool[referenceArgs, reference]{
		Name:  "list_wake_metrics",
		Title: "How to write rules",
		Description: "How to write a wake's rules: the grammar, the metrics and their units, each source's metrics, horizon and terms, " +
			"recipes for trades and for warnings, and the targets that notify may name. Recipes are illustrations, not safety limits.",
		Hints:  reading(),
		Fields: api.Fields{"topic": api.Choice("", "all", "grammar", "metrics", "sources", "recipes", "targets")},
		Run:    t.runReference,
	}
}

func (t tools) runReference(ctx context.Context, in referenceArgs) (mcptool.Reply[reference], error) {
	wanted := func(topic string) bool { return in.Topic == "all" || in.Topic == topic }
	out := reference{
		answer: answer{"Give preview_wake and register_wake a recipe's name, or rules in this grammar."}, Notice: webhook.Notice,
	}
	if wanted("grammar") {
		out.Grammar = newGrammar()
	}
	if wanted("metrics") {
		for m := range rule.AllMetrics.All() {
			info := m.Info()
			out.Metrics = append(out.Metrics, metric{info.Name, info.Kind, info.Unit,
				info.Meaning, info.Spellings, info.Categories, info.Computed})
		}
		for _, info := range t.engine.CustomMetrics() {
			out.Metrics = append(out.Metrics, metric{Name: info.Name, Kind: cmp.Or(info.Kind, rule.Number),
				Unit: info.Unit, Meaning: info.Meaning})
		}
	}
	if wanted("sources") {
		for _, info := range t.engine.Sources() {
			out.Sources = append(out.Sources, newSource(info))
		}
	}
	if wanted("recipes") {
		out.Recipes, out.Caution = recipes.All(), recipes.Caution
	}
	if wanted("targets") {
		names, err := t.handle(ctx).Targets(ctx)
		if err != nil {
			return mcptool.Reply[reference]{}, err
		}
		out.Targets = append([]string{}, names...) // none is an answer too
	}
	return mcptool.Reply[reference]{Value: out, JSON: true}, nil
}

func newSource(info forecast.Info) source {
	s := source{
		Name: info.Name, HorizonHours: int(info.Horizon.Hours()), Metrics: info.Metrics.Names(),
		Terms: info.Terms, Attribution: info.Attribution, Unavailable: info.Unavailable,
	}
	for _, m := range info.Custom {
		s.Metrics = append(s.Metrics, m.Name)
	}
	return s
}

func newGrammar() *grammar {
	return &grammar{
		Syntax: []string{
			`rule = test {or test} [(at_least | at_most) N (h | d)] [during span] [missing (ok | fail)]`,
			`test = value (< | <= | > | >=) (NUMBER | DATE | SEVERITY) | value (in | not_in) item {, item}`,
			`value = [sum | mean | min | max | change] METRIC | degree_days METRIC (above | below) NUMBER`,
			`item = NAME | NUMBER..NUMBER | HH:MM..HH:MM | DATE[..DATE]`,
			`span = (point | DATE[THH:MM])..point`,
			`point = (start | end) [(+ | -) N (h | d)]`,
		},
		Notes: []string{
			"A window is for_hours forecast hours in a row for which every rule holds. There is no 'and': write two rules.",
			"A rule covers start..end, the window itself, unless it has a span. A span may reach before or after the window.",
			"A missing value fails its hour unless the rule ends in 'missing ok'. An hour beyond the forecast never passes.",
			"Dates are local, as YYYY-MM-DD. A span from a date grows as the window moves later: use it for totals since a day.",
			"sum (of an amount), mean, min, max and degree_days are over the span; change is its last hour less its first.",
			"at_least and at_most count the span's hours, or local days, in which the tests hold.",
			"ANY_RAIN, ANY_SNOW, ANY_ICE, ANY_THUNDER and ANY_PRECIP each stand for several conditions.",
			"A range of numbers or dates includes both ends; a range of times excludes its end. Directions and times wrap.",
			"To use another unit, write one of the metric's other_units in its place.",
			fmt.Sprintf("A wake has at most %d rules of %d bytes each. A span reaches at most %d hours from the window.",
				rule.MaxRules, rule.MaxRuleBytes, rule.MaxSpanHours),
		},
		Examples: []string{
			"wind_gust_mph <= 20",
			"thunderstorm_probability_pct < 10 missing ok",
			"sum precip_mm < 1 during start-6h..end+24h",
			"condition not_in FOG,ANY_THUNDER",
			"mean temperature_c >= 10 during start..end+3d",
			"temperature_c > 30 at_least 3h during start..start+24h",
			"wind_direction_deg in 315..45",
			"local_time in 22:00..06:00",
			"weekday in MON..FRI",
			"date not_in 2027-01-01,2027-03-26..2027-03-29",
			"sum precip_mm >= 25 during 2027-03-01..start",
			"warning < SEVERE missing ok",
			"moon_elevation_deg < 0 or moon_illumination_pct < 20",
		},
	}
}
