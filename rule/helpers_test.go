package rule_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/weatherwake/weatherwake/rule"
)

// tuesday is where test forecasts start, unless they say otherwise.
var tuesday = time.Date(2026, time.June, 2, 0, 0, 0, 0, time.UTC)

func at(hour int) time.Time { return tuesday.Add(time.Duration(hour) * time.Hour) }

// Metrics that a source might declare.
var (
	runoff    = rule.Info{Name: "runoff_mm", Unit: "mm", Kind: rule.Amount, Max: 100}
	lightning = rule.Info{Name: "lightning_distance_km", Unit: "km", Max: 500, Word: "lightning"}
)

type columns = map[rule.Metric][]float64

// hoursFrom makes as many hours as the longest column has values.
func hoursFrom(first time.Time, values columns) []rule.Hour {
	var hours []rule.Hour
	for m, column := range values {
		for i, v := range column {
			if i == len(hours) {
				hours = append(hours, rule.Hour{Start: first.Add(time.Duration(i) * time.Hour)})
			}
			hours[i].Set(m, v)
		}
	}
	return hours
}

func series(values columns) *rule.Series {
	return rule.NewSeries(hoursFrom(tuesday, values), rule.Place{})
}

func parse(t testing.TB, texts ...string) *rule.Set {
	t.Helper()
	set, err := rule.ParseSetWith(texts, []rule.Info{runoff, lightning})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func zone(t testing.TB, name string) *time.Location {
	t.Helper()
	loc, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return loc
}

func texts(rules []rule.Rule) []string {
	var out []string
	for _, r := range rules {
		out = append(out, r.String())
	}
	return out
}
