package synthetic_test

import (
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/internal/rig"
	"github.com/weatherwake/weatherwake/forecast/sourcetest"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
)

var noon = rig.Time("2027-03-01T12:00:00Z")

func steady(issued time.Time, gust float64) synthetic.Issuance {
	hours := make([]rule.Hour, 120)
	for i := range hours {
		hours[i].Start = noon.Add(time.Duration(i) * time.Hour)
		hours[i].Set(rule.WindGust, gust)
	}
	return synthetic.Issuance{IssuedAt: issued, Hours: hours, Zone: "Europe/Oslo"}
}

func TestConformance(t *testing.T) {
	sourcetest.Run(t, sourcetest.Config{Now: noon, New: func(string, string) (forecast.Source, error) {
		return synthetic.New(steady(noon, 10)), nil
	}})
}

func TestReplaysTheLatestIssuance(t *testing.T) {
	first, second := steady(noon, 10), steady(noon.Add(6*time.Hour), 20)
	r := rig.New(t, rig.Config[*synthetic.Source]{Now: noon.Add(-time.Second), New: func(string) (*synthetic.Source, error) {
		return synthetic.New(second, first), nil
	}})
	first.Hours[0].Set(rule.WindGust, 99) // the source has its own copy

	_, err := r.Fetch(r.Next(forecast.Site{}, 1))
	_ = rig.Fails(t, err, forecast.Transient, "no forecast was issued by 2027-03-01T11:59:59Z")
	for _, step := range []struct {
		wait time.Duration
		gust float64
	}{{time.Second, 10}, {6*time.Hour - time.Second, 10}, {time.Second, 20}} {
		r.Clock.Advance(step.wait)
		f, err := r.Fetch(r.Next(forecast.Site{}, 1))
		rig.OrFatal(t, err)
		rig.Equal(t, "gust at "+r.Clock.Now().String(), rig.Column(f.Hours, rule.WindGust, noon, 1), []float64{step.gust})
	}
}

func TestDeclaresAllThatSourcesSupply(t *testing.T) {
	for m := range rule.AllMetrics.All() {
		rig.Equal(t, m.String(), synthetic.New().Info().Metrics.Has(m), !m.Info().Computed)
	}
}
