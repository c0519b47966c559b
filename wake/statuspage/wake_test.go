package statuspage_test

import (
	"encoding/json"
	"net/http"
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
	w.view("").says("Panels", "interrupted Mon 1 Mar", "interrupted 1 h ago")
	page := w.view(link).says("Panels interrupted", "no longer forecast for the rest of", "Announced window", "interrupted 1 h ago", "not a safety system")
	same(t, "what is drawn as good", page.find(`class="(\w+ good|clear)" x="[\d.]+%" width="[\d.]+%" (?:height|y="5")`), nil)
	page.lacks("that it holds")
}

func TestEachTargetThatFailedIsNamed(t *testing.T) {
	w := newWorld(t, setup{targets: []string{"crew", "office"}})
	spec := lift("Panels")
	spec.LeadHours, spec.Notify, w.refusal = 40, []string{"crew", "office"}, http.StatusForbidden
	link := w.register(spec)
	w.tickAt(0)
	w.view(link).says("not delivered to the target crew", "not delivered to the target office", "Announced window")
}

func TestValuesOnEitherSideOfALimitAreToldApart(t *testing.T) {
	weather := storm(0, 0)
	for i, gust := range []float64{29.96, 30.04, 30, 29.44} {
		weather.Hours[i].Set(rule.WindGust, gust)
	}
	w := newWorld(t, setup{source: synthetic.New(weather)})
	link := w.register(lift("Panels"))
	w.tickAt(0)
	w.view(link).says("00:00 29.96 01:00 30.04 02:00 30 03:00 29.4 ")
}

func TestAPendingWakeShowsTheChanceOfAnyWindow(t *testing.T) {
	w := newWorld(t, setup{})
	link := w.register(lift("Panels", "wind_gust_kmh < 18"))
	w.tickAt(0)
	w.view(link).says("No window in sight", "Any window", "% that one comes by the deadline")
}
