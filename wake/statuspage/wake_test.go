package statuspage_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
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

func TestOneWindowIsShownEverywhereWhileItLacksConfirmations(t *testing.T) {
	w := newWorld(t, setup{source: synthetic.New(storm(0, 6))})
	w.moveTo(6)
	slow, later := lift("slow"), lift("later")
	slow.Confirmations, later.NotBefore = 6, hour(8)
	link := w.register(slow)
	w.register(later)
	w.tickAt(6)
	stated, err := w.engine.Get(t.Context(), strings.TrimPrefix(link, "?wake="))
	w.ok(err)
	same(t, "the status's window", stated.Window.Start, hour(11))
	w.view(link).says("Mon 1 Mar, 11:00–14:00 EST")
	w.view("").says("later", "Mon 1 Mar, 08:00–11:00 EST", "slow", "Mon 1 Mar, 11:00–14:00 EST")
}

func TestAWindowThatEndsBeforeTheNotifyHoursIsNotShownAsComing(t *testing.T) {
	w := newWorld(t, setup{source: synthetic.New(storm(0, 0)), start: hour(22)})
	spec := lift("Night lift", "wind_gust_kmh < 30", "local_time in 01:00..04:00")
	spec.NotifyBetween, spec.WithinHours = "07:00..20:00", 20
	link := w.register(spec)
	w.tickAt(22)
	for _, page := range []shown{w.view(""), w.view(link)} {
		page.says("No window that can be announced", "Tue 2 Mar 01:00 EST, but it will not be announced").lacks("starts in")
		same(t, "the bars", page.find(`class="(window good)" x="[^"]*" width="[^"]*" y="2" height="10" rx="2"/><line`), nil)
	}
}

func TestAWarningShowsItsSpellAsBadWeather(t *testing.T) {
	w := newWorld(t, setup{start: hour(12)})
	frost, heat := lift("Orchard", "temperature_c <= 0"), lift("Barn", "temperature_c > 35")
	frost.Hazard, frost.ForHours, heat.Hazard, heat.ForHours = true, 1, true, 1
	cold, hot := w.register(frost), w.register(heat)
	w.tickAt(12)
	list := w.view("").says("Orchard warns of temperature_c <= 0 warned Tue 2 Mar, 00:00–09:00 EST", "Barn", "Nothing in sight")
	list.lacks("Closest")
	page := w.view(cold).says("Orchard warned", "-8 °C", "Expected spell", "that it comes", "met in 18 of 48 hours", "-8 °C, met")
	same(t, "what is drawn as good", page.find(`class="(\w+ good)"`), nil)
	w.view(hot).says("Nothing in sight", "met in 0 of 48 hours")
}

func TestAJobShowsItsPlanAndPlotsEachStep(t *testing.T) {
	w := newWorld(t, setup{})
	spec := lift("Lift")
	spec.Then = []wake.Step{{Label: "Seal", Rules: []string{"temperature_c > 5"}, ForHours: 2, MaxWaitHours: 12}}
	link := w.register(spec)
	w.tickAt(0)
	w.view("").says("then 1 more step")
	w.view(link).says("Lift Tue 2 Mar, 06:00–09:00 EST Seal Tue 2 Mar, 14:00–16:00 EST", "gusts", "Step 2: Seal", "temperature_c > 5")
}

// twoModels disagree on when the storm clears.
type twoModels struct{ *synthetic.Source }

func (twoModels) Fetch(ctx context.Context, up *forecast.Upstream, _ forecast.Request) (*forecast.Forecast, error) {
	members := []forecast.Member{{Model: "early", Hours: storm(0, 24).Hours}, {Model: "late", Hours: storm(0, 36).Hours}}
	return &forecast.Forecast{Members: members, Zone: "America/New_York"}, up.Spend(ctx)
}

func TestEachModelOfABlendIsDrawn(t *testing.T) {
	w := newWorld(t, setup{source: twoModels{synthetic.New(storm(0, 30))}})
	link := w.register(lift("Panels", "temperature_c > -20"))
	w.tickAt(0)
	paths := w.view(link).says("Each model").find(`<path class="models" d="([^"]*)"/><path class="line"`)
	same(t, "lines", strings.Count(strings.Join(paths, ""), "M"), 2)
}
