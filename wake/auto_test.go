package wake_test

import (
	"math"
	"slices"
	"testing"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

type meddler func(now float64, f *forecast.Forecast) error

// twoSources is calm weather from the rig's source, and then from one named "next".
func twoSources(t *testing.T, first, next meddler) *rig {
	t.Helper()
	return newRig(t, calmDuring(-100, 1000), func(r *rig, cfg *forecast.Config) {
		second := &source{info: r.source.info, weather: r.source.weather, zone: "UTC", meddle: next}
		r.source.meddle, second.info.Name = first, "next"
		cfg.Sources = append(cfg.Sources, second)
	})
}

func noPast(now float64, f *forecast.Forecast) error {
	f.Hours = slices.DeleteFunc(f.Hours, func(h rule.Hour) bool { return h.Start.Before(hour(math.Floor(now))) })
	return nil
}

func gustsFor(ahead float64) meddler {
	return func(now float64, f *forecast.Forecast) error {
		for i := range f.Hours {
			if !f.Hours[i].Start.Before(hour(now + ahead)) {
				f.Hours[i].Set(rule.WindGust, math.NaN())
			}
		}
		return nil
	}
}

func downUntil(end float64) meddler {
	return func(now float64, _ *forecast.Forecast) error {
		if now < end {
			return forecast.Errorf(forecast.Transient, "down")
		}
		return nil
	}
}

func TestAutoFindsASourceOnWhichTheWakeCanFire(t *testing.T) {
	dayBefore := []string{"wind_gust_kmh < 30 during start-24h..end"}
	for name, tc := range map[string]struct {
		spec          wake.Spec
		first, next   meddler
		source, story string
	}{
		"too few past hours":          {wake.Spec{Rules: dayBefore}, noPast, nil, "next", "1 met at 0 for 0"},
		"a lead that makes up for it": {wake.Spec{Rules: dayBefore, LeadHours: 30}, noPast, nil, "test", "1 met at 0 for 24"},
		"a metric that ends early":    {wake.Spec{ForHours: 72, WithinHours: 168}, gustsFor(70), nil, "next", "1 met at 0 for 0"},
		"one that ends late enough":   {wake.Spec{}, gustsFor(12), nil, "test", "1 met at 0 for 0"},
		"nothing reaches further":     {wake.Spec{}, gustsFor(3), downUntil(99), "test", "1 met at 0 for 0"},
	} {
		t.Run(name, func(t *testing.T) {
			r := twoSources(t, tc.first, tc.next)
			id := r.register(tc.spec)
			r.runTo(1)
			equal(t, "story", r.story(), tc.story)
			equal(t, "source", r.get(id).Source, tc.source)
		})
	}
}

func TestAFallbackThatCannotJudgeDoesNotHideAnOutage(t *testing.T) {
	r := twoSources(t, downUntil(0.05), gustsFor(0))
	id := r.register(wake.Spec{})
	r.runTo(0)
	contains(t, "waiting", r.get(id).Waiting, "got no forecast: test: down")
	r.runTo(0.25)
	equal(t, "status after a prompt retry", r.get(id).Status, wake.Met)
}

func TestPreviewWarnsOfASpanBeyondTheSourcesPast(t *testing.T) {
	r := twoSources(t, noPast, nil)
	for source, want := range map[string]int{"test": 1, "auto": 0} {
		p, err := r.Preview(t.Context(), lift(wake.Spec{Rules: []string{"wind_gust_kmh < 30 during start-24h..end"}, Source: source}))
		r.ok(err)
		equal(t, "warnings from "+source, len(p.Warnings), want)
	}
}
