package wake_test

import (
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

func TestEveryRecipeTakesAConfidence(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	for _, r := range recipes.All() {
		spec := wake.Spec{Site: forecast.Site{Lat: 35.8, Lng: -78.6}, Rules: r.Rules, ForHours: r.ForHours, WithinHours: 168, Confidence: 0.9}
		equal(t, r.Name, w.MustRegister(spec).Unmodelled, nil)
		spec.RequireConfidence = true
		if _, err := w.Register(t.Context(), spec); err != nil {
			t.Errorf("%s, with the confidence required: %v", r.Name, err)
		}
	}
}

func TestNoChanceIsStatedWhileARuleHasNoErrorModel(t *testing.T) {
	const weakSun = "uv_index < 6"
	w := waketest.New(t, waketest.Config{})
	w.Set(rule.UVIndex, 5.9)
	spec := wake.Spec{Site: forecast.Site{Lat: 35.8, Lng: -78.6}, Rules: []string{"wind_gust_kmh < 60", weakSun}, Confidence: 0.5}
	previewed, err := w.Preview(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	id := w.MustRegister(spec).ID
	w.Advance(time.Hour)
	status, err := w.Get(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	event := w.Events()[0]
	equal(t, "the chances", []*float64{previewed.Confidence, previewed.ChanceOfAny, status.Confidence, event.Confidence}, make([]*float64, 4))
	equal(t, "the rules", [][]string{previewed.Unmodelled, status.Unmodelled, event.Unmodelled}, [][]string{{weakSun}, {weakSun}, {weakSun}})
}

func TestAnOldForecastStatesALowerChance(t *testing.T) {
	now := time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)
	hours := make([]rule.Hour, 72)
	for i := range hours {
		hours[i].Start = now.Add(time.Duration(i-24) * time.Hour)
		hours[i].Set(rule.Temperature, 4)
	}
	chance := func(age time.Duration) float64 {
		source := synthetic.New(synthetic.Issuance{IssuedAt: now.Add(-age), Hours: hours})
		w := waketest.New(t, waketest.Config{Start: now, Forecast: forecast.Config{Sources: []forecast.Source{source}}})
		p, err := w.Preview(t.Context(), wake.Spec{Site: forecast.Site{Lat: 35.8, Lng: -78.6}, Source: "synthetic", Rules: []string{"temperature_c > 2"}})
		if err != nil {
			t.Fatal(err)
		}
		return *p.Confidence
	}
	if fresh, old := chance(0), chance(23*time.Hour); old > fresh-0.01 {
		t.Errorf("a fresh forecast states %v, and one of 23 hours ago %v", fresh, old)
	}
}
