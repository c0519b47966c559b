package statuspage_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
)

func TestAnUnconfirmedWindowIsNotShownAsComing(t *testing.T) {
	w := newWorld(t, setup{source: synthetic.New(storm(0, 6))})
	w.moveTo(5)
	w.clock.Advance(42 * time.Minute)
	spec := lift("Panels")
	spec.ForHours, spec.Confirmations = 2, 3
	link := w.register(spec)
	w.ok(w.engine.Tick(t.Context()))
	for _, wait := range []time.Duration{0, 30 * time.Minute} {
		w.clock.Advance(wait)
		for _, page := range []shown{w.view(""), w.view(link).says("Earliest window that it could announce")} {
			page.says("Mon 1 Mar, 08:00–10:00 EST unconfirmed, 1 of 3")
			page.lacks("starts in")
			page.lacks("under way")
		}
	}
	for range 3 {
		w.clock.Advance(30 * time.Minute)
		w.ok(w.engine.Tick(t.Context()))
	}
	w.view(link).says("Announced window Mon 1 Mar, 08:00–10:00 EST starts in 18 min")
}

func TestTheLikeliestWindowIsShownWhenNoneIsLikelyEnough(t *testing.T) {
	w := newWorld(t, setup{})
	spec := lift("Panels", "wind_gust_kmh < 22")
	spec.Confidence, spec.RequireConfidence = 0.99, true
	link := w.register(spec)
	w.tickAt(0)
	w.view("").says("No window is likely enough")
	page := w.view(link).says("No window is likely enough The likeliest is Tue 2 Mar", "The wake requires 99%. Confidence", "% that it holds", "Likeliest")
	page.lacks("No window in sight")
}

func TestARepeatingWakesWindowIsHeadedAnnounced(t *testing.T) {
	w := newWorld(t, setup{})
	spec := lift("Panels")
	spec.Repeat, spec.LeadHours = true, 40
	link := w.register(spec)
	w.tickAt(0)
	w.view(link).says("pending Announced window")
}

func TestAMissingConfidenceHasAReason(t *testing.T) {
	w := newWorld(t, setup{})
	link := w.register(lift("Panels"))
	w.tickAt(0)
	w.moveTo(26)
	w.view(link).says("Confidence Unknown the forecast is no longer kept")
}

func TestHoursBeyondTheForecastAreMentionedOnce(t *testing.T) {
	short := storm(0, 99)
	short.Hours = short.Hours[:40]
	w := newWorld(t, setup{source: synthetic.New(short)})
	link := w.register(lift("Panels", "wind_gust_kmh < 30", "precip_mm <= 0", "temperature_c > -20"))
	w.tickAt(0)
	same(t, "mentions", strings.Count(w.view(link).says("wind_gust_kmh < 30; precip_mm <= 0; temperature_c > -20.").text(), "does not yet reach"), 1)
}

func TestEachSideOfOrHasAPlot(t *testing.T) {
	w := newWorld(t, setup{})
	link := w.register(lift("Panels", "wind_gust_kmh < 1 or temperature_c > 21"))
	w.tickAt(0)
	page := plots(w.view(link))
	same(t, "the plots", page.find(`<h3>(\w+)`), []string{rule.WindGust.Info().Word, rule.Temperature.Info().Word})
	page.says("50 km/h, fails", "Hourly values Mon 1 Mar, EST 00:00 50 01:00 50", "-8 °C, fails", "00:00 -8 01:00 -7")
}

func TestAnInterruptedWindowSaysSo(t *testing.T) {
	w := newWorld(t, setup{source: synthetic.New(storm(0, 6), storm(7, 99))})
	spec := lift("Panels")
	spec.Guard, spec.Resume = true, json.RawMessage("1")
	link := w.register(spec)
	w.tickAt(0, 6, 7)
	w.moveTo(8)
	w.view("").says("interrupted 1 h ago")
	w.view(link).says("interrupted 1 h ago", "wake.interrupted", "no longer forecast for the rest of", "not a safety system")
}
