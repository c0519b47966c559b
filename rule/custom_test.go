package rule_test

import (
	"encoding/json"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/rule"
)

func TestAnHourHoldsASourcesOwnMetrics(t *testing.T) {
	h := rule.Hour{Start: tuesday}
	h.Set(rule.Precip, 1)
	h.SetCustom(runoff, 7)
	h.SetCustom(lightning, 3)
	copied := h
	h.SetCustom(lightning, 12.5)
	h.SetCustom(rule.Info{Name: "precip_mm", Max: 9}, 5)

	const want = `{"lightning_distance_km":12.5,"precip_mm":1,"runoff_mm":7,"start":"2026-06-02T00:00:00Z"}`
	if got, err := json.Marshal(h); err != nil || string(got) != want || copied.Equal(h) {
		t.Errorf("got %s, %v; the copy has %v", got, err, maps.Collect(copied.Custom()))
	}
	if read, _, err := rule.UnpackHours(rule.PackHours(nil, []rule.Hour{h})); err != nil || read[0] != h {
		t.Errorf("read back %v, %v", read, err)
	}
	h.SetCustom(lightning, 501)
	if h.SetCustom(runoff, math.NaN()); h.Metrics() != rule.MetricsOf(rule.Precip) {
		t.Errorf("kept %v", maps.Collect(h.Custom()))
	}
}

func TestARuleOnASourcesOwnMetric(t *testing.T) {
	hours := hoursFrom(tuesday, columns{rule.Precip: {0, 0}})
	hours[0].SetCustom(lightning, 12)
	x, set := rule.NewSeries(hours, rule.Place{}), parse(t, "Lightning_Distance_km > 15")

	miss, _ := set.Explain(x, rule.Search{})
	if want := "lightning: 12 km at 00:00, limit 15. With lightning_distance_km >= 12,"; !strings.Contains(miss.Summary, want) {
		t.Errorf("got %q, want %q", miss.Summary, want)
	}
	if trace := set.Rules()[0].Trace(x, at(0), at(2), 1); trace.Unit != "km" || trace.Points[0].Value != 12 || trace.Points[1].Verdict != rule.Missing {
		t.Errorf("traced %+v", trace)
	}
	if len(set.Unjudged(rule.AllMetrics)) != 1 || len(set.Unjudged(hours[0].Metrics())) != 0 {
		t.Error("only a source that has metrics of its own can judge the rule")
	}
	if err := parse(t, "lightning_distance_km > 500").Contradiction(1); err == nil || !strings.Contains(err.Error(), "from 0 to 500 km") {
		t.Errorf("beyond the declared range: %v", err)
	}
	if _, err := rule.Parse("lightning_distance_km > 15"); err == nil {
		t.Error("the declaration outlived the call that it was given to")
	}
}

func TestValidateCustom(t *testing.T) {
	for want, declared := range map[string][]rule.Info{
		"":                 {lightning, lightning, runoff},
		"lower-case":       {{Name: "Tide m", Max: 1}},
		"built-in":         {{Name: "wind_gust_mph", Max: 1}},
		"the grammar":      {{Name: "start", Max: 1}},
		"Kind must be":     {{Name: "tide", Kind: rule.Category, Max: 1}},
		"they are 0 and 0": {{Name: "tide"}},
		"0 and NaN":        {{Name: "tide", Max: math.NaN()}},
		"declared twice":   {lightning, {Name: lightning.Name, Unit: "mi", Max: 500}},
	} {
		if err := rule.ValidateCustom(declared); (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%+v: %v, want %q", declared, err, want)
		}
	}
}
