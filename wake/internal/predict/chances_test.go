package predict

import (
	"math"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/internal/timeutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/spec"
)

func TestChanceFromSomeHoursIsThatOfTheWholeForecast(t *testing.T) {
	first := time.Date(2027, 3, 1, 0, 30, 0, 0, time.UTC)
	f := &forecast.Forecast{Site: forecast.Site{Lat: 19.1, Lng: 72.9}, Zone: "Asia/Kolkata", FetchedAt: first.Add(200 * time.Minute)}
	for i := range 60 {
		h, wave := rule.Hour{Start: first.Add(timeutil.Hours(i))}, math.Sin(float64(i*i)/40)
		h.Set(rule.WindGust, 24+9*wave)
		h.Set(rule.Temperature, 12-5*wave)
		h.Set(rule.Precip, max(0, wave-0.8))
		if i < 30 || i > 33 {
			f.Hours = append(f.Hours, h)
		}
	}
	model := confidence.Default()
	ready := NewForecasts(model).Prepare(f, "")
	whole := model.Outcomes(ready.Series, f.FetchedAt)
	for _, rules := range [][]string{
		{"wind_gust_kmh < 30", "precip_mm <= 0"},
		{"sum precip_mm < 1 during start-8h..end+9h missing ok", "temperature_c > 9 or local_time in 06:00..12:00"},
	} {
		parsed, err := NewRules(model).Parse(rules, 3)
		if err != nil {
			t.Fatal(err)
		}
		p := &decision.Plan{Spec: spec.Spec{ForHours: 3}, ParsedRules: parsed}
		for _, h := range f.Hours {
			if got, want := ready.Chance(p, h.Start), whole.Chance(p.Set, p.ForHours, h.Start); got != want {
				t.Errorf("%q from %s: %v, want %v", rules, h.Start, got, want)
			}
		}
	}
}
