package wake

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const (
	hazardLeadHours  = 24
	hazardConfidence = 0.3
)

func checkHazard(s *Spec) error {
	switch {
	case s.Hazard && s.MinNoticeHours != 0:
		return spec.Invalidf("min_notice_hours",
			"cannot be combined with hazard, as it would silence a warning at short notice; lead_hours sets how early you are told")
	case s.Hazard && s.Guard:
		return spec.Invalidf("guard", "cannot be combined with hazard, which is checked until each spell ends; leave it out")
	}
	return nil
}

// looksLikeAWarning warns of a wake that no ordinary weather meets, but that some
// dangerous weather does, and that was not registered as a hazard.
func looksLikeAWarning(p *decision.Plan) []string {
	meets := func(weather *rule.Series) bool {
		_, found := p.Set.Find(weather, rule.Search{ForHours: p.ForHours})
		return found
	}
	ordinary, dangerous := sampleWeather()
	if p.Hazard || slices.ContainsFunc(ordinary, meets) || !slices.ContainsFunc(dangerous, meets) {
		return nil
	}
	return []string{"These rules look like weather to be warned of. If so, set hazard: without it you hear only of a spell's " +
		"first hours, and nothing when it worsens or when there is no forecast."}
}

// sampleWeather returns some weeks of unchanging weather.
var sampleWeather = sync.OnceValues(func() (ordinary, dangerous []*rule.Series) {
	week := func(celsius, windKMH, precipMM float64, condition, warning string) *rule.Series {
		var h rule.Hour
		snow := 0.0
		if celsius < 0 {
			snow = precipMM
		}
		for m, v := range map[rule.Metric]float64{
			rule.Temperature: celsius, rule.FeelsLike: celsius, rule.WBGT: celsius - 6, rule.DewPoint: celsius - 6, rule.Humidity: 65,
			rule.WindSpeed: windKMH, rule.WindGust: 1.4 * windKMH, rule.Precip: precipMM, rule.Snow: snow,
		} {
			h.Set(m, v)
		}
		h.SetCategory(rule.Condition, condition)
		h.SetCategory(rule.Warning, warning)
		hours := slices.Repeat([]rule.Hour{h}, 8*24)
		for i := range hours {
			hours[i].Start = time.Unix(0, 0).Add(timeutil.Hours(i))
		}
		return rule.NewSeries(hours, rule.Place{Zone: time.UTC})
	}
	return []*rule.Series{
			week(18, 10, 0, "CLEAR", "NONE"), week(6, 32, 0, "CLOUDY", "NONE"),
			week(28, 10, 0, "CLEAR", "NONE"), week(12, 10, 1, "RAIN", "NONE"),
		}, []*rule.Series{
			week(-25, 10, 0, "CLEAR", "NONE"), week(-3, 10, 5, "HEAVY_SNOW", "NONE"), week(45, 10, 0, "CLEAR", "NONE"),
			week(15, 110, 0, "CLOUDY", "EXTREME"), week(20, 10, 40, "THUNDERSTORM", "NONE"),
		}
})

// hazardWaiting tells in words where a hazard stands after a check.
func hazardWaiting(w *Wake, local func(time.Time) string) string {
	if w.Window == nil {
		return "No spell in sight."
	}
	spell := "a spell from " + local(w.Window.Start) + " to " + local(w.Window.End)
	if w.Confirmed == 0 {
		return "Warned of " + spell + "."
	}
	return fmt.Sprintf("The forecast has %s. The warning goes out about %d h before, if it still does.", spell, w.Condition.LeadHours)
}
